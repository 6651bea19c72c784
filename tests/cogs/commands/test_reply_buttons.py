"""The buttons under replies and notices, and the menu for editing a reply."""

import asyncio

import pytest

from tests.fakes.model import Reply

LONG = "\n\n".join(f"{word}. " * 250 + "End." for word in ("Alpha", "Delta", "Omega"))  # three messages
AUTOMOD = 200_000


@pytest.fixture
async def thread(harness):
    return await harness.open()


@pytest.fixture
def press(harness, thread):
    """Press a button of the thread's last message, and wait for all that comes of it."""

    async def press(label, *script, by=harness.alice, on=None, **options):
        harness.model.script += script
        pressed = await by.click(on or thread.last, label, **options)
        await harness.presses_handled()
        await harness.settled(thread)
        return pressed

    return press


@pytest.fixture
def story(harness, thread):
    """The turns after the greeting, once it is seen that the thread shows just the replies that are remembered."""

    async def story():
        lines = await harness.transcript(thread)
        shown = [message.text for message in thread.messages if message.name == "Mira"]
        assert " ".join(shown).split() == " ".join(text for speaker, text in lines if speaker == "Mira").split()
        return [text for _, text in lines[1:]]

    return story


async def test_every_button_works_after_a_restart(harness, thread, press, story):
    await harness.play(thread, "Hello.", LONG)
    assert len(thread.messages) == 6
    await harness.restart()
    await press("Reroll", "She frowns.")
    assert "Alpha" not in harness.prompt
    assert await story() == ["Hello.", "She frowns."]
    await harness.restart()
    await press("Previous")
    assert await story() == ["Hello.", LONG]
    await press("Next")
    await harness.restart()
    await press("Continue", "Then she smiles.")
    assert await story() == ["Hello.", "She frowns.\n\nThen she smiles."]
    await harness.alice.submit(await press("Edit"), {"Reply": "She winks."})
    await press("Undo")
    assert await story() == ["Hello."]
    await harness.restart()
    await press("Redo")
    assert "undone" not in thread.text
    assert await story() == ["Hello.", "She winks."]
    assert thread.last.buttons == ["Reroll", "Continue", "Edit", "Undo", "Previous", "Next"]
    await harness.play(thread, "Well?")
    assert "She winks." in harness.prompt
    assert not any(word in harness.prompt for word in ("Alpha", "frowns"))


async def test_the_greeting_is_a_reply_like_any_other(harness, thread, press):
    await press("Reroll", "Who goes there?")
    assert "Well met" not in harness.prompt
    await press("Undo")
    assert await harness.transcript(thread) == []
    await press("Redo")
    await press("Next")
    assert await harness.transcript(thread) == [("Mira", thread.last.text)] == [("Mira", "Well met, Alice.")]


async def test_stop_keeps_the_text_so_far(harness, thread, press, story):
    harness.model.script.append(Reply("She opens the door wide.", after=3, hold=asyncio.Event()))
    await harness.alice.say(thread, "Knock.")
    await harness.discord.until(lambda: thread.last.text == "She opens the")
    assert "players" in (await harness.bob.click(thread.last, "Stop")).text
    await press("Stop")
    await harness.model.calls[0].closed.wait()
    assert await story() == ["Knock.", "She opens the"]
    assert "no longer" in (await press("Stop", stale=True)).text
    await press("Continue", "door.")
    assert await story() == ["Knock.", "She opens the door."]


async def test_a_stale_button_changes_nothing_and_says_why(harness, thread, press, story):
    await harness.play(thread, "One.", "First.")
    await press("Reroll", "Again.")
    form = await press("Edit")
    await press("Undo")
    undone = thread.last
    assert "not saved" in (await harness.alice.submit(form, {"Reply": "Lost?"})).text
    await harness.alice.slash(thread, "roll", dice="d6")
    assert "moved on" in (await press("Redo", on=undone)).text
    await harness.play(thread, "Two.", "Second.")
    await harness.discord.until(lambda: undone.deleted)
    await press("Reroll", "Anew.")
    old = thread.last
    await harness.play(thread, "Three.", "Third.")
    for label in ("Reroll", "Continue", "Edit", "Undo", "Previous", "Next"):
        refusal = await press(label, on=old, stale=True)
        assert refusal.ephemeral
        assert "moved on" in refusal.text
    await harness.alice.slash(thread, "fresh")
    assert "moved on" in (await press("Reroll", on=old, stale=True)).text
    assert len(harness.model.calls) == 5


@pytest.mark.parametrize("labels", ["Reroll Reroll", "Next Next", "Undo Undo", "Reroll Undo", "Continue Previous"])
async def test_two_people_pressing_at_once_do_no_harm(harness, thread, press, story, labels):
    await harness.play(thread, "Hello.", "One.")
    await press("Reroll", "Two.")
    harness.model.respond = lambda _: "Three."
    pressers = zip((harness.alice, harness.mod), labels.split(), strict=True)
    await asyncio.gather(*(member.click(thread.last, label) for member, label in pressers))
    await harness.presses_handled()
    outcomes = {
        "Reroll": ["Three."],
        "Next": ["One."],
        "Previous": ["One."],
        "Undo": [],
        "Continue": ["Two.\n\nThree."],
    }
    assert (await story())[1:] in [outcomes[label] for label in labels.split()]
    assert len(harness.model.calls) <= 3
    assert thread.text.count("undone") <= 1


async def test_players_reroll_and_only_the_owner_edits(harness, thread, press, story):
    await harness.play(thread, "Hello.", "One.", by=harness.bob)
    assert "players" in (await press("Reroll", by=harness.carol)).text
    for label in ("Edit", "Undo"):
        assert "owner" in (await press(label, by=harness.bob)).text
    await press("Reroll", "Two.", by=harness.bob)
    await harness.server.deny(harness.hall, "send_messages_in_threads", to=harness.bob)
    assert "cannot post" in (await press("Previous", by=harness.bob)).text
    assert await story() == ["Hello.", "Two."]


async def test_a_long_reply_is_spread_over_the_forms_fields(harness, thread, press, story):
    await harness.play(thread, "Hello.", LONG)
    form = await press("Edit")
    assert "\n\n".join(form.fields.values()) == LONG
    await harness.alice.submit(form, {"Reply, part 2": "Brief."})
    assert await story() == ["Hello.", LONG.replace(form.fields["Reply, part 2"], "Brief.")]


async def test_the_menu_edits_an_older_reply(harness, thread, story):
    alice = harness.alice
    post, old = await harness.play(thread, "One.", "First.")
    await harness.play(thread, "Two.", "Second.")
    interrupted = await alice.menu(old, "Edit reply")
    await harness.restart()
    assert (await alice.submit(interrupted, {"Reply": "My words."})).files[0].data == b"My words."
    assert "own posts" in (await alice.menu(post, "Edit reply")).text
    assert "cannot be empty" in (await alice.submit(await alice.menu(old, "Edit reply"), {"Reply": " "})).text
    await alice.submit(await alice.menu(old, "Edit reply"), {"Reply": "Foremost."})
    assert await story() == ["One.", "Foremost.", "Two.", "Second."]
    assert not old.buttons


async def test_the_reply_that_ends_the_story_again_gets_its_buttons_back(harness, thread, press, story):
    _, first = await harness.play(thread, "One.", "First.")
    await harness.alice.slash(thread, "go")
    await harness.discord.until(lambda: not first.buttons)
    await harness.settled(thread)
    await press("Undo")
    await harness.discord.until(lambda: first.buttons)
    await press("Redo")
    await harness.discord.until(lambda: not first.buttons)
    await harness.mod.delete(await harness.reply(thread, after=first))
    await harness.discord.until(lambda: first.buttons)
    await press("Reroll", "Again.", on=first)
    assert await story() == ["One.", "Again."]


@pytest.mark.parametrize(
    "failure", ["<think>Hm.", "Mira:", "Alice: I leave.", Reply("She says a", fault="filtered", after=2)]
)
async def test_a_blank_or_filtered_reply_gets_a_reason_and_retry(harness, thread, press, story, failure):
    harness.model.respond = lambda _: failure
    await harness.alice.say(thread, "Hello.")
    await harness.discord.until(lambda: "Retry" in thread.last.buttons)
    assert await story() == ["Hello."]
    notice = thread.last
    await press("Retry", "She nods.")
    assert notice.deleted
    assert await story() == ["Hello.", "She nods."]


async def test_a_failed_reroll_leaves_the_take_that_was_there(harness, thread, press, story):
    await harness.play(thread, "Hello.", "One.")
    await press("Reroll", Reply(fault="bad_request"))
    assert await story() == ["Hello.", "One."]
    await press("Retry", "Two.")
    assert await story() == ["Hello.", "Two."]
    await press("Reroll", Reply(fault="bad_request"), on=await harness.reply(thread))
    notice = thread.last
    await harness.play(thread, "Never mind.")
    assert "moved on" in (await press("Retry", on=notice)).text


async def test_retry_shows_a_reply_that_was_written_and_does_not_write_another(harness, thread, press, story):
    harness.discord.fail("execute_webhook", 500, times=7)
    harness.model.script.append("Al")  # it could become a label, so it is not streamed
    await harness.alice.say(thread, "Who?")
    await harness.discord.until(lambda: "Retry" in thread.last.buttons)
    await press("Retry")
    assert await story() == ["Who?", "Al"]


async def test_a_text_that_discord_rejects_is_not_remembered_and_play_goes_on(harness, thread, press, story):
    await harness.play(thread, "Hello.", "One.")
    form = await press("Edit")
    harness.discord.fail("edit_webhook_message", 400, code=AUTOMOD)
    assert "AutoMod" in (await harness.alice.submit(form, {"Reply": "Rude."})).text
    for route in ("execute_webhook", "send_message"):
        harness.discord.fail(route, 400, code=AUTOMOD)
    harness.model.script.append("Al")
    await harness.alice.say(thread, "Who?")
    await harness.discord.until(lambda: "Retry" in thread.last.buttons)
    await harness.play(thread, "Well?", "Two.")
    assert await story() == ["Hello.", "One.", "Who?", "Well?", "Two."]


async def test_a_reply_whose_webhook_is_gone_is_posted_anew(harness, thread, press):
    _, old = await harness.play(thread, "Hello.", "One.")
    await harness.discord.until(lambda: not thread.messages[1].buttons)
    await harness.server.delete_webhook(old.webhook)
    await press("Reroll", "Two.")
    await harness.mod.delete(old)
    assert (thread.last.name, thread.last.text) == (await harness.transcript(thread))[-1] == ("Mira", "Two.")
