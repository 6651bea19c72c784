"""Discord fails, or a moderator steps in, and nothing is lost."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.fakes.discord import payloads
from tests.fakes.model import Reply

WHOLE = "Mira lifts the lamp and opens the door."
STORY = [("Mira", "Well met, Alice."), ("Alice", "I knock."), ("Mira", WHOLE)]


@asynccontextmanager
async def mid_reply(tavern, thread):
    """Half of a reply is on screen for the length of the block. After it, the bot has done what it could."""
    rest, session = asyncio.Event(), await tavern.session(thread)
    tavern.model.script.append(Reply(WHOLE, after=4, hold=rest))
    await tavern.alice.say(thread, "I knock.")
    await tavern.discord.until(lambda: thread.last.text.endswith("lamp") and thread.name == "I knock.")
    await tavern.discord.caught_up()
    yield
    rest.set()
    await tavern.bot.engine.replies.idle(session)


async def is_whole(tavern, thread):
    await tavern.discord.until(lambda: thread.last.text.endswith(WHOLE) and "Reroll" in thread.last.buttons)
    return await tavern.transcript(thread) == STORY and thread.text.count("Mira lifts") == 1


async def test_rate_limits_on_a_commands_calls_are_waited_out(tavern):
    for route in "answer_interaction", "create_thread", "send_message", "add_thread_member":
        tavern.discord.fail(route, 429)
    thread = await tavern.open()
    assert tavern.hall.threads == [thread]
    assert await tavern.transcript(thread) == STORY[:1]
    assert sum(call.status == 429 for call in tavern.discord.calls) == 4


@pytest.mark.parametrize("route", ["create_thread", "send_message"])
async def test_a_session_that_cannot_be_opened_leaves_nothing(tavern, route):
    tavern.discord.fail(route, 503)
    opened = await tavern.alice.slash(tavern.hall, "session new", character="Mira")
    assert "Discord is having trouble" in opened.text
    assert "no sessions" in (await tavern.alice.slash(tavern.hall, "session list")).text
    assert tavern.hall.threads == []


async def test_an_erasure_does_not_wait_for_its_buttons_to_be_taken_away(tavern):
    thread = await tavern.open()
    asked = await tavern.alice.slash(tavern.hall, "privacy erase")
    with tavern.discord.holding("edit_response"):
        pressing = asyncio.create_task(tavern.alice.click(asked, "Confirm"))
        await tavern.discord.until(lambda: thread.locked)
        assert await tavern.session(thread) is None
    assert "Deleted for good" in (await pressing).text


async def test_posts_are_not_skipped_when_the_history_cannot_be_read_at_first(tavern):
    thread = await tavern.open()
    await tavern.stop()
    await tavern.alice.say(thread, "I knock.")
    tavern.discord.fail("get_history", 503)
    await tavern.start()
    await tavern.discord.until(lambda: tavern.discord.calls_to("get_history"))
    await tavern.play(thread, "I knock again.")
    assert [text for who, text in await tavern.transcript(thread) if who == "Alice"] == ["I knock.", "I knock again."]


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_dropped_gateway_loses_nothing(tavern, resumable):
    thread, alice = await tavern.open(), tavern.alice
    edited, _ = await tavern.play(thread, "I order the eel pie.", "Mira nods.")
    deleted, _ = await tavern.play(thread, "I sneeze.", "Mira winces.")
    tavern.model.script.append("Mira opens.")
    async with tavern.discord.outage(resumable=resumable):
        await alice.edit(edited, "I order the quince tart.")
        await alice.delete(deleted)
        missed = await alice.say(thread, "I knock.")
    await tavern.reply(thread, after=missed)
    assert tavern.discord.gateway.resumed == resumable
    texts = [text for _, text in (await tavern.transcript(thread))[1:]]
    assert texts == ["I order the quince tart.", "Mira nods.", "Mira winces.", "I knock.", "Mira opens."]


@pytest.mark.parametrize("resumable", [True, False])
async def test_a_reply_outlasts_a_dropped_gateway(tavern, resumable):
    thread = await tavern.open()
    async with mid_reply(tavern, thread), tavern.discord.outage(resumable=resumable):
        pass
    assert await is_whole(tavern, thread)


@pytest.mark.parametrize("permission", ["view_channel", "send_messages_in_threads"])
async def test_a_reply_is_finished_when_a_permission_comes_back(tavern, permission):
    thread = await tavern.open()
    async with mid_reply(tavern, thread):
        await tavern.server.deny(tavern.hall, permission)
    assert thread.last.buttons == ["Stop"]
    await tavern.server.deny(tavern.hall)
    assert await is_whole(tavern, thread)


async def test_a_reply_is_finished_when_the_bots_role_is_mended(tavern):
    thread, server, discord = await tavern.open(), tavern.server, tavern.discord

    async def allow(is_allowed):
        server.permissions[discord.bot.id].send_messages_in_threads = is_allowed
        event = {"guild_id": str(server.id), "role": payloads.role(server, discord.bot.id)}
        discord.gateway.dispatch("GUILD_ROLE_UPDATE", server, event)
        await discord.caught_up()

    async with mid_reply(tavern, thread):
        await allow(False)
    assert thread.last.buttons == ["Stop"]
    await allow(True)
    assert await is_whole(tavern, thread)


async def test_a_post_that_the_bot_could_not_see_is_answered_once_it_can(tavern):
    thread = await tavern.open()
    await tavern.server.deny(tavern.hall, "view_channel")
    await tavern.alice.say(thread, "I knock.")
    tavern.model.script.append(WHOLE)
    await tavern.server.deny(tavern.hall)
    assert await is_whole(tavern, thread)


async def test_a_reading_of_the_history_does_not_vouch_for_what_was_missed_meanwhile(tavern):
    thread, intake = await tavern.open(), tavern.bot.intake
    intake.mark_behind()
    with tavern.discord.holding("get_history") as waiting:
        reading = asyncio.create_task(intake.catch_up(tavern.bot.get_channel(thread.id)))
        await tavern.discord.until(lambda: waiting)
        intake.mark_behind()
    await reading
    await tavern.settled(thread)
    assert len(tavern.discord.calls_to("get_history")) == 2


async def test_a_first_part_that_was_never_put_on_record_is_cleared_away(tavern, monkeypatch):
    monkeypatch.setattr("cogs.delivery.sender.SHUTDOWN_TIMEOUT_SECONDS", 0)
    thread, long = (
        await tavern.open(),
        "Mira-lifts-the-lamp." * 150,
    )  # comes as one token, so its first part has no Stop
    tavern.model.script.append(Reply(long, after=1, hold=asyncio.Event()))
    with tavern.discord.holding("execute_webhook") as waiting:
        await tavern.alice.say(thread, "I knock.")
        await tavern.discord.until(lambda: waiting)
        await tavern.stop()
    orphan = await tavern.discord.until(lambda: "lamp" in thread.last.text and thread.last)
    assert orphan.buttons == []
    await tavern.start()
    await tavern.discord.until(lambda: orphan.deleted and thread.last.buttons == ["Retry"])
    assert thread.messages[1].text == "Well met, Alice."


async def test_an_archived_thread_is_reopened_for_the_rest_of_a_reply(tavern):
    thread = await tavern.open()
    async with mid_reply(tavern, thread):
        await tavern.server.auto_archive(thread)
    assert await is_whole(tavern, thread)


@pytest.mark.parametrize("archive", [True, False])
async def test_a_lock_is_respected_and_the_reply_finished_when_it_is_lifted(tavern, archive):
    thread = await tavern.open()
    async with mid_reply(tavern, thread):
        await tavern.mod.lock(thread, archive=archive)
    assert (thread.locked, thread.archived, thread.last.buttons) == (True, archive, ["Stop"])
    await tavern.mod.reopen(thread)
    assert await is_whole(tavern, thread)


async def test_a_story_outlives_a_thread_that_is_deleted_in_mid_reply(tavern):
    thread = await tavern.open()
    session = await tavern.session(thread)
    async with mid_reply(tavern, thread):
        await tavern.server.delete_channel(thread)
    await tavern.alice.slash(tavern.hall, "session continue", id=session.id)
    [reopened] = tavern.hall.threads
    await tavern.play(reopened, "I knock again.", "Mira opens.")
    assert await tavern.transcript(reopened) == [*STORY[:2], ("Alice", "I knock again."), ("Mira", "Mira opens.")]


async def test_play_goes_on_when_the_bot_is_removed_and_invited_again(tavern):
    thread = await tavern.open()
    async with mid_reply(tavern, thread):
        await tavern.server.remove_bot()
    missed = await tavern.alice.say(thread, "I step in.")
    tavern.model.script.append("Mira smiles.")
    await tavern.server.invite_bot()
    await tavern.discord.until(lambda: thread.last.text == "Mira smiles.")
    await tavern.reply(thread, after=missed)
    assert await tavern.transcript(thread) == [*STORY, ("Alice", "I step in."), ("Mira", "Mira smiles.")]
    assert WHOLE in thread.text


async def test_a_card_in_a_thread_does_not_need_send_messages_in_its_channel(tavern):
    await tavern.server.deny(tavern.hall, "send_messages")
    assert (await tavern.open()).messages[0].embeds
