"""Old messages that were edited or deleted while the bot was down."""

import pytest

from bot.story.transcript import edits
from cogs.intake import catch_up, old_messages
from tests.cogs.intake.test_catch_up import texts


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    """So that a few messages bury a post, as a hundred do."""
    monkeypatch.setattr(catch_up, "PAGE_SIZE", 5)
    monkeypatch.setattr(old_messages, "PAUSE_SECONDS", 600)


async def bury(tavern, thread, count=6):
    for number in range(count):
        await tavern.carol.say(thread, f"// {number}")
    await tavern.settled(thread)


async def clear(tavern, thread):
    await tavern.at_rest(thread)
    await tavern.alice.slash(thread, "clear")
    return next(other for other in tavern.hall.threads if other is not thread)


async def summarised(tavern, thread):
    """Two posts that are in a chapter, and out of the prompt."""
    posts = [(await tavern.play(thread, text))[0] for text in ("I order eel.", "I steal a spoon.")]
    for step in range(4):
        await tavern.play(thread, f"Step {step}.")
    await tavern.alice.slash(thread, "compact")
    await tavern.settled(thread)
    assert (await tavern.session(thread)).live_from
    return posts


@pytest.mark.parametrize("where", ["buried", "cleared"])
async def test_what_the_prompt_quotes_is_checked_before_the_next_reply(tavern, where):
    thread, alice = await tavern.open(), tavern.alice
    edited, _ = await tavern.play(thread, "I order eel.", "She nods.")
    talk = await alice.say(thread, "// I draw.")
    await bury(tavern, thread)
    deleted, _ = await tavern.play(thread, "I steal a spoon.", "She hums.")
    await bury(tavern, thread, 100)
    now = await clear(tavern, thread) if where == "cleared" else thread
    await tavern.stop()
    await alice.reopen(thread)
    await alice.edit(edited, "I order quince.")
    await alice.edit(talk, "I draw.")
    await alice.delete(deleted)
    await tavern.mod.archive(thread)
    await tavern.start()
    await tavern.play(now, "Well?", "Yes.")
    assert len(tavern.model.calls) == 3
    assert [text in tavern.prompt for text in ("quince", "I draw.", "order eel", "spoon")] == [True, True, False, False]
    assert await texts(tavern, now) == ["I order quince.", "She nods.", "I draw.", "She hums.", "Well?", "Yes."]


async def test_the_rest_is_checked_in_the_background(tavern, monkeypatch):
    monkeypatch.setattr(old_messages, "PAUSE_SECONDS", 0)
    thread = await tavern.open()
    edited, deleted = await summarised(tavern, thread)
    await tavern.stop()
    await tavern.alice.edit(edited, "I order quince.")
    await tavern.alice.delete(deleted)
    await tavern.start()
    await tavern.play(thread, "Well?")
    await tavern.discord.until(lambda: thread.name == "I order quince.")
    assert "I steal a spoon." not in await texts(tavern, thread)


async def test_a_reply_waits_for_an_old_pinned_post_but_not_for_the_rest(tavern):
    thread = await tavern.open()
    unpinned, _ = await tavern.play(thread, "I come in.")
    await bury(tavern, thread)
    pinned, _ = await summarised(tavern, thread)
    await tavern.alice.menu(pinned, "Pin to memory")
    await tavern.stop()
    await tavern.alice.edit(pinned, "I order quince.")
    await tavern.alice.edit(unpinned, "I creep in.")
    await tavern.start()
    await tavern.play(thread, "Well?")
    assert "I order quince." in next(call.prompt for call in tavern.model.calls if "Well?" in call.prompt)
    assert (await texts(tavern, thread))[0] == "I come in."


async def test_a_left_thread_that_was_deleted_meanwhile_takes_nothing_with_it(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "I order eel.", "She nods.")
    now = await clear(tavern, thread)
    await tavern.stop()
    await tavern.server.delete_channel(thread)
    tavern.expected_refusals = ["get_channel"]
    await tavern.start()
    await tavern.play(now, "Well?", "Yes.")
    assert await texts(tavern, now) == ["I order eel.", "She nods.", "Well?", "Yes."]


async def test_a_story_that_is_continued_in_a_new_thread_is_checked_too(tavern):
    thread, alice = await tavern.open(), tavern.alice
    post, _ = await tavern.play(thread, "I order eel.", "She nods.")
    story = await tavern.session(thread)
    await alice.slash(thread, "fresh")
    await tavern.settled(thread)
    await tavern.stop()
    await alice.edit(post, "I order quince.")
    await tavern.mod.archive(thread)
    await tavern.start()
    await alice.slash(tavern.hall, "session continue", id=story.id)
    now = next(other for other in tavern.hall.threads if other is not thread)
    await tavern.play(now, "Well?", "Yes.")
    assert "I order quince." in tavern.prompt


async def test_a_left_thread_that_was_emptied_meanwhile_takes_its_turns_along(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "I order eel.", "She nods.")
    now = await clear(tavern, thread)
    await tavern.stop()
    for message in thread.history:
        message.deleted = True  # Discord's own notices too, so that the history is empty
    tavern.expected_refusals = ["get_message"]
    await tavern.start()
    await tavern.play(now, "Well?", "Yes.")
    assert "order eel" not in tavern.prompt


async def test_a_check_changes_no_post_that_was_stored_under_other_names_or_rules(tavern, monkeypatch):
    thread, alice, bob = await tavern.open(), tavern.alice, tavern.bob
    await alice.slash(thread, "session settings", mode="called")
    posts = [await member.say(thread, "Hm.") for member in (alice, alice, bob)]
    await tavern.settled(thread)
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(edits, "story_text", str)
        await alice.edit(posts[0], f"I wave to {bob.mention} ((hi)).")
        await tavern.settled(thread)
        await bob.slash(thread, "persona set", name="Grok", description="An orc.")
        await alice.say(thread, "Well?")
        await alice.edit(posts[1], "!r 1d20")
        stored = await texts(tavern, thread)
    assert {"I wave to @Bob ((hi)).", "!r 1d20"} <= set(stored)
    await tavern.restart()
    assert await texts(tavern, thread) == stored
