"""Blanks the unused middle of a SQLite file's pages.

`secure_delete` blanks a row where it stands, but not the copy that an earlier move between pages has left behind.
VACUUM would reach that too, but it holds a large file for seconds, and needs free disk. The layout that is relied on
here is in section 1.6 of https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
from pathlib import Path

FILE_HEADER = 100
# By a b-tree page's first byte. Any other page starts with a page number, and so with 0 or 1 below 128 GB.
HEADER_LENGTHS = {2: 12, 5: 12, 10: 8, 13: 8}


def wipe(path: Path, page_size: int, pages: range) -> None:
    """It blocks. The file's log must be empty, and this process must have no connection to it."""
    with path.open("r+b") as file:
        for number in pages:
            file.seek(number * page_size)
            if not (page := file.read(page_size)):
                break
            gap = _gap(page, 0 if number else FILE_HEADER)
            if page.count(0, gap.start, gap.stop) < len(gap):
                file.seek(number * page_size + gap.start)
                file.write(bytes(len(gap)))
        file.flush()
        os.fsync(file.fileno())


def _gap(page: bytes, header: int) -> range:
    """From the end of the cell pointers to the first cell."""
    kind, cells, first_cell = struct.unpack_from(">BxxHH", page, header)
    if kind not in HEADER_LENGTHS or first_cell > len(page):
        return range(0)
    return range(header + HEADER_LENGTHS[kind] + 2 * cells, first_cell)
