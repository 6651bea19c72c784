"""What the thread shows of a reply, beside its words."""

import asyncio

import pytest

from bot.story.frontend import CUT
from bot.story.replies import writer
from cogs.delivery.streamed_reply import PLACEHOLDER
from tests.fakes.model import Reply


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(writer, "LONG_WAIT_SECONDS", 0)


async def stoppable(harness, thread):
    return await harness.discord.until(lambda: "Stop" in thread.last.buttons and thread.last)


async def test_a_cut_is_marked_in_small_print_that_is_not_story(harness):
    thread = await harness.open()
    await harness.alice.slash(thread, "persona set", name="Tobin Reed")
    _, reply = await harness.play(thread, "Hello.", "Mira smiles at {{user}}.\nTobin: I go home.")
    assert reply.text == f"Mira smiles at Tobin Reed.\n-# {CUT}"
    assert (await harness.transcript(thread))[-1] == ("Mira", "Mira smiles at Tobin Reed.")


async def test_a_stalled_reply_can_be_stopped_and_leaves_nothing(harness, impatient):
    thread = await harness.open()
    harness.model.script.append(Reply(fault="stall"))
    post = await harness.alice.say(thread, "Hello.")
    await harness.alice.click(await stoppable(harness, thread), "Stop")
    assert (await harness.transcript(thread))[-1] == ("Alice", "Hello.")
    assert thread.last is post


async def test_a_slow_reply_takes_the_place_of_its_placeholder(harness, impatient):
    thread = await harness.open()
    harness.model.script.append(Reply("At last.", hold=(hold := asyncio.Event())))
    post = await harness.alice.say(thread, "Hello.")
    waiting = await stoppable(harness, thread)
    assert waiting.text == PLACEHOLDER
    hold.set()
    reply = await harness.reply(thread, after=post)
    assert (reply.id, reply.text) == (waiting.id, "At last.")


async def test_a_stalled_reroll_can_be_stopped_and_keeps_the_old_take(harness, impatient):
    thread = await harness.open()
    _, reply = await harness.play(thread, "Hello.", "First.")
    harness.model.script.append(Reply(fault="stall"))
    await harness.alice.click(reply, "Reroll")
    await harness.alice.click(await stoppable(harness, thread), "Stop")
    assert (await harness.reply(thread)).text == "First."


async def test_each_take_stands_under_the_name_of_the_character_who_said_it(harness):
    thread = await harness.open()
    post, reply = await harness.play(thread, "Hello.", "Mira's words.")
    await harness.alice.slash(thread, "character select", name="Pannikin")
    harness.model.script.append("Pannikin's words.")

    for button, name in ("Reroll", "Pannikin"), ("Previous", "Mira"):
        await harness.alice.click(reply, button)
        reply = await harness.reply(thread, after=reply)
        await harness.presses_handled()
        assert [(m.name, m.text) for m in thread.messages if m.id > post.id and "words" in m.text] == [
            (name, f"{name}'s words.")
        ]
        assert (await harness.transcript(thread))[-1] == (name, f"{name}'s words.")


async def test_another_character_continues_in_a_reply_of_their_own(harness):
    thread = await harness.open()
    _, reply = await harness.play(thread, "Hello.", "One.")
    await harness.alice.slash(thread, "character select", name="Pannikin")
    harness.model.script.append("Two.")
    await harness.alice.click(reply, "Continue")
    await harness.reply(thread, after=reply)
    assert (await harness.transcript(thread))[-2:] == [("Mira", "One."), ("Pannikin", "Two.")]


async def test_go_on_has_a_roll_answered_once(harness):
    thread = await harness.open()
    await harness.alice.slash(thread, "roll", dice="d1")
    earlier = thread.last
    await harness.alice.slash(thread, "roll", dice="d1+5 adv stealth")
    await harness.alice.click(roll := thread.last, "Go on")
    await harness.reply(thread, after=roll)
    assert "Alice rolls 2d1kh1+5 (stealth): [1; dropped 1] + 5 = 6" in harness.prompt
    await harness.discord.until(lambda: not roll.buttons)

    refusal = await harness.alice.click(earlier, "Go on")
    await harness.discord.until(lambda: "moved on" in refusal.text)
    assert len(harness.model.calls) == 1
