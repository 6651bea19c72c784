"""Pictures and other files in a thread's posts."""

import pytest

from tests.fakes.discord import File
from tests.library.formats.files import picture
from tests.storage.disk import holders

pytestmark = pytest.mark.settings(vision_model="openai/eyes")

IMAGE = File("image.png", picture())
QUINCE = "(shows a picture: A quince.)"


async def first_post(harness, thread):
    await harness.settled(thread)
    await harness.bot.engine.pictures.idle()
    return (await harness.transcript(thread))[1]


async def test_a_picture_alone_is_a_post_and_survives_an_edit(harness):
    thread = await harness.open()
    await harness.alice.say(thread, "// Not for the story.", files=[IMAGE])
    post, _ = await harness.play(thread, "", "A quince.", files=[IMAGE])
    assert f"Alice: {QUINCE}" in harness.prompt
    await harness.alice.edit(post, "See https://example.invalid/map.png")
    assert await first_post(harness, thread) == ("Alice", f"See https://example.invalid/map.png\n{QUINCE}")
    assert len(harness.model.calls) == 2


@pytest.mark.parametrize("offline", [False, True])
async def test_removing_a_file_takes_out_what_it_said_and_no_more(harness, offline):
    thread = await harness.open()
    harness.model.script.extend(["A quince.", "A medlar."])
    post, _ = await harness.play(thread, "Look.", files=[IMAGE, IMAGE, File("message.txt", b"A damson.")])
    _, first, second, _ = (await first_post(harness, thread))[1].splitlines()
    if offline:
        await harness.stop()
    await harness.alice.remove_file(post, 2)
    await harness.alice.remove_file(post, 0)
    if offline:
        await harness.start()
    assert await first_post(harness, thread) == ("Alice", f"Look.\n{second}")
    assert not holders(harness, first)
    assert len(harness.model.calls) == 3


async def test_a_proxys_copy_keeps_the_description(harness):
    thread = await harness.open()
    original, _ = await harness.play(thread, "v: Look.", "A quince.", files=[IMAGE])
    copy = await harness.alice.proxy(thread, "Vesper", "Look.", files=[IMAGE])
    await harness.alice.delete(original)
    await harness.reply(thread, after=copy)
    assert await first_post(harness, thread) == ("Vesper", f"Look.\n{QUINCE}")
    copy = await harness.alice.reproxy(copy, "Jay")
    await harness.alice.edit(copy, "Behold.")
    assert await first_post(harness, thread) == ("Jay", f"Behold.\n{QUINCE}")
    assert sum(call.body["model"] == "eyes" for call in harness.model.calls) == 1


@pytest.mark.settings(vision_model=None)
async def test_the_thread_is_told_where_no_model_can_see(harness):
    thread = await harness.open()
    await harness.play(thread, "Look.", files=[IMAGE])
    assert "THREADBARD_VISION_MODEL" in thread.text
    assert "[attached: image.png]" in harness.prompt
