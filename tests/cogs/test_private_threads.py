"""Who gets into a private session's thread."""

import pytest


async def assert_mention_is_harmless(tavern, thread, *, by):
    await by.say(thread, f"// {tavern.carol.mention} would love this")
    assert tavern.carol not in thread.members


async def test_only_the_command_lets_someone_in(tavern):
    thread = await tavern.open(private=True)
    await assert_mention_is_harmless(tavern, thread, by=tavern.alice)
    await tavern.alice.slash(thread, "session players add", member=tavern.carol)
    assert tavern.carol in thread.members


async def test_a_members_own_thread_is_closed_to_invitations(tavern):
    thread = await tavern.alice.open_thread(tavern.hall, private=True)
    await tavern.alice.add(thread, tavern.bob)
    await tavern.alice.slash(thread, "session new", character="Mira", here=True)
    await assert_mention_is_harmless(tavern, thread, by=tavern.bob)


async def test_no_session_begins_in_a_private_thread_that_cannot_be_closed(tavern):
    await tavern.server.deny(tavern.hall, "manage_threads")
    thread = await tavern.alice.open_thread(tavern.hall, private=True)
    await tavern.alice.say(thread, tavern.discord.bot.mention)
    tavern.discord.change_thread(thread)
    assert "Switch off inviting" in (await tavern.alice.slash(thread, "session new", character="Mira", here=True)).text
    tavern.discord.change_thread(thread, invitable=False)
    assert "Confirm" in (await tavern.alice.slash(thread, "session new", character="Mira", here=True)).buttons


@pytest.mark.parametrize("archived", [False, True])
async def test_a_thread_from_an_earlier_release_is_closed_at_the_start(tavern, archived):
    thread = await tavern.open(private=True)
    unrelated = await tavern.bob.open_thread(tavern.hall, private=True)
    await tavern.stop()
    tavern.discord.change_thread(thread, invitable=True, archived=archived)
    await tavern.start()
    await tavern.discord.until(lambda: not thread.invitable and thread.archived == archived)
    assert unrelated.invitable
    await assert_mention_is_harmless(tavern, thread, by=tavern.alice)


async def test_a_thread_that_is_opened_to_invitations_is_closed_again(tavern):
    thread = await tavern.open(private=True)
    tavern.discord.modify_thread(tavern.mod, thread, invitable=True)
    await tavern.discord.until(lambda: not thread.invitable)


async def test_a_player_who_left_is_added_again_but_not_one_who_was_removed(tavern):
    thread = await tavern.open(private=True)
    session = await tavern.session(thread)
    for member in (tavern.bob, tavern.carol):
        await tavern.alice.slash(thread, "session players add", member=member)
    await tavern.stop()
    await tavern.bob.remove(thread, tavern.bob)
    await tavern.mod.remove(thread, tavern.carol)
    await tavern.start()
    for member in (tavern.bob, tavern.carol):
        await member.slash(tavern.hall, "session continue", id=session.id)
    assert tavern.bob in thread.members
    assert tavern.carol not in thread.members
