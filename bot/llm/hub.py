"""Model files from Hugging Face, kept in its standard cache."""

import logging
from collections.abc import Sequence
from pathlib import Path

from bot.errors import ModelError

log = logging.getLogger(__name__)


def fetch(repo: str, patterns: Sequence[str]) -> Path:
    """The folder that holds a file for each pattern. Blocks, and goes online only when one is missing."""
    from huggingface_hub import snapshot_download  # slow to import

    try:
        folder = Path(snapshot_download(repo, allow_patterns=list(patterns), local_files_only=True))
        # An interrupted download leaves the folder with only some of its files.
        if all(any(folder.glob(pattern)) for pattern in patterns):
            return folder
    except OSError:
        pass
    log.info("Downloading %s, which happens once.", repo)
    advice = f"I could not download {repo}. The operator should check the connection to Hugging Face and the disk."
    try:
        folder = Path(snapshot_download(repo, allow_patterns=list(patterns)))
    except Exception as error:
        log.warning("Downloading %s failed with %s.", repo, type(error).__name__)
        raise ModelError(advice) from None
    if not all(any(folder.glob(pattern)) for pattern in patterns):
        raise ModelError(advice)
    return folder
