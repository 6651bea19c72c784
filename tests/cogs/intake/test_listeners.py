"""The thread is the truth: edits, deletions and purges, as Discord reports them."""

import asyncio

from tests.fakes.model import Reply

PARTS = [f"{word}. " * 250 + "End." for word in ("Alpha", "Delta", "Omega")]


async def texts(tavern, thread):
    return [text for _, text in await tavern.transcript(thread)][1:]


async def test_edits_and_deletions_count_after_a_restart_and_previews_do_not(tavern):
    thread, alice = await tavern.open(), tavern.alice
    first, reply = await tavern.play(thread, "I order eel.", "She nods.")
    second, _ = await tavern.play(thread, f"I wave at {tavern.carol.mention}.", "She waves.")
    third, _ = await tavern.play(thread, "I am tired.", "She yawns.")
    await tavern.restart()
    await alice.edit(first, "I order quince.")
    await tavern.mod.delete(reply)
    tavern.carol.name = "Caroline"
    await alice.unfurl(second)
    await alice.edit(third, "// I am tired.")
    assert await texts(tavern, thread) == ["I order quince.", "I wave at @Carol.", "She waves.", "She yawns."]
    assert len(tavern.model.calls) == 3


async def test_one_part_of_a_reply_can_be_deleted_after_another(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "Tell me.", "\n\n".join(PARTS))
    first, middle, last = thread.messages[-3:]
    await tavern.mod.delete(middle)
    assert (await texts(tavern, thread))[-1] == f"{PARTS[0]}\n\n{PARTS[2]}"
    await tavern.restart()
    await tavern.mod.delete(last)
    assert (await texts(tavern, thread))[-1] == PARTS[0]
    await tavern.discord.until(lambda: "Reroll" in first.buttons)
    await tavern.mod.delete(first)
    assert await texts(tavern, thread) == ["Tell me."]


async def test_a_reply_starts_over_when_what_it_answers_is_edited_and_ends_when_that_is_deleted(tavern):
    thread, alice, model = await tavern.open(), tavern.alice, tavern.model
    model.script += [Reply(f"{dish} it is, then.", after=2, hold=asyncio.Event()) for dish in ("Eel", "Quince")]
    post = await alice.say(thread, "I order eel.")
    await tavern.discord.until(lambda: "Eel" in thread.last.text)
    await alice.edit(post, "I order quince.")
    await tavern.discord.until(lambda: "Quince" in thread.last.text)
    await alice.delete(post)
    assert await texts(tavern, thread) == []
    assert len(thread.messages) == len(model.calls) == 2


async def test_a_reply_that_is_deleted_as_it_is_written_stays_deleted(tavern):
    thread = await tavern.open()
    tavern.model.script.append(Reply("She says something rude.", after=2, hold=asyncio.Event()))
    post = await tavern.alice.say(thread, "Well?")
    await tavern.discord.until(lambda: "Stop" in thread.last.buttons)
    await tavern.mod.delete(thread.last)
    assert await texts(tavern, thread) == ["Well?"]
    assert thread.last is post


async def test_a_purge_can_be_restored_by_a_moderator_even_in_a_locked_thread(tavern):
    thread, mod = await tavern.open(), tavern.mod
    await tavern.play(thread, "Tell me.", "\n\n".join(PARTS))
    await tavern.play(thread, "Thanks.", "Welcome.")
    whole = await texts(tavern, thread)
    await mod.lock(thread, archive=False)
    await mod.purge(thread.messages[-3:])
    await tavern.discord.until(lambda: "Restore" in thread.last.buttons)
    assert await texts(tavern, thread) == ["Tell me.", "\n\n".join(PARTS[:2])]
    await mod.reopen(thread)
    await tavern.restart()
    assert "Manage Threads" in (await tavern.alice.click(thread.last, "Restore")).text
    await mod.click(thread.last, "Restore")
    await tavern.discord.until(lambda: "3 turns again" in thread.last.text)
    assert await texts(tavern, thread) == whole
    assert "nothing to restore" in (await mod.click(thread.last, "Restore", stale=True)).text
    await mod.delete(thread.messages[3])
    assert "Alpha" not in str(await texts(tavern, thread))


async def test_a_purge_while_the_bot_was_down_can_be_restored_too(tavern):
    thread = await tavern.open()
    for turn in range(3):
        await tavern.play(thread, f"Turn {turn}.")
    whole = await texts(tavern, thread)
    await tavern.stop()
    await tavern.mod.purge(thread.messages[2:])
    await tavern.start()
    assert await texts(tavern, thread) == []
    await tavern.mod.click(thread.last, "Restore")
    await tavern.discord.until(lambda: "again" in thread.last.text)
    assert await texts(tavern, thread) == whole


async def test_a_thread_that_the_session_has_left_points_onward_and_is_still_the_truth(tavern):
    old, alice = await tavern.open(), tavern.alice
    post, reply = await tavern.play(old, "I order eel.", "She nods.")
    await alice.slash(old, "clear")
    new = tavern.hall.threads[-1]
    await tavern.restart()
    await alice.say(old, "Anyone here?")
    await tavern.discord.until(lambda: "not part of it" in old.last.text)
    assert new.mention in old.last.text
    await alice.edit(post, "I order quince.")
    await tavern.mod.delete(reply)
    await tavern.settled(old)
    assert await texts(tavern, new) == ["I order quince."]


async def test_deleting_a_thread_deletes_no_history(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "I order eel.", "She nods.")
    session = await tavern.session(thread)
    await tavern.discord.until(lambda: not thread.messages[1].buttons and thread.name == session.title)
    await tavern.server.delete_channel(thread)
    await tavern.alice.slash(tavern.hall, "session continue", id=session.id)
    assert await texts(tavern, tavern.hall.threads[-1]) == ["I order eel.", "She nods."]
