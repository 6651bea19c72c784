"""A table with a game master, as it looks in Discord."""

import pytest

from tests.fakes.model import Reply


@pytest.fixture
async def thread(tavern, monkeypatch):
    """Alice owns it, and Bob plays too."""
    monkeypatch.setattr("bot.story.transcript.posts.QUIET_SECONDS", 0)
    thread = await tavern.open()
    await tavern.play(thread, "I come in.")
    await tavern.play(thread, "So do I.", by=tavern.bob)
    return thread


def round_lines(thread):
    return [message for message in thread.messages if "Waiting for" in message.text]


async def test_a_round_has_one_quiet_line_that_outlasts_a_restart(tavern, thread):
    await tavern.alice.slash(thread, "session settings", mode="rounds")
    await tavern.carol.say(thread, "I knock.")
    await tavern.settled(thread)
    [line] = round_lines(thread)
    assert "Alice and Bob" in line.text
    assert not line.pings
    await tavern.restart()

    await tavern.alice.say(thread, "I listen.")
    await tavern.settled(thread)
    assert round_lines(thread) == [line]
    assert "Waiting for Bob." in line.text

    await tavern.play(thread, "I open.", by=tavern.bob)
    await tavern.discord.until(lambda: not round_lines(thread))


async def test_a_players_direction_is_shown_and_the_owners_is_not(tavern, thread):
    for command in ("go", "reroll"):
        for member, direction in ((tavern.alice, f"Hail, by {command}"), (tavern.bob, f"Snow, by {command}")):
            await member.slash(thread, command, direction=direction)
            await tavern.settled(thread)
            assert direction in tavern.prompt
            assert any(direction in message.text for message in thread.messages) == (member is tavern.bob)


async def test_a_game_masters_proxied_post_becomes_a_figure(tavern, thread):
    await tavern.alice.slash(thread, "session players add", member=tavern.carol, role="gm")

    original = await tavern.carol.say(thread, "g: Halt, all of you.")
    await tavern.carol.proxy(thread, "Grask", "Halt, all of you.")
    await tavern.carol.delete(original)
    await tavern.discord.until(lambda: "Grask: Halt, all of you." in tavern.prompt)
    await tavern.settled(thread)

    assert "narration: g: Halt" not in tavern.prompt
    assert "may voice too: Grask." in tavern.prompt


async def test_the_secret_is_in_no_card_and_no_error(tavern, thread):
    await tavern.alice.slash(thread, "session secret", text="The heir hides under the quincunx.")
    assert "quincunx" in str((await tavern.alice.slash(thread, "session secret")).form)
    tavern.model.script.append(Reply(fault="bad_key", error="Refused: The heir hides under the quincunx."))
    await tavern.bob.say(thread, "Where is the heir?")
    await tavern.discord.until(lambda: "Retry" in thread.last.buttons)

    commands = ("session info", "session settings", "session secret", "memory list")
    seen = [(await member.slash(thread, line)).text for line in commands for member in (tavern.bob, tavern.mod)]

    assert "quincunx" in tavern.prompt
    assert "quincunx" not in str([*seen, *(message.text for message in thread.messages)])


async def test_a_threads_new_name_is_the_title_until_its_author_is_erased(tavern, thread):
    await tavern.mod.rename(thread, "Our saga")
    await tavern.settled(thread)
    assert "Our saga" in (await tavern.bob.slash(thread, "session list")).text

    await tavern.confirm(tavern.mod, thread, "privacy erase")

    await tavern.discord.until(lambda: thread.name == "I come in.")


async def test_a_chosen_title_replaces_a_persons_name_for_the_thread_for_good(tavern, thread):
    await tavern.mod.rename(thread, "Our saga")
    await tavern.settled(thread)

    await tavern.alice.slash(thread, "session settings", title="The Lost Heir")

    await tavern.discord.until(lambda: thread.name == "The Lost Heir")
    await tavern.restart()
    await tavern.play(thread, "I look around.")
    assert (await tavern.session(thread)).title == "The Lost Heir"


async def test_the_card_names_a_player_as_the_story_does(tavern, thread):
    original = await tavern.bob.say(thread, "v: I step out of the dark.")
    await tavern.bob.proxy(thread, "Vesper", "I step out of the dark.")
    await tavern.bob.delete(original)
    await tavern.alice.slash(thread, "session players add", member=tavern.alice, role="gm")
    await tavern.settled(thread)

    card = (await tavern.bob.slash(thread, "session info")).text

    assert f"{tavern.alice.mention} as game master (owner)\n{tavern.bob.mention} as Vesper" in card
