"""Which files a built-in model needs, and getting them. Whatever reads or downloads a file blocks."""

import json
from pathlib import Path
from typing import Any

from bot.errors import ModelError
from bot.llm import hub

DEFAULT_REPO = "HuggingFaceTB/SmolLM2-360M-Instruct"

CONFIG = "config.json"
SINGLE_WEIGHTS = "model.safetensors"
WEIGHTS_INDEX = "model.safetensors.index.json"  # names the files of a model that has several
REQUIRED_FILES = (CONFIG, "tokenizer.json", "tokenizer_config.json")
TEMPLATE_FILES = ("chat_template.jinja", "chat_template.json")
OPTIONAL_FILES = (
    "generation_config.json",
    "preprocessor_config.json",
    "processor_config.json",
    WEIGHTS_INDEX,
    *TEMPLATE_FILES,
)


class UnsuitableModelError(ModelError):
    """The repository does not hold a chat model in a form that the engine reads."""


def repo_of(model: str, default: str = DEFAULT_REPO) -> str:
    """The repository that `builtin` or `builtin/OWNER/NAME` stands for."""
    return model.partition("/")[2] or default


def read_config(repo: str) -> dict[str, Any]:
    """The model's `config.json`, downloaded if need be. Raises ModelError."""
    return read_json(hub.fetch(repo, [CONFIG]) / CONFIG)


def has_vision(config: dict[str, Any]) -> bool:
    return "vision_config" in config


def find_downloaded(repo: str) -> Path | None:
    """The model's folder, if the whole model has been downloaded. The weights come last, so they tell."""
    folder = hub.find_cached(repo, REQUIRED_FILES)
    if folder and hub.has_files(folder, _weight_files(folder)):
        return folder
    return None


def fetch_model(repo: str) -> Path:
    """The model's folder. Raises ModelError, and for an unsuitable model does so before downloading its weights."""
    folder = find_downloaded(repo)
    if folder:
        return folder
    weights = _weight_files(fetch_all_but_weights(repo))
    folder = hub.download(repo, weights)
    if not hub.has_files(folder, weights):
        raise UnsuitableModelError(f"{repo} has no safetensors weights.")
    return folder


def fetch_all_but_weights(repo: str) -> Path:
    """The folder of the model's small files. Raises ModelError, also if they are not a chat model's."""
    folder = hub.download(repo, REQUIRED_FILES + OPTIONAL_FILES)
    missing = [name for name in REQUIRED_FILES if not (folder / name).is_file()]
    if missing:
        raise UnsuitableModelError(f"{repo} has no {missing[0]}.")
    has_template_file = any((folder / name).is_file() for name in TEMPLATE_FILES)
    if not (has_template_file or read_json(folder / "tokenizer_config.json").get("chat_template")):
        raise UnsuitableModelError(f"{repo} has no chat template.")
    return folder


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError):
        raise UnsuitableModelError(f"The model's {path.name} is damaged.") from None


def _weight_files(folder: Path) -> list[str]:
    if (folder / WEIGHTS_INDEX).is_file():
        return sorted(set(read_json(folder / WEIGHTS_INDEX).get("weight_map", {}).values()))
    return [SINGLE_WEIGHTS]
