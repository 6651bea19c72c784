"""Long reads hold up no transaction, and keep no deleted text on the disk."""

import asyncio

import pytest

from bot.errors import StorageError
from bot.records import Persona
from bot.storage.store import Store


@pytest.fixture
async def store(tmp_path):
    store = Store(tmp_path)
    await write(store, "Secret")
    yield store
    await store.close()


async def write(store, description):
    async with store.transaction(1) as db:
        await db.players.set_default_persona(1, Persona("Wren", description))


async def read(db):
    return (await db.players.default_persona(1)).description


def holders(folder, word):
    return [path.name for path in folder.iterdir() if word in path.read_bytes()]


async def test_a_snapshot_shows_one_moment_while_transactions_go_on(store):
    async with store.snapshot(1) as snapshot:
        await write(store, "Second")
        assert await read(snapshot) == "Secret"

        await snapshot.move_to_now()
        await write(store, "Third")
        assert await read(snapshot) == "Second"


async def test_a_snapshot_sees_deferred_writes_and_makes_none_itself(store):
    store.defer(1, lambda db: db.players.set_default_persona(1, Persona("Wren", "Deferred")))
    async with store.snapshot(1) as snapshot:
        assert await read(snapshot) == "Deferred"
    with pytest.raises(StorageError):
        async with store.snapshot(1) as snapshot:
            await snapshot.players.set_default_persona(1, Persona("Wren"))


async def test_a_checkpoint_that_a_snapshot_prevents_is_made_when_it_ends(store, tmp_path):
    async with store.snapshot(1):
        await write(store, "Mended")
        await store.checkpoint(1)
        assert (tmp_path / "1.db-wal").stat().st_size

    assert not holders(tmp_path, b"Secret")


async def test_a_vacuum_waits_for_a_snapshot_however_long_it_lasts(store, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.storage.database.BUSY_SECONDS", 0.05)
    async with store.snapshot(1) as snapshot:
        await write(store, "Mended")
        vacuum = asyncio.create_task(store.vacuum(1))
        await asyncio.wait([vacuum], timeout=0.3)
        assert not vacuum.done()
        assert await read(snapshot) == "Secret"
    await vacuum

    assert not holders(tmp_path, b"Secret")
