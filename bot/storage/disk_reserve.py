"""Disk space that is held back for deleting. SQLite writes before it frees, so on a full disk nothing could go."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

RESERVE_BYTES = 32 * 2**20
LARGEST_SHARE = 0.25  # of the free space, so that it never fills a small disk itself
LEFT_FREE_BYTES = 2**20  # enough to open the databases
BLOCK_BYTES = 2**16


class Reserve:
    """A file of filler, which gives way while something is being deleted."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._size = 0  # its size before it was lent, which it returns to
        self._borrowers = 0

    async def fill(self) -> None:
        """Take up the reserve's share of the disk, but always leave a little room."""
        await asyncio.to_thread(self._fill)

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[None]:
        """Give the space up for the length of the block, if the disk is short of it."""
        self._borrowers += 1
        try:
            with suppress(OSError):
                if self._free() < RESERVE_BYTES:
                    self._size = max(self._size, self._path.stat().st_size)
                    os.truncate(self._path, 0)
            yield
        finally:
            self._borrowers -= 1
            if not self._borrowers:
                await self.fill()

    def _fill(self) -> None:
        # A disk that cannot be written is reported by the write that matters.
        with suppress(OSError), self._path.open("ab") as file:
            size = file.tell()
            room = size + self._free()
            share = max(size, self._size, int(room * LARGEST_SHARE))
            wanted = max(0, min(RESERVE_BYTES, share, room - LEFT_FREE_BYTES))
            if size > wanted:
                file.truncate(wanted)
            for start in range(size, wanted, BLOCK_BYTES):
                file.write(os.urandom(min(BLOCK_BYTES, wanted - start)))  # a compressing disk gives zeros no room

    def _free(self) -> int:
        return shutil.disk_usage(self._path.parent).free
