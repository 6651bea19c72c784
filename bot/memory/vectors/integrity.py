"""Vouches for the index files in an embedded database's folder. Chroma crashes the process on a damaged one."""

import struct
import zlib
from pathlib import Path

SEAL = "seal"
_HEADER = struct.Struct("<20xQQ")  # in header.bin: how many vectors there are, and the bytes that each takes


def seal(folder: Path) -> None:
    """Call once Chroma has finished writing."""
    for header in folder.glob("*/header.bin"):
        _blank_unused_slots(header)
    (folder / SEAL).write_bytes(_checksum(folder))


def unseal(folder: Path) -> None:
    (folder / SEAL).unlink(missing_ok=True)


def has_index_files(folder: Path) -> bool:
    """Whether Chroma has saved an index here. It reports no error when it cannot."""
    return any(folder.glob("*/header.bin"))


def is_intact(folder: Path) -> bool:
    return has_index_files(folder) and (folder / SEAL).exists() and (folder / SEAL).read_bytes() == _checksum(folder)


def _blank_unused_slots(header: Path) -> None:
    """Chroma pads a new index with whatever was on the heap, which can be any story's text."""
    count, size = _HEADER.unpack_from(header.read_bytes())
    for name, used in ("data_level0.bin", count * size), ("length.bin", count * 4):
        with header.with_name(name).open("r+b") as file:
            file.seek(used)
            unused = len(file.read())
            file.seek(used)
            file.write(bytes(unused))


def _checksum(folder: Path) -> bytes:
    checksum = 0
    for path in sorted(folder.glob("*/*")):
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
    return b"%08x" % checksum
