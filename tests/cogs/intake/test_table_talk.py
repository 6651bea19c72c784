"""Table talk keeps its place in the story, and nothing else."""

from contextlib import asynccontextmanager

import pytest

from tests.cogs.intake.test_catch_up import texts


@pytest.fixture(params=["live", "while down"])
def meanwhile(request, tavern):
    @asynccontextmanager
    async def happening():
        if request.param == "while down":
            await tavern.stop()
        yield
        if request.param == "while down":
            await tavern.start()

    return happening


async def test_talk_that_is_edited_into_a_post_and_back_stands_at_its_place(tavern, meanwhile):
    thread, alice = await tavern.open(), tavern.alice
    talk = await alice.say(thread, "// I draw zq7")
    post, _ = await tavern.play(thread, "I wait.", "She nods.")
    stored = [path.read_bytes() for path in tavern.settings.state_dir.rglob("*.db*")]
    assert any(b"I wait." in data for data in stored)
    assert not any(b"zq7" in data for data in stored)

    async with meanwhile():
        await alice.edit(talk, "I draw.")
        await alice.edit(post, "(( I wait.")
    assert await texts(tavern, thread) == ["I draw.", "She nods."]
    async with meanwhile():
        await alice.edit(post, "I wait on.")
    assert await texts(tavern, thread) == ["I draw.", "I wait on.", "She nods."]
    assert len(tavern.model.calls) == 1


async def test_talk_that_ends_the_story_is_answered_once_it_is_a_post(tavern):
    thread = await tavern.open()
    talk = await tavern.bob.say(thread, "// I draw")
    await tavern.bob.edit(talk, "I draw.")
    await tavern.reply(thread, after=talk)
    assert "Bob: I draw." in tavern.prompt


async def test_an_edit_is_no_way_into_a_closed_table(tavern):
    thread = await tavern.open()
    talk = await tavern.bob.say(thread, "// hello")
    await tavern.alice.slash(thread, "session settings", open=False)
    await tavern.bob.edit(talk, "I barge in.")
    assert await texts(tavern, thread) == []


async def test_talk_leaves_redo_as_it_is(tavern):
    thread, alice = await tavern.open(), tavern.alice
    _, reply = await tavern.play(thread, "I wait.", "She nods.")
    await alice.click(reply, "Undo")
    await tavern.discord.until(lambda: "Redo" in thread.last.buttons)
    notice = thread.last
    await alice.say(thread, "// oops")
    await alice.click(notice, "Redo")
    await tavern.presses_handled()
    assert await texts(tavern, thread) == ["I wait.", "She nods."]


async def test_a_post_that_is_edited_into_a_command_for_a_proxy_and_back_keeps_its_place(tavern):
    thread = await tavern.open()
    post, _ = await tavern.play(thread, "I wait.", "She nods.")
    await tavern.alice.edit(post, "pk;list")
    assert await texts(tavern, thread) == ["She nods."]
    await tavern.alice.edit(post, "I wait ((sorry)) on.")
    assert await texts(tavern, thread) == ["I wait on.", "She nods."]


async def test_neither_an_aside_nor_a_command_for_another_bot_reaches_the_model(tavern):
    thread = await tavern.open()
    await tavern.alice.say(thread, "!check stealth")
    await tavern.settled(thread)
    await tavern.play(thread, "((back)) I sneak in.", "She looks up.")
    assert await texts(tavern, thread) == ["I sneak in.", "She looks up."]
    assert len(tavern.model.calls) == 1
