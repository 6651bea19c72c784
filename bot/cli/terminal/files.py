"""Files that the player names, and files that they are given."""

import itertools
import os
import shlex
from pathlib import Path

from bot.errors import BadFileError, StorageError
from bot.library.formats.limits import MAX_FILE_BYTES, check_size
from bot.library.formats.write import File


def find(text: str) -> Path | None:
    """The file of that name, as typed or as a terminal quotes one that is dropped on it."""
    try:
        unquoted = " ".join(shlex.split(text))
    except ValueError:
        unquoted = text
    spellings = (os.path.expanduser(name) for name in (text, text.strip("'\""), unquoted))  # noqa: PTH111
    return next((Path(name) for name in spellings if os.path.isfile(name)), None)  # noqa: PTH113  (never raises)


def read(text: str) -> File:
    if not (path := find(text)):
        raise BadFileError(f"There is no file named “{text}”. Give its path, from {Path.cwd()} or in full.")
    try:
        check_size(path.stat().st_size, MAX_FILE_BYTES, "This file")
        return File(path.name, path.read_bytes())
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from None


def save(file: File) -> Path:
    """In the working directory, under a name that nothing has yet."""
    wanted = Path.cwd() / file.name
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    path = next(path for path in itertools.chain([wanted], numbered) if not os.path.lexists(path))
    try:
        with path.open("xb") as output:
            output.write(file.data)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from None
    return path
