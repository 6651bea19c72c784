import pytest

from bot.storage.disk_reserve import LEFT_FREE_BYTES, Reserve

MIB = 2**20


class Disk:
    """Has that much room for the reserve and the free space together."""

    def __init__(self, file):
        self.file = file
        self.room = 8 * MIB

    @property
    def reserved(self):
        return self.file.stat().st_size

    @property
    def free(self):
        return self.room - self.reserved


@pytest.fixture
async def disk(tmp_path, monkeypatch):
    disk = Disk(tmp_path / "reserve")
    monkeypatch.setattr("bot.storage.disk_reserve.RESERVE_BYTES", 4 * MIB)
    monkeypatch.setattr("shutil.disk_usage", lambda path: disk)
    await Reserve(disk.file).fill()
    return disk


async def test_a_full_disk_has_room_during_a_deletion_and_keeps_what_that_frees(disk):
    assert disk.reserved == 2 * MIB
    disk.room = disk.reserved
    async with Reserve(disk.file).lent():
        assert disk.free == 2 * MIB
        disk.room += 3 * MIB
    assert (disk.reserved, disk.free) == (2 * MIB, 3 * MIB)


async def test_a_start_on_a_full_disk_gets_room_to_open_the_databases(disk):
    disk.room = disk.reserved
    await Reserve(disk.file).fill()
    assert disk.free == LEFT_FREE_BYTES
