"""Pictures in posts, on the engine alone."""

import asyncio
import base64
import io
import json
from dataclasses import replace

import pytest
from PIL import Image

from bot.library.formats import limits
from bot.storage.erasure.targets import OfMember
from bot.story.frontend import PictureUnseen
from bot.story.transcript import pictures
from bot.story.transcript.attachments import Attachment
from bot.story.transcript.incoming_post import Post
from tests.fakes.model import Reply
from tests.library.formats.files import picture
from tests.storage.disk import holders
from tests.story.casts import BRAM, Table
from tests.story.game import ALICE, BOB, actor

pytestmark = pytest.mark.settings(vision_model="openai/eyes")

LABEL = "[attached: image.png]"
QUINCE = "(shows a picture: A quince.)"


def attached(key=900, data=None, size=1000):
    async def read():
        return picture() if data is None else data

    return Attachment(key=key, label=LABEL, size=size, is_picture=True, read=read)


async def show(game, session, text, *files, member=ALICE):
    return await game.post(session, "\n".join([text, *(file.label for file in files)]), member, attachments=files)


async def settled(game, session):
    await game.engine.pictures.idle()
    await game.settled(session)


def looks(model):
    return [call for call in model.calls if call.body["model"] == "eyes"]


def reasons(game):
    return [notice.reason for notice in game.frontend.notices if isinstance(notice, PictureUnseen)]


async def test_a_description_is_answered_forked_exported_and_erased_like_text(game, model):
    session = await game.start()
    await game.play(session, "Hello.")
    model.script.append("A [quince].\n")
    large = io.BytesIO()
    Image.new("RGBA", (2000, 1000)).save(large, "PNG")
    await show(game, session, "Look.", attached(data=large.getvalue()), member=BOB)
    await settled(game, session)

    [look] = looks(model)
    assert "Look." not in look.prompt
    [url] = [part["image_url"]["url"] for part in look.messages[0]["content"] if "image_url" in part]
    sent = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert (sent.format, sent.size, sent.getpixel((0, 0))) == ("JPEG", (768, 384), (255, 255, 255))
    assert f"Bob: Look.\n{QUINCE}" in model.calls[-1].prompt
    assert len(model.calls) == 3
    assert not holders(game, b"JFIF")

    fork = await game.engine.transfer.fork(actor(ALICE, session))
    assert f"Look.\n{QUINCE}" in await game.transcript(fork)
    assert QUINCE in json.loads(await game.engine.privacy.export(actor(BOB)))["posts"][0]["text"]
    await game.engine.privacy.erase(session.guild, OfMember(BOB))
    assert not holders(game, "quince")


async def test_a_late_description_holds_up_no_reply_and_follows_an_edit(game, model, monkeypatch):
    monkeypatch.setattr(pictures, "WAIT_SECONDS", 0.01)
    session = await game.start()
    slow = Reply("A quince.", hold=asyncio.Event())
    model.respond = lambda call: slow if call.body["model"] == "eyes" else "Hm."
    id = await show(game, session, "Look.", attached())
    await game.settled(session)
    await game.engine.edits.edit(session.guild, id, f"Behold.\n{LABEL}", [attached()])
    slow.hold.set()
    await settled(game, session)
    assert (await game.transcript(session))[1:] == [f"Behold.\n{QUINCE}", "Hm."]
    assert len(model.calls) == 2


@pytest.mark.parametrize("original_is_gone", [False, True])
async def test_a_copy_that_comes_during_the_looking_costs_no_second_call(game, model, original_is_gone):
    session = await game.start()
    copied = asyncio.Event()

    async def read():
        await copied.wait()
        return None if original_is_gone else picture()

    model.script.append("A quince.")
    await show(game, session, "v: Look.", replace(attached(), read=read))
    original = (await game.engine.prompts.read(session)).messages[-1]
    copy = Post(800, session.thread, ALICE, "Vesper", f"Look.\n{LABEL}", webhook=7, attachments=[attached(901)])
    await game.engine.posts.repost(session, original.id, copy)
    copied.set()
    await settled(game, session)
    assert f"Vesper: Look.\n{QUINCE}" in model.calls[-1].prompt
    assert len(model.calls) == 2


@pytest.mark.parametrize("change", ["delete", "purge", "detach", "erase"])
async def test_nothing_is_saved_for_what_has_gone_meanwhile(game, model, change):
    session = await game.start()
    slow = Reply("A quince.", hold=asyncio.Event())
    model.script.append(slow)
    id = await show(game, session, "Look.", attached(), member=BOB)
    await model.call(0)
    if change == "erase":
        await game.engine.privacy.erase(session.guild, OfMember(BOB))
    elif change == "detach":
        await game.engine.edits.edit(session.guild, id, "Look.")
    else:
        await game.engine.deletions.delete(session.guild, [id], restorable=change == "purge")
    slow.hold.set()
    await settled(game, session)
    assert not holders(game, "quince")


@pytest.mark.parametrize(
    ("file", "answer", "reason"),
    [
        (attached(size=limits.MAX_PICTURE_BYTES + 1), None, "32 MB"),
        (attached(data=b"<svg/>"), None, "cannot read"),
        (attached(), "I'm sorry, I can't help with that.", "would not describe"),
        (attached(), Reply(fault="policy"), ""),
    ],
)
async def test_a_failure_is_told_and_the_post_is_answered(game, model, file, answer, reason):
    session = await game.start()
    model.respond = lambda call: answer if call.body["model"] == "eyes" else "Hm."
    await show(game, session, "Look.", file)
    await settled(game, session)
    assert (await game.transcript(session))[1:] == [f"Look.\n{LABEL}", "Hm."]
    assert len(looks(model)) == bool(answer)
    [told] = reasons(game)
    assert reason in told


async def test_too_many_pixels_are_not_decoded(game, model, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 1)
    session = await game.start()
    await show(game, session, "Look.", attached())
    await settled(game, session)
    assert not looks(model)
    assert "megapixels" in reasons(game)[0]


@pytest.mark.settings(member_daily_replies=2)
async def test_four_are_described_and_count_as_one_reply(game, model):
    session = await game.start()
    for first in (900, 910):
        await show(game, session, "Look.", *(attached(key) for key in range(first, first + 5)))
        await settled(game, session)
    assert (len(looks(model)), len(model.calls)) == (4, 5)
    assert (await game.transcript(session))[1].count("shows a picture") == 4
    assert reasons(game) == [pictures.TOO_MANY]


async def test_a_whispered_picture_reaches_only_its_listener(game, model):
    session = (await Table.of(game, BRAM)).session
    model.script.append("A quince.")
    await show(game, session, "(whisper to Bram) Look.", attached())
    await settled(game, session)
    assert "quince" in model.calls[-1].prompt
    await game.play(session, "Mira, what did you see?")
    assert "quince" not in model.calls[-1].prompt


@pytest.mark.settings(vision_model=None)
async def test_each_member_is_told_once_where_no_model_can_see(game, model):
    session = await game.start()
    for key, member in enumerate([ALICE, ALICE, BOB], 900):
        await show(game, session, "Look.", attached(key), member=member)
        await settled(game, session)
        await game.restart()
    assert [notice.speaker for notice in game.frontend.notices] == ["Alice", "Bob"]
    assert len(model.calls) == 3


@pytest.mark.settings(vision_model=None, model="openai/gpt-4o")
async def test_the_sessions_model_describes_if_it_can_see(game, model):
    session = await game.start()
    model.script.append("A quince.")
    await show(game, session, "Look.", attached())
    await settled(game, session)
    assert QUINCE in model.calls[-1].prompt
