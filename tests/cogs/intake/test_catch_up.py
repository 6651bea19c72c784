"""Catching up with what happened while the bot was away."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from discord import Permissions

from tests.fakes.discord import File, Message
from tests.fakes.model import Reply


@pytest.fixture(params=["restart", "new gateway session", "resumed gateway session"])
def away(request, tavern, monkeypatch):
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda _: 0)

    @asynccontextmanager
    async def down():
        await tavern.stop()
        yield
        await tavern.start()

    return down if request.param == "restart" else lambda: tavern.discord.outage(resumable="resumed" in request.param)


async def texts(tavern, thread):
    return [text for _, text in await tavern.transcript(thread)][1:]


async def test_missed_posts_edits_and_deletions_are_taken_in_with_one_reply(tavern, away):
    thread, other, alice, bob = await tavern.open(), await tavern.open(), tavern.alice, tavern.bob
    edited, _ = await tavern.play(thread, "I order eel.", "She nods.")
    deleted, unsaid = await tavern.play(thread, "I steal a spoon.", "She saw that.")
    async with away():
        await alice.edit(edited, "I order quince.")
        await alice.delete(deleted)
        await tavern.mod.delete(unsaid)
        await bob.say(thread, "First.")
        await alice.say(thread, "// aside")
        await alice.delete(await alice.say(thread, "Never mind."))
        missed = [await alice.say(thread, "Second."), await bob.say(other, "Elsewhere.")]
        tavern.model.respond = lambda _: Reply("Welcome back.", hold=all_heard)
        all_heard = asyncio.Event()
    await tavern.discord.until(lambda: any("Second." in call.prompt for call in tavern.model.calls))
    all_heard.set()
    for post in missed:
        await tavern.reply(post.channel, after=post)
    await tavern.restart()
    assert await texts(tavern, thread) == ["I order quince.", "She nods.", "First.", "Second.", "Welcome back."]
    assert await texts(tavern, other) == ["Elsewhere.", "Welcome back."]
    assert thread.text.count("Welcome back.") == 1


async def test_a_missed_post_is_found_behind_a_reply_that_came_during_the_outage(tavern, monkeypatch):
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda _: 0)
    thread, go_on = await tavern.open(), asyncio.Event()
    tavern.model.script.append(Reply(hold=go_on))
    await tavern.alice.say(thread, "One.")
    await tavern.discord.until(lambda: tavern.model.calls and thread.name == "One.")
    async with tavern.discord.outage(resumable=False):
        await tavern.alice.say(thread, "Two.")
        go_on.set()
        await tavern.bot.engine.replies.idle(await tavern.session(thread))
    await tavern.discord.until(lambda: "Alice: Two." in tavern.prompt)
    await tavern.settled(thread)


async def test_more_than_a_hundred_missed_posts_come_in_order(tavern):
    thread = await tavern.open()
    await tavern.stop()
    missed = [await tavern.alice.say(thread, f"Step {number}.") for number in range(205)]
    await tavern.start()
    await tavern.reply(thread, after=missed[-1])
    assert (await texts(tavern, thread))[:-1] == [post.text for post in missed]
    assert len(tavern.model.calls) == 1


async def test_a_quiet_thread_is_read_before_its_next_reply_or_revision(tavern):
    thread, alice = await tavern.open(), tavern.alice
    post, reply = await tavern.play(thread, "I order eel.", f"{'Alpha. ' * 200}\n\n{'Omega. ' * 200}")
    await tavern.stop()
    await alice.edit(post, "I order quince.")
    await tavern.mod.delete(thread.messages[-2])
    await tavern.start()
    assert "Alpha" not in str((await alice.click(reply, "Edit")).fields)
    await tavern.stop()
    await alice.edit(post, "I order figs.")
    await tavern.start()
    await alice.click(reply, "Reroll")
    assert "figs" in (await tavern.model.call(1)).prompt
    await tavern.settled(thread)


async def test_without_read_message_history_nothing_is_deleted_and_missed_posts_come_later(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "One.", "First.")
    await tavern.stop()
    missed = await tavern.alice.say(thread, "Missed.")
    await tavern.server.deny(tavern.hall, "read_message_history")
    await tavern.start()
    await tavern.play(thread, "Two.", "Second.")
    assert await texts(tavern, thread) == ["One.", "First.", "Two.", "Second."]
    await tavern.server.deny(tavern.hall)
    assert (await texts(tavern, thread))[:-1] == ["One.", "First.", "Two.", "Second.", missed.text]


async def test_a_failed_read_deletes_nothing_and_is_tried_again_before_the_reply(tavern):
    thread = await tavern.open()
    post, _ = await tavern.play(thread, "One.", "First.")
    await tavern.stop()
    await tavern.alice.edit(post, "Won.")
    tavern.discord.fail("get_history", 403)
    await tavern.start()
    await tavern.play(thread, "Two.", "Second.")
    assert "Won." in tavern.prompt
    assert await texts(tavern, thread) == ["Won.", "First.", "Two.", "Second."]


async def test_an_empty_history_deletes_nothing(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "One.", "First.")
    await tavern.restart()
    tavern.hall.denied[tavern.discord.bot.id] = Permissions(read_message_history=True)
    await tavern.play(thread, "Two.", "Second.")
    assert tavern.discord.calls_to("get_history")
    assert await texts(tavern, thread) == ["One.", "First.", "Two.", "Second."]


async def test_a_paste_that_cannot_be_fetched_again_stays_as_it_was(tavern):
    thread = await tavern.open()
    post, _ = await tavern.play(thread, "Read:", files=[File("message.txt", b"The saga.")])
    await tavern.alice.edit(post, "Hear:")
    await tavern.settled(thread)
    tavern.discord.attachments.clear()
    await tavern.restart()
    assert (await texts(tavern, thread))[0] == "Hear:\nThe saga."


async def test_a_post_that_is_being_taken_in_at_shutdown_is_left_to_the_next_start(tavern):
    thread = await tavern.open()
    await tavern.stop()
    with tavern.discord.holding("get_history") as reading:
        await tavern.start()
        post = await tavern.alice.say(thread, "Well?")
        await tavern.discord.until(lambda: reading)
        await tavern.stop()
        assert not [task for task in asyncio.all_tasks() if task.get_name() == "discord.py: on_message"]
    await tavern.start()
    await tavern.reply(thread, after=post)
    assert len(tavern.model.calls) == 1


async def test_a_reply_that_a_restart_cut_short_is_taken_down_and_can_be_retried(tavern):
    thread = await tavern.open()
    tavern.model.script += [Reply("She begins to speak.", after=2, hold=asyncio.Event()), "She speaks."]
    post = await tavern.alice.say(thread, "Well?")
    await tavern.discord.until(lambda: "Stop" in thread.last.buttons)
    await tavern.stop()
    begun = thread.last
    unrecorded = Message(thread, begun.author, webhook=begun.webhook)
    tavern.discord.post(unrecorded, {"content": "She begins again.", "components": begun.now.components})
    await tavern.start()
    await tavern.settled(thread)
    assert "She begins" not in thread.text
    await tavern.alice.click(thread.last, "Retry")
    await tavern.reply(thread, after=post)
    assert await texts(tavern, thread) == ["Well?", "She speaks."]
