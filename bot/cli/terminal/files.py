"""Files that the player names, and files that they are given."""

import itertools
import os
import shlex
from contextlib import suppress
from pathlib import Path

from bot.errors import BadFileError, StorageError
from bot.library.formats.limits import MAX_FILE_BYTES, check_size
from bot.library.formats.write import File


def find(text: str) -> Path | None:
    """The file of that name, as typed or as a terminal quotes one that is dropped on it."""
    spellings = [text, text.strip("'\"")]
    with suppress(ValueError):  # an unclosed quote
        spellings.append(" ".join(shlex.split(text)))
    for spelling in spellings:
        # Unlike pathlib's, these two never raise, whatever was typed.
        name = os.path.expanduser(spelling)  # noqa: PTH111
        if os.path.isfile(name):  # noqa: PTH113
            return Path(name)
    return None


def read(text: str) -> File:
    path = find(text)
    if not path:
        raise BadFileError(f"There is no file named “{text}”. Give its path, from {Path.cwd()} or in full.")
    try:
        check_size(path.stat().st_size, MAX_FILE_BYTES, "This file")
        return File(path.name, path.read_bytes())
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from None


def save(file: File) -> Path:
    """Write it to the working directory, with a number if its name is taken."""
    path = wanted = Path.cwd() / file.name
    numbers = itertools.count(2)
    while os.path.lexists(path):
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    try:
        with path.open("xb") as output:
            output.write(file.data)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from None
    return path
