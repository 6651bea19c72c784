"""What works for one character works for each of a cast, and tells none of them what they missed."""

import asyncio

import pytest

from cogs.intake import proxies
from tests.cogs.casts import go, open_with_cast, prompt_of
from tests.cogs.tavern import json_file
from tests.fakes.model import Reply
from tests.storage.disk import holders


@pytest.fixture
async def thread(tavern):
    return await open_with_cast(tavern)


async def last_lines(tavern, thread, count):
    return (await tavern.transcript(thread))[-count:]


async def test_takes_and_edits_keep_the_speaker_and_their_portrait(tavern, thread):
    tavern.model.script += ["Not I.", "Nor I.", "Never.", "Ever."]
    await tavern.play(thread, "Bram, Cora: who did it?")
    reply = thread.last
    portrait = reply.avatar

    for label, text in [("Reroll", "Never."), ("Continue", "Never.\n\nEver."), ("Previous", "Nor I.")]:
        await tavern.alice.click(reply, label)
        await tavern.presses_handled()
        assert await last_lines(tavern, thread, 2) == [("Bram", "Not I."), ("Cora", text)]
    assert "Cora spies" in tavern.prompt
    await tavern.alice.submit(await tavern.alice.click(reply, "Edit"), {"Reply": "I did."})
    await tavern.alice.click(reply, "Undo")
    await tavern.discord.until(lambda: "Redo" in thread.last.buttons)
    await tavern.alice.click(thread.last, "Redo")
    again = await tavern.reply(thread, after=reply)

    assert (again.name, again.avatar, again.text) == ("Cora", portrait, "I did.")
    assert "Cora: I did." in await prompt_of(tavern, thread, "Bram")


@pytest.mark.parametrize("finished", [[], [("Bram", "Not I.")]], ids=["the first", "the second"])
async def test_stop_keeps_the_speakers_text_and_nobody_speaks_after(tavern, thread, finished):
    tavern.model.script += [*(text for _, text in finished), Reply("It was the goat.", after=2, hold=asyncio.Event())]
    await tavern.alice.say(thread, "Bram, Cora: who did it?")
    await tavern.discord.until(lambda: thread.last.text == "It was")

    await tavern.alice.click(thread.last, "Stop")
    await tavern.presses_handled()

    expected = [*finished, ("Cora" if finished else "Bram", "It was")]
    assert await last_lines(tavern, thread, len(expected)) == expected
    assert len(tavern.model.calls) == len(expected)


@pytest.mark.parametrize("tag", ["k: ", "k "])
async def test_a_proxied_whisper_reaches_its_listener_alone(tavern, thread, monkeypatch, tag):
    monkeypatch.setattr(proxies, "ORIGINAL_SECONDS", 600)
    whisper = "(whisper to Bram) Cora has the quince."
    tavern.model.respond = lambda call: "A quince!" if "quince" in call.prompt else "Hm."
    original = await tavern.bob.say(thread, tag + whisper)
    await tavern.settled(thread)  # the proxy is slow, so the original has been answered
    if tag == "k: ":
        assert len(tavern.model.calls) == 1

    await tavern.bob.proxy(thread, "Kestrel", whisper)
    await tavern.bob.delete(original)
    await tavern.settled(thread)

    assert await last_lines(tavern, thread, 3) == [
        ("", "Cora enters the scene."),
        ("Kestrel", whisper),
        ("Bram", "A quince!"),
    ]
    assert thread.text.count("A quince!") == 1
    assert "quince" not in await prompt_of(tavern, thread, "Cora")


async def test_in_called_mode_whoever_is_called_answers(tavern, thread):
    await tavern.alice.slash(thread, "session settings", mode="called")
    await tavern.alice.say(thread, "Nice weather.")
    await tavern.settled(thread)
    assert not tavern.model.calls

    _, bram = await tavern.play(thread, "Is it not, Bram?")
    _, cora = await tavern.play(thread, "*whispers to cora* He is lying.")
    _, answer = await tavern.play(thread, "Say that again.", reply_to=bram)

    assert [reply.name for reply in (bram, cora, answer)] == ["Bram", "Cora", "Bram"]


async def test_each_reply_counts_against_a_members_limit(tavern, thread):
    await tavern.admin.slash(thread, "admin limits", member_replies=1)

    await tavern.play(thread, "Bram, Cora: who did it?")

    assert [speaker for speaker, _ in await last_lines(tavern, thread, 2)] == ["Alice", "Bram"]
    assert "⚠️" in thread.last.text
    assert len(tavern.model.calls) == 1
    await tavern.admin.slash(thread, "admin limits", member_replies=2)
    await tavern.alice.click(thread.last, "Retry")
    await tavern.presses_handled()
    assert [speaker for speaker, _ in await last_lines(tavern, thread, 2)] == ["Bram", "Cora"]


async def test_erasure_takes_a_members_intros_and_whispers_and_undoes_no_exit(tavern, thread):
    await tavern.play(thread, "Good evening.", by=tavern.bob)
    await tavern.mod.slash(thread, "cast add", name="Pannikin", intro="Smells of quince.")
    await tavern.mod.slash(thread, "cast leave", name="Cora")
    await tavern.play(thread, "(whisper to Bram) I hid the quince.", "Hush.", by=tavern.mod)
    await tavern.play(thread, "The key is under the mat.", by=tavern.bob)
    assert "Smells of quince." in tavern.prompt

    await tavern.confirm(tavern.mod, thread, "privacy erase")
    await tavern.presses_handled()

    assert "quince" not in await prompt_of(tavern, thread, "Bram")
    assert holders(tavern, "quince") == []
    await tavern.alice.slash(thread, "cast enter", name="Cora")
    prompt = await prompt_of(tavern, thread, "Cora")
    assert ("Good evening." in prompt, "Hush." in prompt, "under the mat" in prompt) == (True, False, False)


@pytest.mark.parametrize("hidden_by", ["an absence", "a whisper"])
async def test_lore_and_quotes_do_not_cross(tavern, hidden_by):
    lore = {"keys": ["quince"], "content": "The tree hides a grave.", "scan_depth": 10}
    await tavern.alice.slash(tavern.hall, "world import", file=json_file("w.json", {"name": "Vale", "entries": [lore]}))
    thread = await open_with_cast(tavern, world="Vale")
    is_absent = hidden_by == "an absence"
    if is_absent:
        await tavern.alice.slash(thread, "cast leave", name="Cora")
    secret, _ = await tavern.play(thread, f"{'Bram:' if is_absent else '(whisper to Bram)'} Dig under the quince.")
    if is_absent:
        await tavern.alice.slash(thread, "cast enter", name="Cora")

    _, reply = await tavern.play(thread, "Cora, what do you make of that?", reply_to=secret)

    assert (reply.name, "quince" in tavern.prompt, "grave" in tavern.prompt) == ("Cora", False, False)
    await go(tavern, thread, "Bram")
    assert ('(answering "Alice: ' in tavern.prompt, "grave" in tavern.prompt) == (True, True)
