"""A bot or a member that lacks one of Discord's permissions, and a server that the operator has not listed."""

import pytest

from cogs.application import PERMISSIONS
from tests.cogs.harness import MIRA
from tests.fakes.discord import File
from tests.library.formats.files import png_card

NEEDED_FOR_A_THREAD = {
    "read_messages": "View Channel",
    "send_messages_in_threads": "Send Messages in Threads",
    "create_public_threads": "Create Public Threads",
}


@pytest.mark.parametrize("permission", [name for name, is_asked_for in PERMISSIONS if is_asked_for])
async def test_the_bot_does_without_a_permission_or_names_it(harness, permission):
    alice, hall = harness.alice, harness.hall
    await alice.slash(hall, "character import", file=File("ada.png", png_card(MIRA | {"name": "Ada"})))
    await harness.server.deny(hall, permission)
    private = await alice.slash(hall, "session new", character="Ada", private=True)
    assert ("Create Private Threads" in private.text) == (permission in ("create_private_threads", "read_messages"))
    opened = await alice.slash(hall, "session new", character="Ada")
    if permission in NEEDED_FOR_A_THREAD:
        assert NEEDED_FOR_A_THREAD[permission] in opened.text
        return

    thread = hall.threads[-1]
    assert (await harness.session(thread)).id in thread.messages[0].text
    assert bool(thread.messages[0].embeds) == (permission != "embed_links")
    assert bool(thread.messages[0].files) == (permission != "attach_files")
    await harness.play(thread, "Hello.")
    await harness.at_rest(thread)
    for line in ("session fork", "fresh", "clear"):
        assert "ession `" in (await alice.slash(thread, line)).text
    await harness.discord.until(lambda: thread.archived)
    assert "Deleted" in (await harness.confirm(alice, hall.threads[-1], "session delete")).text
    assert hall.threads[-1].locked == (permission != "manage_threads")


async def test_a_bot_that_has_lost_its_voice_changes_nothing_unseen(harness):
    alice, thread = harness.alice, await harness.open()
    session, own = await harness.session(thread), await alice.open_thread(harness.hall)
    await harness.server.deny(harness.hall, "send_messages_in_threads")
    for place, line, options in [
        (thread, "fresh", {}),
        (thread, "clear", {}),
        (thread, "session fork", {}),
        (thread, "session continue", {"id": session.id}),
        (own, "session new", {"character": "Mira", "here": True}),
    ]:
        assert "Send Messages in Threads" in (await alice.slash(place, line, **options)).text
    assert list((await alice.autocomplete(thread, "session delete", id="")).values()) == [session.id]
    assert "Pannikin" in (await alice.slash(thread, "character select", name="Pannikin")).text
    assert "a player now" in (await alice.slash(thread, "session players add", member=harness.bob)).text


async def test_without_manage_threads_the_bot_goes_round_what_it_cannot_enter(harness):
    alice, hall, thread = harness.alice, harness.hall, await harness.open()
    await harness.server.deny(hall, "manage_threads")
    hidden = await alice.open_thread(hall, private=True)
    assert "Mention me" in (await alice.slash(hidden, "session new", character="Mira", here=True)).text
    await harness.mod.lock(thread)
    await harness.mod.slash(hall, "session continue", id=(await harness.session(thread)).id)
    assert thread.locked
    assert hall.threads[-1].last.text == "Well met, Alice."


async def test_no_thread_is_opened_for_a_member_who_could_not_open_it(harness):
    alice, hall = harness.alice, harness.hall
    for private, permission in [(False, "create_public_threads"), (True, "create_private_threads")]:
        thread = await harness.open(private=private)
        old, [archive] = await harness.session(thread), (await alice.slash(thread, "session export")).files
        await alice.slash(thread, "fresh")
        await harness.server.deny(hall, permission, to=alice)
        for line, options in [
            ("session new", {"character": "Mira"}),
            ("session continue", {"id": old.id}),
            ("session import", {"file": archive}),
            ("session fork", {}),
            ("clear", {}),
        ]:
            assert permission.replace("_", " ").title() in (await alice.slash(thread, line, **options)).text
    assert len(hall.threads) == 2


async def test_commands_are_no_way_round_a_mute(harness):
    alice, thread = harness.alice, await harness.open()
    await harness.server.deny(harness.hall, "send_messages_in_threads", to=alice)
    id = (await harness.session(thread)).id
    for line, options in [("go", {}), ("roll", {"dice": "d6"}), ("fresh", {}), ("session continue", {"id": id})]:
        assert "You cannot post" in (await alice.slash(thread, line, **options)).text
    assert len(thread.messages) == 2


@pytest.mark.parametrize(("code", "advice"), [(160006, "Close some"), (200001, "AutoMod"), (12345, "error 12345")])
async def test_a_thread_that_discord_refuses_leaves_no_session(harness, code, advice):
    harness.expects_errors = code == 12345
    harness.discord.fail("create_thread", 400, code=code)
    assert advice in (await harness.alice.slash(harness.hall, "session new", character="Mira")).text
    assert "no sessions" in (await harness.alice.slash(harness.hall, "session list")).text
