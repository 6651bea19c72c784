"""Pictures and other files in a thread's posts."""

import pytest

from tests.fakes.discord import File
from tests.library.formats.files import picture
from tests.storage.disk import holders

pytestmark = pytest.mark.settings(vision_model="openai/eyes")

IMAGE = File("image.png", picture())
QUINCE = "(shows a picture: A quince.)"


async def first_post(tavern, thread):
    await tavern.settled(thread)
    await tavern.bot.engine.pictures.idle()
    return (await tavern.transcript(thread))[1]


async def test_a_picture_alone_is_a_post_and_survives_an_edit(tavern):
    thread = await tavern.open()
    await tavern.alice.say(thread, "// Not for the story.", files=[IMAGE])
    post, _ = await tavern.play(thread, "", "A quince.", files=[IMAGE])
    assert f"Alice: {QUINCE}" in tavern.prompt
    await tavern.alice.edit(post, "See https://example.invalid/map.png")
    assert await first_post(tavern, thread) == ("Alice", f"See https://example.invalid/map.png\n{QUINCE}")
    assert len(tavern.model.calls) == 2


@pytest.mark.parametrize("offline", [False, True])
async def test_removing_a_file_takes_out_what_it_said_and_no_more(tavern, offline):
    thread = await tavern.open()
    tavern.model.script.extend(["A quince.", "A medlar."])
    post, _ = await tavern.play(thread, "Look.", files=[IMAGE, IMAGE, File("message.txt", b"A damson.")])
    _, first, second, _ = (await first_post(tavern, thread))[1].splitlines()
    if offline:
        await tavern.stop()
    await tavern.alice.remove_file(post, 2)
    await tavern.alice.remove_file(post, 0)
    if offline:
        await tavern.start()
    assert await first_post(tavern, thread) == ("Alice", f"Look.\n{second}")
    assert not holders(tavern, first)
    assert len(tavern.model.calls) == 3


async def test_a_proxys_copy_keeps_the_description(tavern):
    thread = await tavern.open()
    original, _ = await tavern.play(thread, "v: Look.", "A quince.", files=[IMAGE])
    copy = await tavern.alice.proxy(thread, "Vesper", "Look.", files=[IMAGE])
    await tavern.alice.delete(original)
    await tavern.reply(thread, after=copy)
    assert await first_post(tavern, thread) == ("Vesper", f"Look.\n{QUINCE}")
    copy = await tavern.alice.reproxy(copy, "Jay")
    await tavern.alice.edit(copy, "Behold.")
    assert await first_post(tavern, thread) == ("Jay", f"Behold.\n{QUINCE}")
    assert sum(call.body["model"] == "eyes" for call in tavern.model.calls) == 1


@pytest.mark.settings(vision_model=None)
async def test_the_thread_is_told_where_no_model_can_see(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "Look.", files=[IMAGE])
    assert "THREADBARD_VISION_MODEL" in thread.text
    assert "[attached: image.png]" in tavern.prompt
