"""Catching up with what happened while the bot was away."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from discord import Permissions

from tests.fakes.discord import File, Message
from tests.fakes.model import Reply


@pytest.fixture(params=["restart", "new gateway session", "resumed gateway session"])
def away(request, harness, monkeypatch):
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda _: 0)

    @asynccontextmanager
    async def down():
        await harness.stop()
        yield
        await harness.start()

    return down if request.param == "restart" else lambda: harness.discord.outage(resumable="resumed" in request.param)


async def texts(harness, thread):
    return [text for _, text in await harness.transcript(thread)][1:]


async def test_missed_posts_edits_and_deletions_are_taken_in_with_one_reply(harness, away):
    thread, other, alice, bob = await harness.open(), await harness.open(), harness.alice, harness.bob
    edited, _ = await harness.play(thread, "I order eel.", "She nods.")
    deleted, unsaid = await harness.play(thread, "I steal a spoon.", "She saw that.")
    async with away():
        await alice.edit(edited, "I order quince.")
        await alice.delete(deleted)
        await harness.mod.delete(unsaid)
        await bob.say(thread, "First.")
        await alice.say(thread, "// aside")
        await alice.delete(await alice.say(thread, "Never mind."))
        missed = [await alice.say(thread, "Second."), await bob.say(other, "Elsewhere.")]
        harness.model.respond = lambda _: Reply("Welcome back.", hold=all_heard)
        all_heard = asyncio.Event()
    await harness.discord.until(lambda: any("Second." in call.prompt for call in harness.model.calls))
    all_heard.set()
    for post in missed:
        await harness.reply(post.channel, after=post)
    await harness.restart()
    assert await texts(harness, thread) == ["I order quince.", "She nods.", "First.", "Second.", "Welcome back."]
    assert await texts(harness, other) == ["Elsewhere.", "Welcome back."]
    assert thread.text.count("Welcome back.") == 1


async def test_a_missed_post_is_found_behind_a_reply_that_came_during_the_outage(harness, monkeypatch):
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda _: 0)
    thread, go_on = await harness.open(), asyncio.Event()
    harness.model.script.append(Reply(hold=go_on))
    await harness.alice.say(thread, "One.")
    await harness.discord.until(lambda: harness.model.calls and thread.name == "One.")
    async with harness.discord.outage(resumable=False):
        await harness.alice.say(thread, "Two.")
        go_on.set()
        await harness.bot.engine.replies.idle(await harness.session(thread))
    await harness.discord.until(lambda: "Alice: Two." in harness.prompt)
    await harness.settled(thread)


async def test_more_than_a_hundred_missed_posts_come_in_order(harness):
    thread = await harness.open()
    await harness.stop()
    missed = [await harness.alice.say(thread, f"Step {number}.") for number in range(205)]
    await harness.start()
    await harness.reply(thread, after=missed[-1])
    assert (await texts(harness, thread))[:-1] == [post.text for post in missed]
    assert len(harness.model.calls) == 1


async def test_a_quiet_thread_is_read_before_its_next_reply_or_revision(harness):
    thread, alice = await harness.open(), harness.alice
    post, reply = await harness.play(thread, "I order eel.", f"{'Alpha. ' * 200}\n\n{'Omega. ' * 200}")
    await harness.stop()
    await alice.edit(post, "I order quince.")
    await harness.mod.delete(thread.messages[-2])
    await harness.start()
    assert "Alpha" not in str((await alice.click(reply, "Edit")).fields)
    await harness.stop()
    await alice.edit(post, "I order figs.")
    await harness.start()
    await alice.click(reply, "Reroll")
    assert "figs" in (await harness.model.call(1)).prompt
    await harness.settled(thread)


async def test_without_read_message_history_nothing_is_deleted_and_missed_posts_come_later(harness):
    thread = await harness.open()
    await harness.play(thread, "One.", "First.")
    await harness.stop()
    missed = await harness.alice.say(thread, "Missed.")
    await harness.server.deny(harness.hall, "read_message_history")
    await harness.start()
    await harness.play(thread, "Two.", "Second.")
    assert await texts(harness, thread) == ["One.", "First.", "Two.", "Second."]
    await harness.server.deny(harness.hall)
    assert (await texts(harness, thread))[:-1] == ["One.", "First.", "Two.", "Second.", missed.text]


async def test_a_failed_read_deletes_nothing_and_is_tried_again_before_the_reply(harness):
    thread = await harness.open()
    post, _ = await harness.play(thread, "One.", "First.")
    await harness.stop()
    await harness.alice.edit(post, "Won.")
    harness.discord.fail("get_history", 403)
    await harness.start()
    await harness.play(thread, "Two.", "Second.")
    assert "Won." in harness.prompt
    assert await texts(harness, thread) == ["Won.", "First.", "Two.", "Second."]


async def test_an_empty_history_deletes_nothing(harness):
    thread = await harness.open()
    await harness.play(thread, "One.", "First.")
    await harness.restart()
    harness.hall.denied[harness.discord.bot.id] = Permissions(read_message_history=True)
    await harness.play(thread, "Two.", "Second.")
    assert harness.discord.calls_to("get_history")
    assert await texts(harness, thread) == ["One.", "First.", "Two.", "Second."]


async def test_a_paste_that_cannot_be_fetched_again_stays_as_it_was(harness):
    thread = await harness.open()
    post, _ = await harness.play(thread, "Read:", files=[File("message.txt", b"The saga.")])
    await harness.alice.edit(post, "Hear:")
    await harness.settled(thread)
    harness.discord.attachments.clear()
    await harness.restart()
    assert (await texts(harness, thread))[0] == "Hear:\nThe saga."


async def test_a_post_that_is_being_taken_in_at_shutdown_is_left_to_the_next_start(harness):
    thread = await harness.open()
    await harness.stop()
    with harness.discord.holding("get_history") as reading:
        await harness.start()
        post = await harness.alice.say(thread, "Well?")
        await harness.discord.until(lambda: reading)
        await harness.stop()
        assert not [task for task in asyncio.all_tasks() if task.get_name() == "discord.py: on_message"]
    await harness.start()
    await harness.reply(thread, after=post)
    assert len(harness.model.calls) == 1


async def test_a_reply_that_a_restart_cut_short_is_taken_down_and_can_be_retried(harness):
    thread = await harness.open()
    harness.model.script += [Reply("She begins to speak.", after=2, hold=asyncio.Event()), "She speaks."]
    post = await harness.alice.say(thread, "Well?")
    await harness.discord.until(lambda: "Stop" in thread.last.buttons)
    await harness.stop()
    begun = thread.last
    unrecorded = Message(thread, begun.author, webhook=begun.webhook)
    harness.discord.post(unrecorded, {"content": "She begins again.", "components": begun.now.components})
    await harness.start()
    await harness.settled(thread)
    assert "She begins" not in thread.text
    await harness.alice.click(thread.last, "Retry")
    await harness.reply(thread, after=post)
    assert await texts(harness, thread) == ["Well?", "She speaks."]
