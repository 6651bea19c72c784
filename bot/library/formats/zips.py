"""Zip files, unpacked in memory and within a budget."""

import io
import zipfile
import zlib
from collections.abc import Mapping

from bot.errors import BadFileError
from bot.library.formats import limits

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_DAMAGED = "This zip is damaged, cut short or locked with a password. Download or export it again."


def is_zip(data: bytes) -> bool:
    """RisuAI also writes CHARX as a JPEG with the zip behind it."""
    return data.startswith((b"PK\3\4", b"PK\5\6")) or (data.startswith(b"\xff\xd8") and b"PK\5\6" in data[-1024:])


class Zip:
    """Names count from the folder that holds everything, since people unpack a zip and pack its folder again."""

    def __init__(self, data: bytes, budget: int) -> None:
        limits.check_count(data.count(b"PK\1\2"), limits.MAX_PIECES, "files packed in it")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise BadFileError(_DAMAGED) from None
        files = {info.filename.replace("\\", "/"): info for info in self._zip.infolist()}
        names = [name for name in files if not name.startswith("__MACOSX/") and not name.endswith("/")]
        folders = {name[: name.find("/") + 1] for name in names}
        root = folders.pop() if len(folders) == 1 else ""
        self.files = {name.removeprefix(root): files[name] for name in names}
        self.budget = budget
        self.unpacked = 0

    def read(self, name: str) -> bytes:
        if name not in self.files:
            raise BadFileError(f"This zip has lost its `{name}`. Download or export it again.")
        info = self.files[name]
        self.unpacked += info.file_size
        limits.check_size(self.unpacked, self.budget, "What this zip unpacks to")
        # Other methods cannot be stopped at a size.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadFileError("This zip uses an unusual compression method. Pack it again as an ordinary zip.")
        try:
            with self._zip.open(info) as file:
                return file.read(info.file_size)  # no further than it claims
        except _DAMAGE:
            raise BadFileError(_DAMAGED) from None


def pack(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o644 << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
