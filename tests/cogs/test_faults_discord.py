"""Discord fails, or a moderator steps in, and nothing is lost."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.fakes.discord import payloads
from tests.fakes.model import Reply

WHOLE = "Mira lifts the lamp and opens the door."
STORY = [("Mira", "Well met, Alice."), ("Alice", "I knock."), ("Mira", WHOLE)]


@asynccontextmanager
async def mid_reply(harness, thread):
    """Half of a reply is on screen for the length of the block. After it, the bot has done what it could."""
    rest, session = asyncio.Event(), await harness.session(thread)
    harness.model.script.append(Reply(WHOLE, after=4, hold=rest))
    await harness.alice.say(thread, "I knock.")
    await harness.discord.until(lambda: thread.last.text.endswith("lamp") and thread.name == "I knock.")
    await harness.discord.caught_up()
    yield
    rest.set()
    await harness.bot.engine.replies.idle(session)


async def is_whole(harness, thread):
    await harness.discord.until(lambda: thread.last.text.endswith(WHOLE) and "Reroll" in thread.last.buttons)
    return await harness.transcript(thread) == STORY and thread.text.count("Mira lifts") == 1


async def test_rate_limits_on_a_commands_calls_are_waited_out(harness):
    for route in "answer_interaction", "create_thread", "send_message", "add_thread_member":
        harness.discord.fail(route, 429)
    thread = await harness.open()
    assert harness.hall.threads == [thread]
    assert await harness.transcript(thread) == STORY[:1]
    assert sum(call.status == 429 for call in harness.discord.calls) == 4


@pytest.mark.parametrize("route", ["create_thread", "send_message"])
async def test_a_session_that_cannot_be_opened_leaves_nothing(harness, route):
    harness.discord.fail(route, 503)
    opened = await harness.alice.slash(harness.hall, "session new", character="Mira")
    assert "Discord is having trouble" in opened.text
    assert "no sessions" in (await harness.alice.slash(harness.hall, "session list")).text
    assert harness.hall.threads == []


async def test_an_erasure_does_not_wait_for_its_buttons_to_be_taken_away(harness):
    thread = await harness.open()
    asked = await harness.alice.slash(harness.hall, "privacy erase")
    with harness.discord.holding("edit_response"):
        pressing = asyncio.create_task(harness.alice.click(asked, "Confirm"))
        await harness.discord.until(lambda: thread.locked)
        assert await harness.session(thread) is None
    assert "Deleted for good" in (await pressing).text


async def test_posts_are_not_skipped_when_the_history_cannot_be_read_at_first(harness):
    thread = await harness.open()
    await harness.stop()
    await harness.alice.say(thread, "I knock.")
    harness.discord.fail("get_history", 503)
    await harness.start()
    await harness.discord.until(lambda: harness.discord.calls_to("get_history"))
    await harness.play(thread, "I knock again.")
    assert [text for who, text in await harness.transcript(thread) if who == "Alice"] == ["I knock.", "I knock again."]


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_dropped_gateway_loses_nothing(harness, resumable):
    thread, alice = await harness.open(), harness.alice
    edited, _ = await harness.play(thread, "I order the eel pie.", "Mira nods.")
    deleted, _ = await harness.play(thread, "I sneeze.", "Mira winces.")
    harness.model.script.append("Mira opens.")
    async with harness.discord.outage(resumable=resumable):
        await alice.edit(edited, "I order the quince tart.")
        await alice.delete(deleted)
        missed = await alice.say(thread, "I knock.")
    await harness.reply(thread, after=missed)
    assert harness.discord.gateway.resumed == resumable
    texts = [text for _, text in (await harness.transcript(thread))[1:]]
    assert texts == ["I order the quince tart.", "Mira nods.", "Mira winces.", "I knock.", "Mira opens."]


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_reply_outlasts_a_dropped_gateway(harness, resumable):
    thread = await harness.open()
    async with mid_reply(harness, thread), harness.discord.outage(resumable=resumable):
        pass
    assert await is_whole(harness, thread)


@pytest.mark.parametrize("permission", ["view_channel", "send_messages_in_threads"])
async def test_a_reply_is_finished_when_a_permission_comes_back(harness, permission):
    thread = await harness.open()
    async with mid_reply(harness, thread):
        await harness.server.deny(harness.hall, permission)
    assert thread.last.buttons == ["Stop"]
    await harness.server.deny(harness.hall)
    assert await is_whole(harness, thread)


async def test_a_reply_is_finished_when_the_bots_role_is_mended(harness):
    thread, server, discord = await harness.open(), harness.server, harness.discord

    async def allow(is_allowed):
        server.permissions[discord.bot.id].send_messages_in_threads = is_allowed
        event = {"guild_id": str(server.id), "role": payloads.role(server, discord.bot.id)}
        discord.gateway.dispatch("GUILD_ROLE_UPDATE", server, event)
        await discord.caught_up()

    async with mid_reply(harness, thread):
        await allow(False)
    assert thread.last.buttons == ["Stop"]
    await allow(True)
    assert await is_whole(harness, thread)


async def test_a_post_that_the_bot_could_not_see_is_answered_once_it_can(harness):
    thread = await harness.open()
    await harness.server.deny(harness.hall, "view_channel")
    await harness.alice.say(thread, "I knock.")
    harness.model.script.append(WHOLE)
    await harness.server.deny(harness.hall)
    assert await is_whole(harness, thread)


async def test_a_reading_of_the_history_does_not_vouch_for_what_was_missed_meanwhile(harness):
    thread, intake = await harness.open(), harness.bot.intake
    intake.mark_behind()
    with harness.discord.holding("get_history") as waiting:
        reading = asyncio.create_task(intake.catch_up(harness.bot.get_channel(thread.id)))
        await harness.discord.until(lambda: waiting)
        intake.mark_behind()
    await reading
    await harness.settled(thread)
    assert len(harness.discord.calls_to("get_history")) == 2


async def test_a_first_part_that_was_never_put_on_record_is_cleared_away(harness, monkeypatch):
    monkeypatch.setattr("cogs.delivery.sender.SHUTDOWN_TIMEOUT_SECONDS", 0)
    thread, long = (
        await harness.open(),
        "Mira-lifts-the-lamp." * 150,
    )  # comes as one token, so its first part has no Stop
    harness.model.script.append(Reply(long, after=1, hold=asyncio.Event()))
    with harness.discord.holding("execute_webhook") as waiting:
        await harness.alice.say(thread, "I knock.")
        await harness.discord.until(lambda: waiting)
        await harness.stop()
    orphan = await harness.discord.until(lambda: "lamp" in thread.last.text and thread.last)
    assert orphan.buttons == []
    await harness.start()
    await harness.discord.until(lambda: orphan.deleted and thread.last.buttons == ["Retry"])
    assert thread.messages[1].text == "Well met, Alice."


async def test_an_archived_thread_is_reopened_for_the_rest_of_a_reply(harness):
    thread = await harness.open()
    async with mid_reply(harness, thread):
        await harness.server.auto_archive(thread)
    assert await is_whole(harness, thread)


@pytest.mark.parametrize("archive", [True, False])
async def test_a_lock_is_respected_and_the_reply_finished_when_it_is_lifted(harness, archive):
    thread = await harness.open()
    async with mid_reply(harness, thread):
        await harness.mod.lock(thread, archive=archive)
    assert (thread.locked, thread.archived, thread.last.buttons) == (True, archive, ["Stop"])
    await harness.mod.reopen(thread)
    assert await is_whole(harness, thread)


async def test_a_story_outlives_a_thread_that_is_deleted_in_mid_reply(harness):
    thread = await harness.open()
    session = await harness.session(thread)
    async with mid_reply(harness, thread):
        await harness.server.delete_channel(thread)
    await harness.alice.slash(harness.hall, "session continue", id=session.id)
    [reopened] = harness.hall.threads
    await harness.play(reopened, "I knock again.", "Mira opens.")
    assert await harness.transcript(reopened) == [*STORY[:2], ("Alice", "I knock again."), ("Mira", "Mira opens.")]


async def test_play_goes_on_when_the_bot_is_removed_and_invited_again(harness):
    thread = await harness.open()
    async with mid_reply(harness, thread):
        await harness.server.remove_bot()
    missed = await harness.alice.say(thread, "I step in.")
    harness.model.script.append("Mira smiles.")
    await harness.server.invite_bot()
    await harness.discord.until(lambda: thread.last.text == "Mira smiles.")
    await harness.reply(thread, after=missed)
    assert await harness.transcript(thread) == [*STORY, ("Alice", "I step in."), ("Mira", "Mira smiles.")]
    assert WHOLE in thread.text


async def test_a_card_in_a_thread_does_not_need_send_messages_in_its_channel(harness):
    await harness.server.deny(harness.hall, "send_messages")
    assert (await harness.open()).messages[0].embeds
