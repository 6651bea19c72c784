"""The list of a backup's files. It is written last, so a folder without one is not a finished backup."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from bot.errors import StorageError

NAME = "threadbard-backup.json"


class Manifest(BaseModel):
    """When a backup was made, what it holds, and what it could not copy."""

    made_at: float  # when the copying began, so that an erasure during it counts as newer
    files: dict[str, str]  # the SHA-256 of each, by its path within the state
    left_out: Sequence[str] = ()

    @classmethod
    def write(cls, folder: Path, files: Iterable[Path], left_out: Sequence[str], made_at: float) -> None:
        digests = {file.relative_to(folder).as_posix(): _digest(file) for file in files}
        manifest = cls(made_at=made_at, files=digests, left_out=left_out)
        (folder / NAME).write_text(json.dumps(manifest.model_dump(), indent=1))

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate(json.loads((folder / NAME).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise StorageError(f"{folder} holds no finished backup: its {NAME} is missing or damaged.") from None

    def verify(self, folder: Path, names: Iterable[str]) -> None:
        """Raise StorageError unless each of those files is as it was written."""
        for name in names:
            file = folder / name
            if not file.is_file() or _digest(file) != self.files[name]:
                raise StorageError(f"This backup is damaged: {file} is missing or has changed. Nothing was restored.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
