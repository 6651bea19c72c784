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


async def bury(harness, thread, count=6):
    for number in range(count):
        await harness.carol.say(thread, f"// {number}")
    await harness.settled(thread)


async def clear(harness, thread):
    await harness.at_rest(thread)
    await harness.alice.slash(thread, "clear")
    return next(other for other in harness.hall.threads if other is not thread)


async def summarised(harness, thread):
    """Two posts that are in a chapter, and out of the prompt."""
    posts = [(await harness.play(thread, text))[0] for text in ("I order eel.", "I steal a spoon.")]
    for step in range(4):
        await harness.play(thread, f"Step {step}.")
    await harness.alice.slash(thread, "compact")
    await harness.settled(thread)
    assert (await harness.session(thread)).live_from
    return posts


@pytest.mark.parametrize("where", ["buried", "cleared"])
async def test_what_the_prompt_quotes_is_checked_before_the_next_reply(harness, where):
    thread, alice = await harness.open(), harness.alice
    edited, _ = await harness.play(thread, "I order eel.", "She nods.")
    talk = await alice.say(thread, "// I draw.")
    await bury(harness, thread)
    deleted, _ = await harness.play(thread, "I steal a spoon.", "She hums.")
    await bury(harness, thread, 100)
    now = await clear(harness, thread) if where == "cleared" else thread
    await harness.stop()
    await alice.reopen(thread)
    await alice.edit(edited, "I order quince.")
    await alice.edit(talk, "I draw.")
    await alice.delete(deleted)
    await harness.mod.archive(thread)
    await harness.start()
    await harness.play(now, "Well?", "Yes.")
    assert len(harness.model.calls) == 3
    assert [text in harness.prompt for text in ("quince", "I draw.", "order eel", "spoon")] == [
        True,
        True,
        False,
        False,
    ]
    assert await texts(harness, now) == ["I order quince.", "She nods.", "I draw.", "She hums.", "Well?", "Yes."]


async def test_the_rest_is_checked_in_the_background(harness, monkeypatch):
    monkeypatch.setattr(old_messages, "PAUSE_SECONDS", 0)
    thread = await harness.open()
    edited, deleted = await summarised(harness, thread)
    await harness.stop()
    await harness.alice.edit(edited, "I order quince.")
    await harness.alice.delete(deleted)
    await harness.start()
    await harness.play(thread, "Well?")
    await harness.discord.until(lambda: thread.name == "I order quince.")
    assert "I steal a spoon." not in await texts(harness, thread)


async def test_a_reply_waits_for_an_old_pinned_post_but_not_for_the_rest(harness):
    thread = await harness.open()
    unpinned, _ = await harness.play(thread, "I come in.")
    await bury(harness, thread)
    pinned, _ = await summarised(harness, thread)
    await harness.alice.menu(pinned, "Pin to memory")
    await harness.stop()
    await harness.alice.edit(pinned, "I order quince.")
    await harness.alice.edit(unpinned, "I creep in.")
    await harness.start()
    await harness.play(thread, "Well?")
    assert "I order quince." in next(call.prompt for call in harness.model.calls if "Well?" in call.prompt)
    assert (await texts(harness, thread))[0] == "I come in."


async def test_a_left_thread_that_was_deleted_meanwhile_takes_nothing_with_it(harness):
    thread = await harness.open()
    await harness.play(thread, "I order eel.", "She nods.")
    now = await clear(harness, thread)
    await harness.stop()
    await harness.server.delete_channel(thread)
    harness.expected_refusals = ["get_channel"]
    await harness.start()
    await harness.play(now, "Well?", "Yes.")
    assert await texts(harness, now) == ["I order eel.", "She nods.", "Well?", "Yes."]


async def test_a_story_that_is_continued_in_a_new_thread_is_checked_too(harness):
    thread, alice = await harness.open(), harness.alice
    post, _ = await harness.play(thread, "I order eel.", "She nods.")
    story = await harness.session(thread)
    await alice.slash(thread, "fresh")
    await harness.settled(thread)
    await harness.stop()
    await alice.edit(post, "I order quince.")
    await harness.mod.archive(thread)
    await harness.start()
    await alice.slash(harness.hall, "session continue", id=story.id)
    now = next(other for other in harness.hall.threads if other is not thread)
    await harness.play(now, "Well?", "Yes.")
    assert "I order quince." in harness.prompt


async def test_a_left_thread_that_was_emptied_meanwhile_takes_its_turns_along(harness):
    thread = await harness.open()
    await harness.play(thread, "I order eel.", "She nods.")
    now = await clear(harness, thread)
    await harness.stop()
    for message in thread.history:
        message.deleted = True  # Discord's own notices too, so that the history is empty
    harness.expected_refusals = ["get_message"]
    await harness.start()
    await harness.play(now, "Well?", "Yes.")
    assert "order eel" not in harness.prompt


async def test_a_check_changes_no_post_that_was_stored_under_other_names_or_rules(harness, monkeypatch):
    thread, alice, bob = await harness.open(), harness.alice, harness.bob
    await alice.slash(thread, "session settings", mode="called")
    posts = [await member.say(thread, "Hm.") for member in (alice, alice, bob)]
    await harness.settled(thread)
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(edits, "story_text", str)
        await alice.edit(posts[0], f"I wave to {bob.mention} ((hi)).")
        await harness.settled(thread)
        await bob.slash(thread, "persona set", name="Grok", description="An orc.")
        await alice.say(thread, "Well?")
        await alice.edit(posts[1], "!r 1d20")
        stored = await texts(harness, thread)
    assert {"I wave to @Bob ((hi)).", "!r 1d20"} <= set(stored)
    await harness.restart()
    assert await texts(harness, thread) == stored
