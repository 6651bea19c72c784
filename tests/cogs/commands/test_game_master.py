"""A table with a game master, as it looks in Discord."""

import pytest

from tests.fakes.model import Reply


@pytest.fixture
async def thread(harness, monkeypatch):
    """Alice owns it, and Bob plays too."""
    monkeypatch.setattr("bot.story.transcript.posts.QUIET_SECONDS", 0)
    thread = await harness.open()
    await harness.play(thread, "I come in.")
    await harness.play(thread, "So do I.", by=harness.bob)
    return thread


def round_lines(thread):
    return [message for message in thread.messages if "Waiting for" in message.text]


async def test_a_round_has_one_quiet_line_that_outlasts_a_restart(harness, thread):
    await harness.alice.slash(thread, "session settings", mode="rounds")
    await harness.carol.say(thread, "I knock.")
    await harness.settled(thread)
    [line] = round_lines(thread)
    assert "Alice and Bob" in line.text
    assert not line.pings
    await harness.restart()

    await harness.alice.say(thread, "I listen.")
    await harness.settled(thread)
    assert round_lines(thread) == [line]
    assert "Waiting for Bob." in line.text

    await harness.play(thread, "I open.", by=harness.bob)
    await harness.discord.until(lambda: not round_lines(thread))


async def test_a_players_direction_is_shown_and_the_owners_is_not(harness, thread):
    for command in ("go", "reroll"):
        for member, direction in ((harness.alice, f"Hail, by {command}"), (harness.bob, f"Snow, by {command}")):
            await member.slash(thread, command, direction=direction)
            await harness.settled(thread)
            assert direction in harness.prompt
            assert any(direction in message.text for message in thread.messages) == (member is harness.bob)


async def test_a_game_masters_proxied_post_becomes_a_figure(harness, thread):
    await harness.alice.slash(thread, "session players add", member=harness.carol, role="gm")

    original = await harness.carol.say(thread, "g: Halt, all of you.")
    await harness.carol.proxy(thread, "Grask", "Halt, all of you.")
    await harness.carol.delete(original)
    await harness.discord.until(lambda: "Grask: Halt, all of you." in harness.prompt)
    await harness.settled(thread)

    assert "narration: g: Halt" not in harness.prompt
    assert "may voice too: Grask." in harness.prompt


async def test_the_secret_is_in_no_card_and_no_error(harness, thread):
    await harness.alice.slash(thread, "session secret", text="The heir hides under the quincunx.")
    assert "quincunx" in str((await harness.alice.slash(thread, "session secret")).form)
    harness.model.script.append(Reply(fault="bad_key", error="Refused: The heir hides under the quincunx."))
    await harness.bob.say(thread, "Where is the heir?")
    await harness.discord.until(lambda: "Retry" in thread.last.buttons)

    commands = ("session info", "session settings", "session secret", "memory list")
    seen = [(await member.slash(thread, line)).text for line in commands for member in (harness.bob, harness.mod)]

    assert "quincunx" in harness.prompt
    assert "quincunx" not in str([*seen, *(message.text for message in thread.messages)])


async def test_a_threads_new_name_is_the_title_until_its_author_is_erased(harness, thread):
    await harness.mod.rename(thread, "Our saga")
    await harness.settled(thread)
    assert "Our saga" in (await harness.bob.slash(thread, "session list")).text

    await harness.confirm(harness.mod, thread, "privacy erase")

    await harness.discord.until(lambda: thread.name == "I come in.")


async def test_a_chosen_title_replaces_a_persons_name_for_the_thread_for_good(harness, thread):
    await harness.mod.rename(thread, "Our saga")
    await harness.settled(thread)

    await harness.alice.slash(thread, "session settings", title="The Lost Heir")

    await harness.discord.until(lambda: thread.name == "The Lost Heir")
    await harness.restart()
    await harness.play(thread, "I look around.")
    assert (await harness.session(thread)).title == "The Lost Heir"


async def test_the_card_names_a_player_as_the_story_does(harness, thread):
    original = await harness.bob.say(thread, "v: I step out of the dark.")
    await harness.bob.proxy(thread, "Vesper", "I step out of the dark.")
    await harness.bob.delete(original)
    await harness.alice.slash(thread, "session players add", member=harness.alice, role="gm")
    await harness.settled(thread)

    card = (await harness.bob.slash(thread, "session info")).text

    assert f"{harness.alice.mention} as game master (owner)\n{harness.bob.mention} as Vesper" in card
