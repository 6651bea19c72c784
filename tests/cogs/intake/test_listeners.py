"""The thread is the truth: edits, deletions and purges, as Discord reports them."""

import asyncio

from tests.fakes.model import Reply

PARTS = [f"{word}. " * 250 + "End." for word in ("Alpha", "Delta", "Omega")]


async def texts(harness, thread):
    return [text for _, text in await harness.transcript(thread)][1:]


async def test_edits_and_deletions_count_after_a_restart_and_previews_do_not(harness):
    thread, alice = await harness.open(), harness.alice
    first, reply = await harness.play(thread, "I order eel.", "She nods.")
    second, _ = await harness.play(thread, f"I wave at {harness.carol.mention}.", "She waves.")
    third, _ = await harness.play(thread, "I am tired.", "She yawns.")
    await harness.restart()
    await alice.edit(first, "I order quince.")
    await harness.mod.delete(reply)
    harness.carol.name = "Caroline"
    await alice.unfurl(second)
    await alice.edit(third, "// I am tired.")
    assert await texts(harness, thread) == ["I order quince.", "I wave at @Carol.", "She waves.", "She yawns."]
    assert len(harness.model.calls) == 3


async def test_one_part_of_a_reply_can_be_deleted_after_another(harness):
    thread = await harness.open()
    await harness.play(thread, "Tell me.", "\n\n".join(PARTS))
    first, middle, last = thread.messages[-3:]
    await harness.mod.delete(middle)
    assert (await texts(harness, thread))[-1] == f"{PARTS[0]}\n\n{PARTS[2]}"
    await harness.restart()
    await harness.mod.delete(last)
    assert (await texts(harness, thread))[-1] == PARTS[0]
    await harness.discord.until(lambda: "Reroll" in first.buttons)
    await harness.mod.delete(first)
    assert await texts(harness, thread) == ["Tell me."]


async def test_a_reply_starts_over_when_what_it_answers_is_edited_and_ends_when_that_is_deleted(harness):
    thread, alice, model = await harness.open(), harness.alice, harness.model
    model.script += [Reply(f"{dish} it is, then.", after=2, hold=asyncio.Event()) for dish in ("Eel", "Quince")]
    post = await alice.say(thread, "I order eel.")
    await harness.discord.until(lambda: "Eel" in thread.last.text)
    await alice.edit(post, "I order quince.")
    await harness.discord.until(lambda: "Quince" in thread.last.text)
    await alice.delete(post)
    assert await texts(harness, thread) == []
    assert len(thread.messages) == len(model.calls) == 2


async def test_a_reply_that_is_deleted_as_it_is_written_stays_deleted(harness):
    thread = await harness.open()
    harness.model.script.append(Reply("She says something rude.", after=2, hold=asyncio.Event()))
    post = await harness.alice.say(thread, "Well?")
    await harness.discord.until(lambda: "Stop" in thread.last.buttons)
    await harness.mod.delete(thread.last)
    assert await texts(harness, thread) == ["Well?"]
    assert thread.last is post


async def test_a_purge_can_be_restored_by_a_moderator_even_in_a_locked_thread(harness):
    thread, mod = await harness.open(), harness.mod
    await harness.play(thread, "Tell me.", "\n\n".join(PARTS))
    await harness.play(thread, "Thanks.", "Welcome.")
    whole = await texts(harness, thread)
    await mod.lock(thread, archive=False)
    await mod.purge(thread.messages[-3:])
    await harness.discord.until(lambda: "Restore" in thread.last.buttons)
    assert await texts(harness, thread) == ["Tell me.", "\n\n".join(PARTS[:2])]
    await mod.reopen(thread)
    await harness.restart()
    assert "Manage Threads" in (await harness.alice.click(thread.last, "Restore")).text
    await mod.click(thread.last, "Restore")
    await harness.discord.until(lambda: "3 turns again" in thread.last.text)
    assert await texts(harness, thread) == whole
    assert "nothing to restore" in (await mod.click(thread.last, "Restore", stale=True)).text
    await mod.delete(thread.messages[3])
    assert "Alpha" not in str(await texts(harness, thread))


async def test_a_purge_while_the_bot_was_down_can_be_restored_too(harness):
    thread = await harness.open()
    for turn in range(3):
        await harness.play(thread, f"Turn {turn}.")
    whole = await texts(harness, thread)
    await harness.stop()
    await harness.mod.purge(thread.messages[2:])
    await harness.start()
    assert await texts(harness, thread) == []
    await harness.mod.click(thread.last, "Restore")
    await harness.discord.until(lambda: "again" in thread.last.text)
    assert await texts(harness, thread) == whole


async def test_a_thread_that_the_session_has_left_points_onward_and_is_still_the_truth(harness):
    old, alice = await harness.open(), harness.alice
    post, reply = await harness.play(old, "I order eel.", "She nods.")
    await alice.slash(old, "clear")
    new = harness.hall.threads[-1]
    await harness.restart()
    await alice.say(old, "Anyone here?")
    await harness.discord.until(lambda: "not part of it" in old.last.text)
    assert new.mention in old.last.text
    await alice.edit(post, "I order quince.")
    await harness.mod.delete(reply)
    await harness.settled(old)
    assert await texts(harness, new) == ["I order quince."]


async def test_deleting_a_thread_deletes_no_history(harness):
    thread = await harness.open()
    await harness.play(thread, "I order eel.", "She nods.")
    session = await harness.session(thread)
    await harness.discord.until(lambda: not thread.messages[1].buttons and thread.name == session.title)
    await harness.server.delete_channel(thread)
    await harness.alice.slash(harness.hall, "session continue", id=session.id)
    assert await texts(harness, harness.hall.threads[-1]) == ["I order eel.", "She nods."]
