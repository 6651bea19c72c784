"""Several players at one table: their names, their bursts, and what is not part of the story."""

import asyncio

import pytest

from bot.story.replies import state
from bot.story.transcript import posts
from tests.fakes.discord import File
from tests.fakes.model import Reply

GREETING = ("Mira", "Well met, Alice.")
NEVER = 600  # seconds


@pytest.fixture
async def company(harness):
    """A thread in which Alice and Bob have both posted."""
    thread = await harness.open()
    await harness.play(thread, "I come in.")
    await harness.play(thread, "So do I.", by=harness.bob)
    return thread


def last_turn(harness):
    return harness.model.calls[-1].messages[-1]["content"]


async def stored(harness, thread, text):
    """Wait until a post is in the story, but not for its reply."""

    async def is_stored():
        preview = await harness.bot.engine.sessions.preview(await harness.session(thread))
        return text in [message.text for message in preview.messages]

    await harness.discord.until(is_stored)
    await harness.bot.intake.catch_up(harness.bot.get_channel(thread.id))


async def test_each_line_has_its_speakers_name_which_stays_put(harness):
    alice, bob, carol = harness.alice, harness.bob, harness.carol
    await carol.slash(harness.hall, "persona set", name="Wren")
    thread = await harness.open()
    await bob.slash(thread, "persona set", name="Thorn", description="A one-eyed ferryman.")
    assert "already plays" in (await bob.slash(thread, "persona set", name="alice")).text
    await harness.play(thread, "One.")
    alice.name = "Alicia"
    await harness.play(thread, "Two.")
    await harness.play(thread, "Three.", by=bob)
    await harness.play(thread, "Four.", by=carol)
    await harness.play(thread, "Five.", by=harness.server.member("Alice"))
    for line in ("Alice: One.", "Alice: Two.", "Thorn: Three.", "Wren: Four.", "Alice 2: Five.", "one-eyed ferryman"):
        assert line in harness.prompt
    assert "Alicia" not in harness.prompt


async def test_the_user_macro_names_one_player_or_many(harness, company):
    await harness.alice.slash(company, "session settings", note="Serve {{user}} first.")
    await harness.play(company, "Ale!")
    assert "Serve Alice and Bob first." in harness.prompt
    assert (await harness.transcript(company))[0] == GREETING


async def test_a_burst_waits_for_quiet_and_gets_one_reply(harness, company, monkeypatch):
    calls = len(harness.model.calls)
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    await harness.alice.say(company, "I draw.")
    await harness.bob.say(company, "I duck.")
    await stored(harness, company, "I duck.")
    monkeypatch.setattr(posts, "QUIET_SECONDS", 0.01)
    await harness.play(company, "I run.", by=harness.carol)
    assert len(harness.model.calls) == calls + 1
    assert "Alice: I draw.\n\nBob: I duck.\n\nCarol: I run." in last_turn(harness)


async def test_a_player_who_is_typing_is_waited_for_and_an_onlooker_is_not(harness, company, monkeypatch):
    calls = len(harness.model.calls)
    monkeypatch.setattr(state, "TYPING_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", NEVER)
    await harness.carol.type(company)
    await harness.bob.type(company)
    await harness.alice.say(company, "I draw.")
    await harness.discord.quiet()
    assert len(harness.model.calls) == calls
    await harness.play(company, "// never mind", by=harness.bob)
    assert len(harness.model.calls) == calls + 1


async def test_patience_runs_out(harness, company, monkeypatch):
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", 0.05)
    await harness.bob.type(company)
    await harness.play(company, "I draw.")
    assert "I draw." in last_turn(harness)


async def test_a_lone_player_never_waits_on_a_timer(harness, company, monkeypatch):
    for turn in range(5):  # until Bob is no longer among the last ten messages
        await harness.play(company, f"I talk on, {turn}.")
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", NEVER)
    await harness.bob.type(company)
    await harness.alice.type(company)
    assert (await harness.play(company, "Alone at last.", "Quite."))[1].text == "Quite."


async def test_a_post_restarts_a_reply_that_is_not_visible_and_keeps_its_direction(harness, company, monkeypatch):
    model = harness.model
    model.script.append(Reply("Too soon.", hold=asyncio.Event()))
    await harness.alice.slash(company, "go", direction="A storm breaks.")
    first = await model.call(2)
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    await harness.bob.say(company, "Wait!")
    await first.closed.wait()
    await harness.discord.quiet()
    monkeypatch.setattr(posts, "QUIET_SECONDS", 0)
    await harness.play(company, "Me too!", "For both.")
    assert all(text in last_turn(harness) for text in ("Bob: Wait!", "Alice: Me too!", "A storm breaks."))
    assert (await harness.transcript(company))[-3:] == [("Bob", "Wait!"), ("Alice", "Me too!"), ("Mira", "For both.")]
    assert "Too soon" not in company.text


async def test_late_posts_are_answered_together_by_the_next_reply(harness):
    thread, model, go_on = await harness.open(), harness.model, asyncio.Event()
    model.script += [Reply("She pours the ale.", after=2, hold=go_on), "She nods to both."]
    await harness.alice.say(thread, "Ale.")
    await harness.discord.until(lambda: "Stop" in thread.last.buttons)
    await harness.bob.say(thread, "Wine.")
    late = await harness.carol.say(thread, "Water.")
    await stored(harness, thread, "Water.")
    assert "being written" in (await harness.alice.slash(thread, "go")).text
    assert len(model.calls) == 1
    go_on.set()
    await harness.reply(thread, after=late)
    story = ["Ale.", "She pours the ale.", "Wine.", "Water.", "She nods to both."]
    assert [text for _, text in await harness.transcript(thread)][1:] == story
    assert len(model.calls) == 2
    await harness.discord.until(lambda: [message for message in thread.messages if message.buttons] == [thread.last])


async def test_what_is_not_play_is_neither_answered_nor_stored(harness):
    thread, alice = await harness.open(), harness.alice
    for talk in ("// brb", "(( tea ))", "OOC: hello", "  ooc: hello", "pk;edit oops", "tul!list"):
        await alice.say(thread, talk)
    await harness.server.member("Dyno", bot=True).say(thread, "Level up!")
    await alice.proxy(thread, "GitHub", "A commit was pushed.", via=None)
    await harness.mod.rename(thread, "Renamed")
    await alice.add(thread, harness.bob)
    await alice.say(harness.hall, "Not in the thread.")
    await alice.say(await alice.open_thread(harness.hall), "Not a session.")
    assert await harness.transcript(thread) == [GREETING]
    assert not harness.model.calls


async def test_mentions_read_as_the_names_that_the_story_knows(harness):
    thread, bob = await harness.open(), harness.bob
    await bob.slash(thread, "persona set", name="Thorn")
    mentions = f"{harness.discord.bot.mention} {bob.mention} {harness.carol.mention} {harness.hall.mention}"
    await harness.play(thread, f"{mentions} <:grin:123> <a:spin:45> </go:67> <t:0:R> <@9> <#9> <@&9> <@&{bob.id}>")
    role = harness.bot.get_guild(harness.server.id).get_role(bob.id)
    readable = "@Mira @Thorn @Carol #hall :grin: :spin: /go 1970-01-01 00:00 UTC @someone #a-channel @a-role"
    assert f"Alice: {readable} @{role.name}" in harness.prompt


async def test_a_reply_to_an_older_message_says_what_it_answers(harness):
    thread = await harness.open()
    _, old = await harness.play(thread, "Any rooms?", "The attic is haunted.")
    _, latest = await harness.play(thread, "Any food?", "Eel pie.")
    await harness.play(thread, "Yes, please.", reply_to=latest)
    assert "Alice: Yes, please." in last_turn(harness)
    await harness.play(thread, "By whom?", reply_to=old)
    assert "The attic is haunted." in last_turn(harness)


async def test_a_long_paste_is_the_post_and_other_files_are_named(harness):
    thread = await harness.open()
    await harness.play(thread, "", files=[File("message.txt", "\ufeffDéjà vu.\r\nAgain.".encode())])
    await harness.play(thread, "", files=[File("map.png", b"\x89PNG")])
    await harness.play(thread, "Read this.", files=[File("message.txt", b"x" * 200_001)])
    assert [text for speaker, text in await harness.transcript(thread) if speaker == "Alice"] == [
        "Déjà vu.\nAgain.",
        "[attached: map.png]",
        "Read this.\n[attached: message.txt, which is too long to read]",
    ]


async def test_called_mode_stores_every_post_and_answers_only_a_call(harness):
    thread, alice = await harness.open(), harness.alice
    await alice.slash(thread, "session settings", mode="called")
    aside = await alice.say(thread, "I admire the miracle.")
    await harness.bob.say(thread, "So do I.", reply_to=aside)
    assert len(await harness.transcript(thread)) == 3
    assert not harness.model.calls
    await harness.play(thread, "What now, mira?")
    _, reply = await harness.play(thread, f"{harness.discord.bot.mention} well?")
    _, reply = await harness.play(thread, "Really?", reply_to=reply)
    await alice.slash(thread, "go")
    await harness.reply(thread, after=reply)
    assert len(harness.model.calls) == 4
    assert "Bob: So do I." in harness.prompt


async def test_the_owner_decides_who_plays(harness):
    thread, alice, bob, carol = await harness.open(), harness.alice, harness.bob, harness.carol
    assert "owner" in (await bob.slash(thread, "session settings", open=False)).text
    await alice.slash(thread, "session settings", open=False)
    await bob.say(thread, "Let me in.")
    assert "players" in (await bob.slash(thread, "go")).text
    assert "players" in (await bob.slash(thread, "roll", dice="d6")).text
    await alice.slash(thread, "session players add", member=bob)
    await harness.play(thread, "I am in.", by=bob)

    await alice.slash(thread, "session settings", open=True)
    await alice.slash(thread, "session players remove", member=bob)
    await bob.say(thread, "I am back.")
    await alice.slash(thread, "session players owner", member=carol)
    assert "owner" in (await alice.slash(thread, "session players add", member=bob)).text
    assert "cannot be removed" in (await carol.slash(thread, "session players remove", member=carol)).text
    assert [text for speaker, text in await harness.transcript(thread) if speaker == "Bob"] == ["I am in."]


async def test_settings_reach_the_model_and_a_direction_only_its_own_reply(harness):
    thread, alice = await harness.open(), harness.alice
    await alice.slash(thread, "session settings", length="short", temperature=0.25, note="It is raining.")
    told = await alice.slash(thread, "go", direction="A stranger knocks.")
    await harness.reply(thread, after=thread.messages[1])
    assert told.ephemeral
    assert harness.model.calls[-1].body["temperature"] == 0.25
    assert "It is raining." in last_turn(harness)
    assert "A stranger knocks." in last_turn(harness)
    await harness.play(thread, "Who is it?")
    assert "A stranger knocks." not in harness.prompt + thread.text


async def test_a_roll_is_part_of_the_story_for_as_long_as_its_message_stands(harness):
    thread, alice = await harness.open(), harness.alice
    assert (await alice.slash(thread, "roll", dice="a lot")).ephemeral
    rolled = await alice.slash(thread, "roll", dice="2d1+1")
    assert not rolled.ephemeral
    assert "= 3" in rolled.text
    await harness.play(thread, "Do I hit?")
    assert "Alice rolls 2d1+1: [1, 1] + 1 = 3" in harness.prompt
    await harness.mod.delete(rolled.last)
    await harness.play(thread, "And now?")
    assert "2d1" not in harness.prompt
