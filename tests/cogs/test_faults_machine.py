"""One server's trouble with the disk or the embedder is explained there, and holds up no other."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from tests.faults.outside import chat, database, voyages

LONG = "I read out the whole ledger. " * 130 + "There."  # more than the database's pages have room for


@pytest.fixture(autouse=True)
def eager_retries(monkeypatch):
    monkeypatch.setattr("cogs.intake.recovery.RETRY_SECONDS", 0.05)


@pytest.fixture
async def elsewhere(tavern):
    """A player and their thread on another server."""
    server = tavern.discord.server("Elsewhere")
    dora = server.member("Dora")
    return dora, await tavern.open(dora, server.channel())


async def limit_pages(tavern, count):
    """SQLite takes this limit for a full disk. It does not go below the file's present size."""
    async with tavern.bot.engine.threads._store.transaction(tavern.server.id) as db:
        await db.messages._sql.run(f"PRAGMA max_page_count = {count}")


async def test_posts_that_a_full_disk_refused_are_picked_up_in_order(tavern, elsewhere):
    tavern.expects_errors = True
    thread, (dora, far) = await tavern.open(), elsewhere
    await tavern.play(thread, LONG)
    await limit_pages(tavern, 1)
    await tavern.alice.say(thread, LONG)
    await tavern.discord.until(lambda: "disk is full" in thread.last.text)
    short = await tavern.alice.say(thread, "I cough.")
    assert "disk is full" in (await tavern.alice.slash(thread, "session info")).text
    await tavern.play(far, "I knock.", by=dora)

    await limit_pages(tavern, 10**6)
    await tavern.discord.until(lambda: thread.last.id > short.id and "Reroll" in thread.last.buttons)
    assert [text for who, text in await tavern.transcript(thread) if who == "Alice"] == [LONG, LONG, "I cough."]
    assert thread.text.count("disk is full") == 1


async def test_a_reply_that_a_full_disk_refused_can_be_retried(tavern):
    thread = await tavern.open()
    await limit_pages(tavern, 1)
    tavern.model.script.append(LONG * 2)
    post = await tavern.alice.say(thread, "I knock.")
    await tavern.discord.until(lambda: thread.last.buttons == ["Retry"])
    assert "disk is full" in thread.last.text
    await limit_pages(tavern, 10**6)
    tavern.model.script.append("Mira nods.")
    await tavern.alice.click(thread.last, "Retry")
    await tavern.reply(thread, after=post)
    assert (await tavern.transcript(thread))[1:] == [("Alice", "I knock."), ("Mira", "Mira nods.")]
    assert "ledger" not in thread.text


def damage(path):
    path.write_bytes(b"Not a database any more." + path.read_bytes()[24:])


def upgrade(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(("spoil", "reason"), [(damage, "is damaged"), (upgrade, "newer Threadbard")])
async def test_an_unreadable_database_is_explained_and_left_alone(tavern, elsewhere, spoil, reason):
    tavern.expects_errors = True
    thread, (dora, far), alice = await tavern.open(), elsewhere, tavern.alice
    chatter = await alice.open_thread(tavern.hall, "No story here")
    await tavern.stop()
    path = database(tavern.settings.state_dir, tavern.server)
    sound = path.read_bytes()
    spoil(path)
    spoilt = path.read_bytes()
    await tavern.start()

    await alice.say(chatter, "Hello.")
    post = await alice.say(thread, "I knock.")
    await tavern.discord.until(lambda: reason in thread.last.text)
    assert reason in (await alice.slash(tavern.hall, "session list")).text
    pressed = await alice.click(thread.messages[1], "Reroll")
    await tavern.discord.until(lambda: reason in pressed.text)
    await tavern.play(far, "I knock.", by=dora)
    assert chatter.text == "Hello."
    await tavern.stop()
    assert path.read_bytes() == spoilt

    path.write_bytes(sound)
    await tavern.start()
    await tavern.reply(thread, after=post)
    assert (await tavern.transcript(thread))[1] == ("Alice", "I knock.")


async def test_play_goes_on_while_an_embedding_blocks(tavern, elsewhere, monkeypatch):
    blocked, released = threading.Event(), threading.Event()

    def embed(self, texts):
        blocked.set()
        released.wait()
        return np.ones((len(texts), 8), np.float32)

    monkeypatch.setattr("bot.memory.vectors.embedders.LocalEmbedder._embed", embed)
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 0.05)
    (dora, far), alice = elsewhere, tavern.alice
    try:
        await alice.slash(tavern.hall, "session import", file=chat(["I bury the quince.", *voyages(19)]))
        [thread] = tavern.hall.threads
        await alice.slash(thread, "compact")
        assert await asyncio.to_thread(blocked.wait, 15)
        assert "Mira" in (await dora.slash(far, "session info")).text
        await tavern.play(far, "I knock.", by=dora)
        post = await alice.say(thread, "Where is the quince?")
        await tavern.discord.until(lambda: thread.last.id > post.id and "Reroll" in thread.last.buttons)
        assert "I bury the quince." in tavern.prompt
    finally:
        released.set()
