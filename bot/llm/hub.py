"""Downloads model files from Hugging Face, into its standard cache. Every function here blocks."""

import logging
from collections.abc import Sequence
from pathlib import Path

from bot.errors import ModelError

log = logging.getLogger(__name__)

# The default models stay as they were tested. Any other is taken from its main branch, once.
PINNED_REVISIONS = {
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
}


def fetch(repo: str, files: Sequence[str]) -> Path:
    """The folder that holds these files. It goes online only when one is missing, and raises ModelError."""
    folder = find_cached(repo, files)
    if folder:
        return folder
    log.info("Downloading %s, which happens once.", repo)
    folder = download(repo, files)
    if not has_files(folder, files):
        raise _download_error(repo)
    return folder


def find_cached(repo: str, files: Sequence[str]) -> Path | None:
    """The folder that holds these files, if all of them have been downloaded."""
    try:
        folder = _snapshot(repo, files, local_files_only=True)
    except (OSError, ValueError):  # the latter is for a name that no repository can have
        return None
    return folder if has_files(folder, files) else None


def download(repo: str, files: Sequence[str]) -> Path:
    """The folder that holds those of the files that the repository has. Raises ModelError."""
    try:
        return _snapshot(repo, files, local_files_only=False)
    except Exception as error:
        log.warning("Downloading %s failed with %s.", repo, type(error).__name__)
        raise _download_error(repo) from None


def has_files(folder: Path, files: Sequence[str]) -> bool:
    return all((folder / name).is_file() for name in files)


def _snapshot(repo: str, files: Sequence[str], *, local_files_only: bool) -> Path:
    from huggingface_hub import constants, snapshot_download  # slow to import

    # Its environment variable is read on import, which another library may already have done.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    revision = PINNED_REVISIONS.get(repo)
    return Path(
        snapshot_download(repo, revision=revision, allow_patterns=list(files), local_files_only=local_files_only)
    )


def _download_error(repo: str) -> ModelError:
    advice = "The operator should check the name, the connection to Hugging Face and the disk."
    return ModelError(f"I could not download {repo}. {advice}")
