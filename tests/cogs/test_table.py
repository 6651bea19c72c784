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
async def company(tavern):
    """A thread in which Alice and Bob have both posted."""
    thread = await tavern.open()
    await tavern.play(thread, "I come in.")
    await tavern.play(thread, "So do I.", by=tavern.bob)
    return thread


def last_turn(tavern):
    return tavern.model.calls[-1].messages[-1]["content"]


async def stored(tavern, thread, text):
    """Wait until a post is in the story, but not for its reply."""

    async def is_stored():
        preview = await tavern.bot.engine.sessions.preview(await tavern.session(thread))
        return text in [message.text for message in preview.messages]

    await tavern.discord.until(is_stored)
    await tavern.bot.intake.catch_up(tavern.bot.get_channel(thread.id))


async def test_each_line_has_its_speakers_name_which_stays_put(tavern):
    alice, bob, carol = tavern.alice, tavern.bob, tavern.carol
    await carol.slash(tavern.hall, "persona set", name="Wren")
    thread = await tavern.open()
    await bob.slash(thread, "persona set", name="Thorn", description="A one-eyed ferryman.")
    assert "already plays" in (await bob.slash(thread, "persona set", name="alice")).text
    await tavern.play(thread, "One.")
    alice.name = "Alicia"
    await tavern.play(thread, "Two.")
    await tavern.play(thread, "Three.", by=bob)
    await tavern.play(thread, "Four.", by=carol)
    await tavern.play(thread, "Five.", by=tavern.server.member("Alice"))
    for line in ("Alice: One.", "Alice: Two.", "Thorn: Three.", "Wren: Four.", "Alice 2: Five.", "one-eyed ferryman"):
        assert line in tavern.prompt
    assert "Alicia" not in tavern.prompt


async def test_the_user_macro_names_one_player_or_many(tavern, company):
    await tavern.alice.slash(company, "session settings", note="Serve {{user}} first.")
    await tavern.play(company, "Ale!")
    assert "Serve Alice and Bob first." in tavern.prompt
    assert (await tavern.transcript(company))[0] == GREETING


async def test_a_burst_waits_for_quiet_and_gets_one_reply(tavern, company, monkeypatch):
    calls = len(tavern.model.calls)
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    await tavern.alice.say(company, "I draw.")
    await tavern.bob.say(company, "I duck.")
    await stored(tavern, company, "I duck.")
    monkeypatch.setattr(posts, "QUIET_SECONDS", 0.01)
    await tavern.play(company, "I run.", by=tavern.carol)
    assert len(tavern.model.calls) == calls + 1
    assert "Alice: I draw.\n\nBob: I duck.\n\nCarol: I run." in last_turn(tavern)


async def test_a_player_who_is_typing_is_waited_for_and_an_onlooker_is_not(tavern, company, monkeypatch):
    calls = len(tavern.model.calls)
    monkeypatch.setattr(state, "TYPING_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", NEVER)
    await tavern.carol.type(company)
    await tavern.bob.type(company)
    await tavern.alice.say(company, "I draw.")
    await tavern.discord.quiet()
    assert len(tavern.model.calls) == calls
    await tavern.play(company, "// never mind", by=tavern.bob)
    assert len(tavern.model.calls) == calls + 1


async def test_patience_runs_out(tavern, company, monkeypatch):
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", 0.05)
    await tavern.bob.type(company)
    await tavern.play(company, "I draw.")
    assert "I draw." in last_turn(tavern)


async def test_a_lone_player_never_waits_on_a_timer(tavern, company, monkeypatch):
    for turn in range(5):  # until Bob is no longer among the last ten messages
        await tavern.play(company, f"I talk on, {turn}.")
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    monkeypatch.setattr(state, "QUIET_TIMEOUT_SECONDS", NEVER)
    await tavern.bob.type(company)
    await tavern.alice.type(company)
    assert (await tavern.play(company, "Alone at last.", "Quite."))[1].text == "Quite."


async def test_a_post_restarts_a_reply_that_is_not_visible_and_keeps_its_direction(tavern, company, monkeypatch):
    model = tavern.model
    model.script.append(Reply("Too soon.", hold=asyncio.Event()))
    await tavern.alice.slash(company, "go", direction="A storm breaks.")
    first = await model.call(2)
    monkeypatch.setattr(posts, "QUIET_SECONDS", NEVER)
    await tavern.bob.say(company, "Wait!")
    await first.closed.wait()
    await tavern.discord.quiet()
    monkeypatch.setattr(posts, "QUIET_SECONDS", 0)
    await tavern.play(company, "Me too!", "For both.")
    assert all(text in last_turn(tavern) for text in ("Bob: Wait!", "Alice: Me too!", "A storm breaks."))
    assert (await tavern.transcript(company))[-3:] == [("Bob", "Wait!"), ("Alice", "Me too!"), ("Mira", "For both.")]
    assert "Too soon" not in company.text


async def test_late_posts_are_answered_together_by_the_next_reply(tavern):
    thread, model, go_on = await tavern.open(), tavern.model, asyncio.Event()
    model.script += [Reply("She pours the ale.", after=2, hold=go_on), "She nods to both."]
    await tavern.alice.say(thread, "Ale.")
    await tavern.discord.until(lambda: "Stop" in thread.last.buttons)
    await tavern.bob.say(thread, "Wine.")
    late = await tavern.carol.say(thread, "Water.")
    await stored(tavern, thread, "Water.")
    assert "being written" in (await tavern.alice.slash(thread, "go")).text
    assert len(model.calls) == 1
    go_on.set()
    await tavern.reply(thread, after=late)
    story = ["Ale.", "She pours the ale.", "Wine.", "Water.", "She nods to both."]
    assert [text for _, text in await tavern.transcript(thread)][1:] == story
    assert len(model.calls) == 2
    await tavern.discord.until(lambda: [message for message in thread.messages if message.buttons] == [thread.last])


async def test_what_is_not_play_is_neither_answered_nor_stored(tavern):
    thread, alice = await tavern.open(), tavern.alice
    for talk in ("// brb", "(( tea ))", "OOC: hello", "  ooc: hello", "pk;edit oops", "tul!list"):
        await alice.say(thread, talk)
    await tavern.server.member("Dyno", bot=True).say(thread, "Level up!")
    await alice.proxy(thread, "GitHub", "A commit was pushed.", via=None)
    await tavern.mod.rename(thread, "Renamed")
    await alice.add(thread, tavern.bob)
    await alice.say(tavern.hall, "Not in the thread.")
    await alice.say(await alice.open_thread(tavern.hall), "Not a session.")
    assert await tavern.transcript(thread) == [GREETING]
    assert not tavern.model.calls


async def test_mentions_read_as_the_names_that_the_story_knows(tavern):
    thread, bob = await tavern.open(), tavern.bob
    await bob.slash(thread, "persona set", name="Thorn")
    mentions = f"{tavern.discord.bot.mention} {bob.mention} {tavern.carol.mention} {tavern.hall.mention}"
    await tavern.play(thread, f"{mentions} <:grin:123> <a:spin:45> </go:67> <t:0:R> <@9> <#9> <@&9> <@&{bob.id}>")
    role = tavern.bot.get_guild(tavern.server.id).get_role(bob.id)
    readable = "@Mira @Thorn @Carol #hall :grin: :spin: /go 1970-01-01 00:00 UTC @someone #a-channel @a-role"
    assert f"Alice: {readable} @{role.name}" in tavern.prompt


async def test_a_reply_to_an_older_message_says_what_it_answers(tavern):
    thread = await tavern.open()
    _, old = await tavern.play(thread, "Any rooms?", "The attic is haunted.")
    _, latest = await tavern.play(thread, "Any food?", "Eel pie.")
    await tavern.play(thread, "Yes, please.", reply_to=latest)
    assert "Alice: Yes, please." in last_turn(tavern)
    await tavern.play(thread, "By whom?", reply_to=old)
    assert "The attic is haunted." in last_turn(tavern)


async def test_a_long_paste_is_the_post_and_other_files_are_named(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "", files=[File("message.txt", "\ufeffDéjà vu.\r\nAgain.".encode())])
    await tavern.play(thread, "", files=[File("map.png", b"\x89PNG")])
    await tavern.play(thread, "Read this.", files=[File("message.txt", b"x" * 200_001)])
    assert [text for speaker, text in await tavern.transcript(thread) if speaker == "Alice"] == [
        "Déjà vu.\nAgain.",
        "[attached: map.png]",
        "Read this.\n[attached: message.txt, which is too long to read]",
    ]


async def test_called_mode_stores_every_post_and_answers_only_a_call(tavern):
    thread, alice = await tavern.open(), tavern.alice
    await alice.slash(thread, "session settings", mode="called")
    aside = await alice.say(thread, "I admire the miracle.")
    await tavern.bob.say(thread, "So do I.", reply_to=aside)
    assert len(await tavern.transcript(thread)) == 3
    assert not tavern.model.calls
    await tavern.play(thread, "What now, mira?")
    _, reply = await tavern.play(thread, f"{tavern.discord.bot.mention} well?")
    _, reply = await tavern.play(thread, "Really?", reply_to=reply)
    await alice.slash(thread, "go")
    await tavern.reply(thread, after=reply)
    assert len(tavern.model.calls) == 4
    assert "Bob: So do I." in tavern.prompt


async def test_the_owner_decides_who_plays(tavern):
    thread, alice, bob, carol = await tavern.open(), tavern.alice, tavern.bob, tavern.carol
    assert "owner" in (await bob.slash(thread, "session settings", open=False)).text
    await alice.slash(thread, "session settings", open=False)
    await bob.say(thread, "Let me in.")
    assert "players" in (await bob.slash(thread, "go")).text
    assert "players" in (await bob.slash(thread, "roll", dice="d6")).text
    await alice.slash(thread, "session players add", member=bob)
    await tavern.play(thread, "I am in.", by=bob)

    await alice.slash(thread, "session settings", open=True)
    await alice.slash(thread, "session players remove", member=bob)
    await bob.say(thread, "I am back.")
    await alice.slash(thread, "session players owner", member=carol)
    assert "owner" in (await alice.slash(thread, "session players add", member=bob)).text
    assert "cannot be removed" in (await carol.slash(thread, "session players remove", member=carol)).text
    assert [text for speaker, text in await tavern.transcript(thread) if speaker == "Bob"] == ["I am in."]


async def test_settings_reach_the_model_and_a_direction_only_its_own_reply(tavern):
    thread, alice = await tavern.open(), tavern.alice
    await alice.slash(thread, "session settings", length="short", temperature=0.25, note="It is raining.")
    told = await alice.slash(thread, "go", direction="A stranger knocks.")
    await tavern.reply(thread, after=thread.messages[1])
    assert told.ephemeral
    assert tavern.model.calls[-1].body["temperature"] == 0.25
    assert "It is raining." in last_turn(tavern)
    assert "A stranger knocks." in last_turn(tavern)
    await tavern.play(thread, "Who is it?")
    assert "A stranger knocks." not in tavern.prompt + thread.text


async def test_a_roll_is_part_of_the_story_for_as_long_as_its_message_stands(tavern):
    thread, alice = await tavern.open(), tavern.alice
    assert (await alice.slash(thread, "roll", dice="a lot")).ephemeral
    rolled = await alice.slash(thread, "roll", dice="2d1+1")
    assert not rolled.ephemeral
    assert "= 3" in rolled.text
    await tavern.play(thread, "Do I hit?")
    assert "Alice rolls 2d1+1: [1, 1] + 1 = 3" in tavern.prompt
    await tavern.mod.delete(rolled.last)
    await tavern.play(thread, "And now?")
    assert "2d1" not in tavern.prompt
