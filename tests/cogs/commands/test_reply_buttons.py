"""The buttons under replies and notices, and the menu for editing a reply."""

import asyncio

import pytest

from tests.fakes.model import Reply

LONG = "\n\n".join(f"{word}. " * 250 + "End." for word in ("Alpha", "Delta", "Omega"))  # three messages
AUTOMOD = 200_000


@pytest.fixture
async def thread(tavern):
    return await tavern.open()


@pytest.fixture
def press(tavern, thread):
    """Press a button of the thread's last message, and wait for all that comes of it."""

    async def press(label, *script, by=tavern.alice, on=None, **options):
        tavern.model.script += script
        pressed = await by.click(on or thread.last, label, **options)
        await tavern.presses_handled()
        await tavern.settled(thread)
        return pressed

    return press


@pytest.fixture
def story(tavern, thread):
    """The turns after the greeting, once it is seen that the thread shows just the replies that are remembered."""

    async def story():
        lines = await tavern.transcript(thread)
        shown = [message.text for message in thread.messages if message.name == "Mira"]
        assert " ".join(shown).split() == " ".join(text for speaker, text in lines if speaker == "Mira").split()
        return [text for _, text in lines[1:]]

    return story


async def test_every_button_works_after_a_restart(tavern, thread, press, story):
    await tavern.play(thread, "Hello.", LONG)
    assert len(thread.messages) == 6
    await tavern.restart()
    await press("Reroll", "She frowns.")
    assert "Alpha" not in tavern.prompt
    assert await story() == ["Hello.", "She frowns."]
    await tavern.restart()
    await press("Previous")
    assert await story() == ["Hello.", LONG]
    await press("Next")
    await tavern.restart()
    await press("Continue", "Then she smiles.")
    assert await story() == ["Hello.", "She frowns.\n\nThen she smiles."]
    await tavern.alice.submit(await press("Edit"), {"Reply": "She winks."})
    await press("Undo")
    assert await story() == ["Hello."]
    await tavern.restart()
    await press("Redo")
    assert "undone" not in thread.text
    assert await story() == ["Hello.", "She winks."]
    assert thread.last.buttons == ["Reroll", "Continue", "Edit", "Undo", "Previous", "Next"]
    await tavern.play(thread, "Well?")
    assert "She winks." in tavern.prompt
    assert not any(word in tavern.prompt for word in ("Alpha", "frowns"))


async def test_the_greeting_is_a_reply_like_any_other(tavern, thread, press):
    await press("Reroll", "Who goes there?")
    assert "Well met" not in tavern.prompt
    await press("Undo")
    assert await tavern.transcript(thread) == []
    await press("Redo")
    await press("Next")
    assert await tavern.transcript(thread) == [("Mira", thread.last.text)] == [("Mira", "Well met, Alice.")]


async def test_stop_keeps_the_text_so_far(tavern, thread, press, story):
    tavern.model.script.append(Reply("She opens the door wide.", after=3, hold=asyncio.Event()))
    await tavern.alice.say(thread, "Knock.")
    await tavern.discord.until(lambda: thread.last.text == "She opens the")
    assert "players" in (await tavern.bob.click(thread.last, "Stop")).text
    await press("Stop")
    await tavern.model.calls[0].closed.wait()
    assert await story() == ["Knock.", "She opens the"]
    assert "no longer" in (await press("Stop", stale=True)).text
    await press("Continue", "door.")
    assert await story() == ["Knock.", "She opens the door."]


async def test_a_stale_button_changes_nothing_and_says_why(tavern, thread, press, story):
    await tavern.play(thread, "One.", "First.")
    await press("Reroll", "Again.")
    form = await press("Edit")
    await press("Undo")
    undone = thread.last
    assert "not saved" in (await tavern.alice.submit(form, {"Reply": "Lost?"})).text
    await tavern.alice.slash(thread, "roll", dice="d6")
    assert "moved on" in (await press("Redo", on=undone)).text
    await tavern.play(thread, "Two.", "Second.")
    await tavern.discord.until(lambda: undone.deleted)
    await press("Reroll", "Anew.")
    old = thread.last
    await tavern.play(thread, "Three.", "Third.")
    for label in ("Reroll", "Continue", "Edit", "Undo", "Previous", "Next"):
        refusal = await press(label, on=old, stale=True)
        assert refusal.ephemeral
        assert "moved on" in refusal.text
    await tavern.alice.slash(thread, "fresh")
    assert "moved on" in (await press("Reroll", on=old, stale=True)).text
    assert len(tavern.model.calls) == 5


@pytest.mark.parametrize("labels", ["Reroll Reroll", "Next Next", "Undo Undo", "Reroll Undo", "Continue Previous"])
async def test_two_people_pressing_at_once_do_no_harm(tavern, thread, press, story, labels):
    await tavern.play(thread, "Hello.", "One.")
    await press("Reroll", "Two.")
    tavern.model.respond = lambda _: "Three."
    pressers = zip((tavern.alice, tavern.mod), labels.split(), strict=True)
    await asyncio.gather(*(member.click(thread.last, label) for member, label in pressers))
    await tavern.presses_handled()
    outcomes = {
        "Reroll": ["Three."],
        "Next": ["One."],
        "Previous": ["One."],
        "Undo": [],
        "Continue": ["Two.\n\nThree."],
    }
    assert (await story())[1:] in [outcomes[label] for label in labels.split()]
    assert len(tavern.model.calls) <= 3
    assert thread.text.count("undone") <= 1


async def test_players_reroll_and_only_the_owner_edits(tavern, thread, press, story):
    await tavern.play(thread, "Hello.", "One.", by=tavern.bob)
    assert "players" in (await press("Reroll", by=tavern.carol)).text
    for label in ("Edit", "Undo"):
        assert "owner" in (await press(label, by=tavern.bob)).text
    await press("Reroll", "Two.", by=tavern.bob)
    await tavern.server.deny(tavern.hall, "send_messages_in_threads", to=tavern.bob)
    assert "cannot post" in (await press("Previous", by=tavern.bob)).text
    assert await story() == ["Hello.", "Two."]


async def test_a_long_reply_is_spread_over_the_forms_fields(tavern, thread, press, story):
    await tavern.play(thread, "Hello.", LONG)
    form = await press("Edit")
    assert "\n\n".join(form.fields.values()) == LONG
    await tavern.alice.submit(form, {"Reply, part 2": "Brief."})
    assert await story() == ["Hello.", LONG.replace(form.fields["Reply, part 2"], "Brief.")]


async def test_the_menu_edits_an_older_reply(tavern, thread, story):
    alice = tavern.alice
    post, old = await tavern.play(thread, "One.", "First.")
    await tavern.play(thread, "Two.", "Second.")
    interrupted = await alice.menu(old, "Edit reply")
    await tavern.restart()
    assert (await alice.submit(interrupted, {"Reply": "My words."})).files[0].data == b"My words."
    assert "own posts" in (await alice.menu(post, "Edit reply")).text
    assert "cannot be empty" in (await alice.submit(await alice.menu(old, "Edit reply"), {"Reply": " "})).text
    await alice.submit(await alice.menu(old, "Edit reply"), {"Reply": "Foremost."})
    assert await story() == ["One.", "Foremost.", "Two.", "Second."]
    assert not old.buttons


async def test_the_reply_that_ends_the_story_again_gets_its_buttons_back(tavern, thread, press, story):
    _, first = await tavern.play(thread, "One.", "First.")
    await tavern.alice.slash(thread, "go")
    await tavern.discord.until(lambda: not first.buttons)
    await tavern.settled(thread)
    await press("Undo")
    await tavern.discord.until(lambda: first.buttons)
    await press("Redo")
    await tavern.discord.until(lambda: not first.buttons)
    await tavern.mod.delete(await tavern.reply(thread, after=first))
    await tavern.discord.until(lambda: first.buttons)
    await press("Reroll", "Again.", on=first)
    assert await story() == ["One.", "Again."]


@pytest.mark.parametrize(
    "failure", ["<think>Hm.", "Mira:", "Alice: I leave.", Reply("She says a", fault="filtered", after=2)]
)
async def test_a_blank_or_filtered_reply_gets_a_reason_and_retry(tavern, thread, press, story, failure):
    tavern.model.respond = lambda _: failure
    await tavern.alice.say(thread, "Hello.")
    await tavern.discord.until(lambda: "Retry" in thread.last.buttons)
    assert await story() == ["Hello."]
    notice = thread.last
    await press("Retry", "She nods.")
    assert notice.deleted
    assert await story() == ["Hello.", "She nods."]


async def test_a_failed_reroll_leaves_the_take_that_was_there(tavern, thread, press, story):
    await tavern.play(thread, "Hello.", "One.")
    await press("Reroll", Reply(fault="bad_request"))
    assert await story() == ["Hello.", "One."]
    await press("Retry", "Two.")
    assert await story() == ["Hello.", "Two."]
    await press("Reroll", Reply(fault="bad_request"), on=await tavern.reply(thread))
    notice = thread.last
    await tavern.play(thread, "Never mind.")
    assert "moved on" in (await press("Retry", on=notice)).text


async def test_retry_shows_a_reply_that_was_written_and_does_not_write_another(tavern, thread, press, story):
    tavern.discord.fail("execute_webhook", 500, times=7)
    tavern.model.script.append("Al")  # it could become a label, so it is not streamed
    await tavern.alice.say(thread, "Who?")
    await tavern.discord.until(lambda: "Retry" in thread.last.buttons)
    await press("Retry")
    assert await story() == ["Who?", "Al"]


async def test_a_text_that_discord_rejects_is_not_remembered_and_play_goes_on(tavern, thread, press, story):
    await tavern.play(thread, "Hello.", "One.")
    form = await press("Edit")
    tavern.discord.fail("edit_webhook_message", 400, code=AUTOMOD)
    assert "AutoMod" in (await tavern.alice.submit(form, {"Reply": "Rude."})).text
    for route in ("execute_webhook", "send_message"):
        tavern.discord.fail(route, 400, code=AUTOMOD)
    tavern.model.script.append("Al")
    await tavern.alice.say(thread, "Who?")
    await tavern.discord.until(lambda: "Retry" in thread.last.buttons)
    await tavern.play(thread, "Well?", "Two.")
    assert await story() == ["Hello.", "One.", "Who?", "Well?", "Two."]


async def test_a_reply_whose_webhook_is_gone_is_posted_anew(tavern, thread, press):
    _, old = await tavern.play(thread, "Hello.", "One.")
    await tavern.discord.until(lambda: not thread.messages[1].buttons)
    await tavern.server.delete_webhook(old.webhook)
    await press("Reroll", "Two.")
    await tavern.mod.delete(old)
    assert (thread.last.name, thread.last.text) == (await tavern.transcript(thread))[-1] == ("Mira", "Two.")
