"""Zip files. A file in one is measured before it is unpacked, and never unpacks to more than it claims."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from bot.errors import BadFileError
from bot.library.formats import limits

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_DAMAGED = "This zip is damaged, cut short or locked with a password. Download or export it again."
_FILE_RECORD = b"PK\1\2"
_END_RECORD = b"PK\5\6"


def is_zip(file: IO[bytes]) -> bool:
    """RisuAI also writes CHARX as a JPEG with the zip behind it."""
    file.seek(0)
    start = file.read(4)
    file.seek(max(file.seek(0, io.SEEK_END) - 1024, 0))
    return start in (b"PK\3\4", _END_RECORD) or (start.startswith(b"\xff\xd8") and _END_RECORD in file.read())


class Zip:
    """An opened zip. Names count from the folder that holds everything, since people pack a zip's folder again."""

    def __init__(self, file: IO[bytes]) -> None:
        file.seek(0)
        blocks = iter(lambda: file.read(limits.MB), b"")
        limits.check_count(sum(block.count(_FILE_RECORD) for block in blocks), limits.MAX_PIECES, "files in this zip")
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE:
            raise BadFileError(_DAMAGED) from None
        files = {info.filename.replace("\\", "/"): info for info in self._zip.infolist()}
        names = [name for name in files if not name.startswith("__MACOSX/") and not name.endswith("/")]
        folders = {name[: name.find("/") + 1] for name in names}
        root = folders.pop() if len(folders) == 1 else ""
        self.files = {name.removeprefix(root): files[name] for name in names}

    @property
    def unpacked_size(self) -> int:
        return sum(info.file_size for info in self.files.values())

    def read(self, name: str, limit: int) -> bytes:
        """A whole file, unless it has more than `limit` bytes."""
        with self.open(name) as file:
            size = self.files[name].file_size
            limits.check_size(size, limit, f"`{name[-80:]}` in this zip")
            return file.read(size)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """A file, to be read a little at a time."""
        if name not in self.files:
            raise BadFileError(f"This zip has lost its `{name[-80:]}`. Download or export it again.")
        # Other methods cannot be stopped at a size.
        if self.files[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadFileError("This zip uses an unusual compression method. Pack it again as an ordinary zip.")
        try:
            with self._zip.open(self.files[name]) as file:
                yield file
        except _DAMAGE:
            raise BadFileError(_DAMAGED) from None


def pack(files: Mapping[str, bytes]) -> bytes:
    """A zip of these files, the same each time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o644 << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
