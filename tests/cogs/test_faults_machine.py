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
async def elsewhere(harness):
    """A player and their thread on another server."""
    server = harness.discord.server("Elsewhere")
    dora = server.member("Dora")
    return dora, await harness.open(dora, server.channel())


async def limit_pages(harness, count):
    """SQLite takes this limit for a full disk. It does not go below the file's present size."""
    async with harness.bot.engine.threads._store.transaction(harness.server.id) as db:
        await db.messages._sql.run(f"PRAGMA max_page_count = {count}")


async def test_posts_that_a_full_disk_refused_are_picked_up_in_order(harness, elsewhere):
    harness.expects_errors = True
    thread, (dora, far) = await harness.open(), elsewhere
    await harness.play(thread, LONG)
    await limit_pages(harness, 1)
    await harness.alice.say(thread, LONG)
    await harness.discord.until(lambda: "disk is full" in thread.last.text)
    short = await harness.alice.say(thread, "I cough.")
    assert "disk is full" in (await harness.alice.slash(thread, "session info")).text
    await harness.play(far, "I knock.", by=dora)

    await limit_pages(harness, 10**6)
    await harness.discord.until(lambda: thread.last.id > short.id and "Reroll" in thread.last.buttons)
    assert [text for who, text in await harness.transcript(thread) if who == "Alice"] == [LONG, LONG, "I cough."]
    assert thread.text.count("disk is full") == 1


async def test_a_reply_that_a_full_disk_refused_can_be_retried(harness):
    thread = await harness.open()
    await limit_pages(harness, 1)
    harness.model.script.append(LONG * 2)
    post = await harness.alice.say(thread, "I knock.")
    await harness.discord.until(lambda: thread.last.buttons == ["Retry"])
    assert "disk is full" in thread.last.text
    await limit_pages(harness, 10**6)
    harness.model.script.append("Mira nods.")
    await harness.alice.click(thread.last, "Retry")
    await harness.reply(thread, after=post)
    assert (await harness.transcript(thread))[1:] == [("Alice", "I knock."), ("Mira", "Mira nods.")]
    assert "ledger" not in thread.text


def damage(path):
    path.write_bytes(b"Not a database any more." + path.read_bytes()[24:])


def upgrade(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(("spoil", "reason"), [(damage, "is damaged"), (upgrade, "newer Threadbard")])
async def test_an_unreadable_database_is_explained_and_left_alone(harness, elsewhere, spoil, reason):
    harness.expects_errors = True
    thread, (dora, far), alice = await harness.open(), elsewhere, harness.alice
    chatter = await alice.open_thread(harness.hall, "No story here")
    await harness.stop()
    path = database(harness.settings.state_dir, harness.server)
    sound = path.read_bytes()
    spoil(path)
    spoilt = path.read_bytes()
    await harness.start()

    await alice.say(chatter, "Hello.")
    post = await alice.say(thread, "I knock.")
    await harness.discord.until(lambda: reason in thread.last.text)
    assert reason in (await alice.slash(harness.hall, "session list")).text
    pressed = await alice.click(thread.messages[1], "Reroll")
    await harness.discord.until(lambda: reason in pressed.text)
    await harness.play(far, "I knock.", by=dora)
    assert chatter.text == "Hello."
    await harness.stop()
    assert path.read_bytes() == spoilt

    path.write_bytes(sound)
    await harness.start()
    await harness.reply(thread, after=post)
    assert (await harness.transcript(thread))[1] == ("Alice", "I knock.")


async def test_play_goes_on_while_an_embedding_blocks(harness, elsewhere, monkeypatch):
    blocked, released = threading.Event(), threading.Event()

    def embed(self, texts):
        blocked.set()
        released.wait()
        return np.ones((len(texts), 8), np.float32)

    monkeypatch.setattr("bot.memory.vectors.embedders.LocalEmbedder._embed", embed)
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 0.05)
    (dora, far), alice = elsewhere, harness.alice
    try:
        await alice.slash(harness.hall, "session import", file=chat(["I bury the quince.", *voyages(19)]))
        [thread] = harness.hall.threads
        await alice.slash(thread, "compact")
        assert await asyncio.to_thread(blocked.wait, 15)
        assert "Mira" in (await dora.slash(far, "session info")).text
        await harness.play(far, "I knock.", by=dora)
        post = await alice.say(thread, "Where is the quince?")
        await harness.discord.until(lambda: thread.last.id > post.id and "Reroll" in thread.last.buttons)
        assert "I bury the quince." in harness.prompt
    finally:
        released.set()
