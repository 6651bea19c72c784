"""What works for one character works for each of a cast, and tells none of them what they missed."""

import asyncio

import pytest

from cogs.intake import proxies
from tests.cogs.casts import go, open_with_cast, prompt_of
from tests.cogs.harness import json_file
from tests.fakes.model import Reply
from tests.storage.disk import holders


@pytest.fixture
async def thread(harness):
    return await open_with_cast(harness)


async def last_lines(harness, thread, count):
    return (await harness.transcript(thread))[-count:]


async def test_takes_and_edits_keep_the_speaker_and_their_portrait(harness, thread):
    harness.model.script += ["Not I.", "Nor I.", "Never.", "Ever."]
    await harness.play(thread, "Bram, Cora: who did it?")
    reply = thread.last
    portrait = reply.avatar

    for label, text in [("Reroll", "Never."), ("Continue", "Never.\n\nEver."), ("Previous", "Nor I.")]:
        await harness.alice.click(reply, label)
        await harness.presses_handled()
        assert await last_lines(harness, thread, 2) == [("Bram", "Not I."), ("Cora", text)]
    assert "Cora spies" in harness.prompt
    await harness.alice.submit(await harness.alice.click(reply, "Edit"), {"Reply": "I did."})
    await harness.alice.click(reply, "Undo")
    await harness.discord.until(lambda: "Redo" in thread.last.buttons)
    await harness.alice.click(thread.last, "Redo")
    again = await harness.reply(thread, after=reply)

    assert (again.name, again.avatar, again.text) == ("Cora", portrait, "I did.")
    assert "Cora: I did." in await prompt_of(harness, thread, "Bram")


@pytest.mark.parametrize("finished", [[], [("Bram", "Not I.")]], ids=["the first", "the second"])
async def test_stop_keeps_the_speakers_text_and_nobody_speaks_after(harness, thread, finished):
    harness.model.script += [*(text for _, text in finished), Reply("It was the goat.", after=2, hold=asyncio.Event())]
    await harness.alice.say(thread, "Bram, Cora: who did it?")
    await harness.discord.until(lambda: thread.last.text == "It was")

    await harness.alice.click(thread.last, "Stop")
    await harness.presses_handled()

    expected = [*finished, ("Cora" if finished else "Bram", "It was")]
    assert await last_lines(harness, thread, len(expected)) == expected
    assert len(harness.model.calls) == len(expected)


@pytest.mark.parametrize("tag", ["k: ", "k "])
async def test_a_proxied_whisper_reaches_its_listener_alone(harness, thread, monkeypatch, tag):
    monkeypatch.setattr(proxies, "ORIGINAL_SECONDS", 600)
    whisper = "(whisper to Bram) Cora has the quince."
    harness.model.respond = lambda call: "A quince!" if "quince" in call.prompt else "Hm."
    original = await harness.bob.say(thread, tag + whisper)
    await harness.settled(thread)  # the proxy is slow, so the original has been answered
    if tag == "k: ":
        assert len(harness.model.calls) == 1

    await harness.bob.proxy(thread, "Kestrel", whisper)
    await harness.bob.delete(original)
    await harness.settled(thread)

    assert await last_lines(harness, thread, 3) == [
        ("", "Cora enters the scene."),
        ("Kestrel", whisper),
        ("Bram", "A quince!"),
    ]
    assert thread.text.count("A quince!") == 1
    assert "quince" not in await prompt_of(harness, thread, "Cora")


async def test_in_called_mode_whoever_is_called_answers(harness, thread):
    await harness.alice.slash(thread, "session settings", mode="called")
    await harness.alice.say(thread, "Nice weather.")
    await harness.settled(thread)
    assert not harness.model.calls

    _, bram = await harness.play(thread, "Is it not, Bram?")
    _, cora = await harness.play(thread, "*whispers to cora* He is lying.")
    _, answer = await harness.play(thread, "Say that again.", reply_to=bram)

    assert [reply.name for reply in (bram, cora, answer)] == ["Bram", "Cora", "Bram"]


async def test_each_reply_counts_against_a_members_limit(harness, thread):
    await harness.admin.slash(thread, "admin limits", member_replies=1)

    await harness.play(thread, "Bram, Cora: who did it?")

    assert [speaker for speaker, _ in await last_lines(harness, thread, 2)] == ["Alice", "Bram"]
    assert "⚠️" in thread.last.text
    assert len(harness.model.calls) == 1
    await harness.admin.slash(thread, "admin limits", member_replies=2)
    await harness.alice.click(thread.last, "Retry")
    await harness.presses_handled()
    assert [speaker for speaker, _ in await last_lines(harness, thread, 2)] == ["Bram", "Cora"]


async def test_erasure_takes_a_members_intros_and_whispers_and_undoes_no_exit(harness, thread):
    await harness.play(thread, "Good evening.", by=harness.bob)
    await harness.mod.slash(thread, "cast add", name="Pannikin", intro="Smells of quince.")
    await harness.mod.slash(thread, "cast leave", name="Cora")
    await harness.play(thread, "(whisper to Bram) I hid the quince.", "Hush.", by=harness.mod)
    await harness.play(thread, "The key is under the mat.", by=harness.bob)
    assert "Smells of quince." in harness.prompt

    await harness.confirm(harness.mod, thread, "privacy erase")
    await harness.presses_handled()

    assert "quince" not in await prompt_of(harness, thread, "Bram")
    assert holders(harness, "quince") == []
    await harness.alice.slash(thread, "cast enter", name="Cora")
    prompt = await prompt_of(harness, thread, "Cora")
    assert ("Good evening." in prompt, "Hush." in prompt, "under the mat" in prompt) == (True, False, False)


@pytest.mark.parametrize("hidden_by", ["an absence", "a whisper"])
async def test_lore_and_quotes_do_not_cross(harness, hidden_by):
    lore = {"keys": ["quince"], "content": "The tree hides a grave.", "scan_depth": 10}
    await harness.alice.slash(
        harness.hall, "world import", file=json_file("w.json", {"name": "Vale", "entries": [lore]})
    )
    thread = await open_with_cast(harness, world="Vale")
    is_absent = hidden_by == "an absence"
    if is_absent:
        await harness.alice.slash(thread, "cast leave", name="Cora")
    secret, _ = await harness.play(thread, f"{'Bram:' if is_absent else '(whisper to Bram)'} Dig under the quince.")
    if is_absent:
        await harness.alice.slash(thread, "cast enter", name="Cora")

    _, reply = await harness.play(thread, "Cora, what do you make of that?", reply_to=secret)

    assert (reply.name, "quince" in harness.prompt, "grave" in harness.prompt) == ("Cora", False, False)
    await go(harness, thread, "Bram")
    assert ('(answering "Alice: ' in harness.prompt, "grave" in harness.prompt) == (True, True)
