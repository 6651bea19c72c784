"""Who gets into a private session's thread."""

import pytest


async def assert_mention_is_harmless(harness, thread, *, by):
    await by.say(thread, f"// {harness.carol.mention} would love this")
    assert harness.carol not in thread.members


async def test_only_the_command_lets_someone_in(harness):
    thread = await harness.open(private=True)
    await assert_mention_is_harmless(harness, thread, by=harness.alice)
    await harness.alice.slash(thread, "session players add", member=harness.carol)
    assert harness.carol in thread.members


async def test_a_members_own_thread_is_closed_to_invitations(harness):
    thread = await harness.alice.open_thread(harness.hall, private=True)
    await harness.alice.add(thread, harness.bob)
    await harness.alice.slash(thread, "session new", character="Mira", here=True)
    await assert_mention_is_harmless(harness, thread, by=harness.bob)


async def test_no_session_begins_in_a_private_thread_that_cannot_be_closed(harness):
    await harness.server.deny(harness.hall, "manage_threads")
    thread = await harness.alice.open_thread(harness.hall, private=True)
    await harness.alice.say(thread, harness.discord.bot.mention)
    harness.discord.change_thread(thread)
    assert "Switch off inviting" in (await harness.alice.slash(thread, "session new", character="Mira", here=True)).text
    harness.discord.change_thread(thread, invitable=False)
    assert "Confirm" in (await harness.alice.slash(thread, "session new", character="Mira", here=True)).buttons


@pytest.mark.parametrize("archived", [False, True])
async def test_a_thread_from_an_earlier_release_is_closed_at_the_start(harness, archived):
    thread = await harness.open(private=True)
    unrelated = await harness.bob.open_thread(harness.hall, private=True)
    await harness.stop()
    harness.discord.change_thread(thread, invitable=True, archived=archived)
    await harness.start()
    await harness.discord.until(lambda: not thread.invitable and thread.archived == archived)
    assert unrelated.invitable
    await assert_mention_is_harmless(harness, thread, by=harness.alice)


async def test_a_thread_that_is_opened_to_invitations_is_closed_again(harness):
    thread = await harness.open(private=True)
    harness.discord.modify_thread(harness.mod, thread, invitable=True)
    await harness.discord.until(lambda: not thread.invitable)


async def test_a_player_who_left_is_added_again_but_not_one_who_was_removed(harness):
    thread = await harness.open(private=True)
    session = await harness.session(thread)
    for member in (harness.bob, harness.carol):
        await harness.alice.slash(thread, "session players add", member=member)
    await harness.stop()
    await harness.bob.remove(thread, harness.bob)
    await harness.mod.remove(thread, harness.carol)
    await harness.start()
    for member in (harness.bob, harness.carol):
        await member.slash(harness.hall, "session continue", id=session.id)
    assert harness.bob in thread.members
    assert harness.carol not in thread.members
