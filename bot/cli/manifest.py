"""What a backup holds. It is written last, so a folder without one is no finished backup."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from bot.errors import StorageError

NAME = "threadbard-backup.json"


class Manifest(BaseModel):
    made_at: float
    files: dict[str, str]  # the SHA-256 of each, by its path within the state
    left_out: Sequence[str] = ()

    @classmethod
    def write(cls, folder: Path, files: Iterable[Path], left_out: Sequence[str]) -> None:
        digests = {file.relative_to(folder).as_posix(): _digest(file) for file in files}
        manifest = cls(made_at=time.time(), files=digests, left_out=left_out)
        (folder / NAME).write_text(json.dumps(manifest.model_dump(), indent=1))

    @classmethod
    def verify(cls, folder: Path) -> Self:
        """The folder's manifest, if every file is as it was written."""
        try:
            manifest = cls.model_validate(json.loads((folder / NAME).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise StorageError(f"{folder} holds no finished backup: its {NAME} is missing or damaged.") from None
        for name, digest in manifest.files.items():
            if not (file := folder / name).is_file() or _digest(file) != digest:
                raise StorageError(f"This backup is damaged: {file} is missing or has changed. Nothing was restored.")
        return manifest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
