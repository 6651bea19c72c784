"""Small real calls that show whether a part works. Each says what it found, or raises ThreadbardError."""

import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bot.cli.state_dir import StateDir
from bot.errors import StorageError
from bot.llm.builtin import REPO
from bot.llm.builtin_worker import FILES
from bot.llm.models import Models
from bot.llm.request import ChatMessage, Request
from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import UnmeteredProvider, embedder_for
from bot.memory.vectors.store import VectorStore
from bot.settings import BUILTIN_MODEL, Settings

GREETING = (ChatMessage("system", "Answer with one word."), ChatMessage("user", "Hello."))
ANSWER_TOKENS = 100
NO_GUILD = 0
LEAST_FREE_BYTES = 100 * 2**20


async def try_model(settings: Settings, name: str) -> str:
    if name == BUILTIN_MODEL and builtin_awaits_download():
        return "The built-in model is downloaded on first use."
    models = Models(settings.model_copy(update={"fallback_model": None}))
    try:
        await models.complete(Request(name, GREETING, ANSWER_TOKENS))
    finally:
        await models.close()
    return f"`{name}` answers."


async def try_embedder(settings: Settings) -> str:
    models = Models(settings)
    embedder = embedder_for(settings.embedding_model, UnmeteredProvider(models))
    try:
        await embedder.embed(NO_GUILD, ["Hello."], urgent=True)
    finally:
        embedder.close()
        await models.close()
    return f"`{embedder.name}` works."


async def try_chroma_server(settings: Settings) -> str:
    vectors = VectorStore(StateDir(settings.state_dir).vectors, settings.chroma_url, settings.embedding_model)
    try:
        await vectors.exist(Address.of(NO_GUILD, "probe"))
    except StorageError:
        raise StorageError("The server does not answer. Start it, or correct THREADBARD_CHROMA_URL.") from None
    finally:
        await vectors.close()
    return "The server answers."


async def try_index_files(settings: Settings) -> str:
    """Write a small index under a path like the real one, without creating the state directory."""
    root = settings.state_dir
    nearest = _nearest_existing(root)
    with tempfile.TemporaryDirectory(dir=nearest) as scratch:
        vectors = VectorStore(Path(scratch) / root.relative_to(nearest), None, settings.embedding_model)
        try:
            await vectors.add(Address.of(NO_GUILD, "probe"), ["probe"], np.ones((1, 2), np.float32))
        finally:
            await vectors.close()
    return "Index files can be written."


def try_directory(settings: Settings) -> str:
    root = settings.state_dir
    nearest = _nearest_existing(root)
    if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
        raise StorageError(f"{root} cannot be written. Give it to this user, or choose another THREADBARD_STATE_DIR.")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_BYTES:
        raise StorageError(f"The disk of {root} has only {free >> 20} MB left. Free some space.")
    return f"{root}, with {free / 2**30:,.1f} GB free."


def builtin_awaits_download() -> bool:
    from huggingface_hub import try_to_load_from_cache  # slow to import

    runs_here = importlib.util.find_spec("mistralrs") is not None
    return runs_here and not all(isinstance(try_to_load_from_cache(REPO, name), str) for name in FILES)


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))
