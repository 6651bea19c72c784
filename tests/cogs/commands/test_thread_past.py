"""`/session new here` in a thread that already has posts."""

import asyncio

import pytest

from bot.story.sessions import quota
from bot.story.summaries.backlog import is_played
from cogs.intake import past_reader
from tests.storage.disk import holders


@pytest.fixture
async def thread(harness):
    return await harness.alice.open_thread(harness.hall, "Our campaign")


@pytest.fixture
def slow_reading(monkeypatch):
    """Sets `begun` once the first page is read, and goes on when `may_go_on` is set."""
    fetch_page = past_reader.fetch_page

    async def fetch(thread, before=None):
        page = await fetch_page(thread, before)
        if before:
            fetch.begun.set()
            await fetch.may_go_on.wait()
        return page

    fetch.begun, fetch.may_go_on = asyncio.Event(), asyncio.Event()
    monkeypatch.setattr(past_reader, "fetch_page", fetch)
    return fetch


async def ask(harness, thread, **options):
    return await harness.alice.slash(thread, "session new", **{"character": "Mira", "here": True} | options)


async def shown(harness, asked, words):
    await harness.discord.until(lambda: words in asked.last.text)
    return asked.last.text


async def take_in(harness, thread):
    asked = await ask(harness, thread)
    await harness.alice.click(asked, "Confirm")
    return await shown(harness, asked, "You can play now")


async def erase(harness, member, thread):
    pressed = await harness.confirm(member, thread, "privacy erase")
    await harness.discord.until(lambda: "Deleted for good" in pressed.text)


async def test_the_posts_become_the_past_and_follow_edits_deletions_and_erasure(harness, thread):
    alice, bob = harness.alice, harness.bob
    first = await alice.say(thread, "I bury the quince. ((brb))")
    await bob.say(thread, "// pizza?")
    await bob.say(thread, "I steal the medlar.", reply_to=first)
    await bob.proxy(thread, "Vesper", "I hide the damson.")
    await bob.proxy(thread, "News", "Server rules.", via=None)
    last = await alice.say(thread, "I leave.")

    assert "4 posts" in await take_in(harness, thread)
    assert await harness.transcript(thread) == [
        ("Alice", "I bury the quince."),
        ("Bob", "I steal the medlar."),
        ("Vesper", "I hide the damson."),
        ("Alice", "I leave."),
    ]
    assert not harness.model.calls
    session = await harness.session(thread)
    async with harness.bot.engine.posts._store.transaction(session.guild) as db:
        assert not await is_played(db, session)  # so its summaries get only a backlog's share of the day
    assert "medlar" in (await bob.slash(thread, "privacy export")).last.files[0].data.decode()

    await alice.edit(first, "I bury the pear.")
    await alice.delete(last)
    original = await bob.say(thread, "v: Back again.")
    copy = await bob.proxy(thread, "Vesper", "Back again.")
    await bob.delete(original)
    await harness.reply(thread, after=copy)
    assert all(word in harness.prompt for word in ("pear", "medlar", "damson"))
    assert not any(word in harness.prompt for word in ("quince", "I leave", "pizza", "Server rules"))

    await erase(harness, bob, thread)
    assert not holders(harness, "medlar")
    assert not holders(harness, "damson")
    assert thread.name == "Our campaign"


async def test_what_happens_during_the_reading_counts(harness, thread, slow_reading):
    edited, deleted = [await harness.bob.say(thread, text) for text in ("A quince.", "A medlar.")]
    asked = await ask(harness, thread)
    await harness.alice.click(asked, "Confirm")
    await slow_reading.begun.wait()
    await shown(harness, asked, "Reading this thread")
    await harness.bob.edit(edited, "A pear.")
    await harness.bob.delete(deleted)
    post = await harness.carol.say(thread, "Am I late?")
    harness.model.script.append("Just in time.")
    slow_reading.may_go_on.set()
    await harness.reply(thread, after=post)
    assert [text for _, text in await harness.transcript(thread)] == ["A pear.", "Am I late?", "Just in time."]


async def test_a_stop_during_the_reading_leaves_nothing(harness, thread, slow_reading):
    await harness.bob.say(thread, "A quince.")
    await harness.alice.click(await ask(harness, thread), "Confirm")
    await slow_reading.begun.wait()
    await harness.restart()
    assert "no sessions" in (await harness.alice.slash(harness.hall, "session list")).text
    for task in asyncio.all_tasks():  # in a process of its own, the press would have ended with the bot
        if task.get_name().startswith("discord-ui-view-dispatch"):
            task.cancel()
    slow_reading.may_go_on.set()
    assert "1 post " in await take_in(harness, thread)


async def test_only_the_latest_are_read(harness, thread, monkeypatch):
    monkeypatch.setattr(past_reader, "MOST_MESSAGES", 200)
    for number in range(205):
        await harness.bob.say(thread, f"{number}.")
    await take_in(harness, thread)
    assert [text for _, text in await harness.transcript(thread)] == [f"{number}." for number in range(5, 205)]


async def test_erased_posts_and_those_of_another_story_stay_out(harness, thread):
    await harness.bob.say(thread, "A quince.")
    await harness.alice.say(thread, "A medlar.")
    await take_in(harness, thread)
    await erase(harness, harness.bob, thread)
    await harness.alice.slash(thread, "clear")
    await harness.bob.say(thread, "A damson.")
    assert "another story: 2." in await take_in(harness, thread)
    assert await harness.transcript(thread) == [("Bob", "A damson.")]


async def test_it_is_refused_before_the_question_or_past_the_quota(harness, thread, monkeypatch):
    await harness.bob.say(thread, "A quince.")
    assert not (await ask(harness, thread, character="Nobody")).last.buttons
    monkeypatch.setattr(quota, "MAX_STORIES_BYTES", 0)
    asked = await ask(harness, thread)
    await harness.alice.click(asked, "Confirm")
    await shown(harness, asked, "no room")
    assert not await harness.session(thread)


@pytest.mark.parametrize("lost", ["read_message_history", "send_messages_in_threads"])
async def test_the_members_rights_count_at_the_press(harness, thread, lost):
    await harness.bob.say(thread, "A quince.")
    asked = await ask(harness, thread)
    await harness.server.deny(harness.hall, lost, to=harness.alice)
    pressed = await harness.alice.click(asked, "Confirm")
    await harness.discord.until(lambda: "You cannot" in pressed.text)
    assert not await harness.session(thread)


async def test_nothing_is_asked_where_there_is_only_table_talk(harness, thread):
    await harness.bob.say(thread, "// Shall we?")
    assert "begins in" in (await ask(harness, thread)).text


async def test_a_game_master_who_is_named_afterwards_has_narrated_the_past(harness, thread):
    alice = harness.alice
    await alice.say(thread, "The bridge falls.")
    await alice.proxy(thread, "Grask", "Pay the toll.")
    await harness.bob.say(thread, "I jump.")
    await take_in(harness, thread)

    for role, line in (
        ("gm", "narration: The bridge"),
        ("player", "Alice: The bridge"),
        ("gm", "narration: The bridge"),
    ):
        await alice.slash(thread, "session players add", member=alice, role=role)
        await alice.slash(thread, "go")
        await harness.settled(thread)
        assert line in harness.prompt
    original = await alice.say(thread, "g: Halt, all of you.")
    await alice.proxy(thread, "Grask", "Halt, all of you.")
    await alice.delete(original)

    await harness.discord.until(lambda: "may voice too: Grask." in harness.prompt)
    await harness.settled(thread)
    assert "Bob: I jump." in harness.prompt
