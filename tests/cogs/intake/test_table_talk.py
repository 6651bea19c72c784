"""Table talk keeps its place in the story, and nothing else."""

from contextlib import asynccontextmanager

import pytest

from tests.cogs.intake.test_catch_up import texts


@pytest.fixture(params=["live", "while down"])
def meanwhile(request, harness):
    @asynccontextmanager
    async def happening():
        if request.param == "while down":
            await harness.stop()
        yield
        if request.param == "while down":
            await harness.start()

    return happening


async def test_talk_that_is_edited_into_a_post_and_back_stands_at_its_place(harness, meanwhile):
    thread, alice = await harness.open(), harness.alice
    talk = await alice.say(thread, "// I draw zq7")
    post, _ = await harness.play(thread, "I wait.", "She nods.")
    stored = [path.read_bytes() for path in harness.settings.state_dir.rglob("*.db*")]
    assert any(b"I wait." in data for data in stored)
    assert not any(b"zq7" in data for data in stored)

    async with meanwhile():
        await alice.edit(talk, "I draw.")
        await alice.edit(post, "(( I wait.")
    assert await texts(harness, thread) == ["I draw.", "She nods."]
    async with meanwhile():
        await alice.edit(post, "I wait on.")
    assert await texts(harness, thread) == ["I draw.", "I wait on.", "She nods."]
    assert len(harness.model.calls) == 1


async def test_talk_that_ends_the_story_is_answered_once_it_is_a_post(harness):
    thread = await harness.open()
    talk = await harness.bob.say(thread, "// I draw")
    await harness.bob.edit(talk, "I draw.")
    await harness.reply(thread, after=talk)
    assert "Bob: I draw." in harness.prompt


async def test_an_edit_is_no_way_into_a_closed_table(harness):
    thread = await harness.open()
    talk = await harness.bob.say(thread, "// hello")
    await harness.alice.slash(thread, "session settings", open=False)
    await harness.bob.edit(talk, "I barge in.")
    assert await texts(harness, thread) == []


async def test_talk_leaves_redo_as_it_is(harness):
    thread, alice = await harness.open(), harness.alice
    _, reply = await harness.play(thread, "I wait.", "She nods.")
    await alice.click(reply, "Undo")
    await harness.discord.until(lambda: "Redo" in thread.last.buttons)
    notice = thread.last
    await alice.say(thread, "// oops")
    await alice.click(notice, "Redo")
    await harness.presses_handled()
    assert await texts(harness, thread) == ["I wait.", "She nods."]


async def test_a_post_that_is_edited_into_a_command_for_a_proxy_and_back_keeps_its_place(harness):
    thread = await harness.open()
    post, _ = await harness.play(thread, "I wait.", "She nods.")
    await harness.alice.edit(post, "pk;list")
    assert await texts(harness, thread) == ["She nods."]
    await harness.alice.edit(post, "I wait ((sorry)) on.")
    assert await texts(harness, thread) == ["I wait on.", "She nods."]


async def test_neither_an_aside_nor_a_command_for_another_bot_reaches_the_model(harness):
    thread = await harness.open()
    await harness.alice.say(thread, "!check stealth")
    await harness.settled(thread)
    await harness.play(thread, "((back)) I sneak in.", "She looks up.")
    assert await texts(harness, thread) == ["I sneak in.", "She looks up."]
    assert len(harness.model.calls) == 1
