"""How a story looks in its thread: the character's voice, the title, and the sign that it is waiting."""

import asyncio
import base64
import io
import json

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from cogs import frontend
from tests.fakes.discord import File
from tests.fakes.model import Reply


async def test_the_character_speaks_with_its_portrait_from_the_sessions_card(harness):
    card, picture = PngInfo(), io.BytesIO()
    card.add_text("chara", base64.b64encode(json.dumps({"name": "Clyde", "first_mes": "Howdy."}).encode()).decode())
    Image.new("RGB", (8, 8)).save(picture, "PNG", pnginfo=card)
    await harness.alice.slash(harness.hall, "character import", file=File("clyde.png", picture.getvalue()))
    thread = await harness.open(character="Clyde")
    await harness.restart()
    _, reply = await harness.play(thread, "Hello.", "Clyde: He tips his hat.")
    assert reply.avatar == thread.messages[0].now.attachments[0].url
    assert (await harness.transcript(thread))[-1] == ("Clyde", reply.text) == ("Clyde", "He tips his hat.")


async def test_only_the_characters_own_words_are_ever_shown_or_remembered(harness):
    thread = await harness.open()
    await harness.bob.slash(thread, "persona set", name="Old Thorn")
    await harness.play(thread, "Hello.", "Welcome.", by=harness.bob)
    harness.model.tokens_per_second = 300
    outputs = [
        (Reply("She nods.", reasoning="A secret plan."), "She nods."),
        ("<think>A secret plan.</think> **Mira:** *nods*", "*nods*"),
        ("She nods. <think>A secret plan", "She nods."),
        ("She nods.\n\n**Old Thorn:** A secret plan.", "She nods."),
        ('She nods.\nAlice (answering "Hello."): A secret plan.', "She nods."),
        ('Alice, sit.\n"Old Thorn: that name again," she says to Alice: softly.', None),
    ]
    for output, kept in outputs:
        _, reply = await harness.play(thread, "Well?", output)
        assert reply.text.partition("\n-# ")[0] == (await harness.transcript(thread))[-1][1] == (kept or output)
    assert not [version for message in thread.log.values() for version in message.versions if "secret" in version.text]


async def test_the_thread_is_named_after_its_first_post_until_a_person_names_it(harness):
    thread, alice, until = await harness.open(), harness.alice, harness.discord.until
    first, _ = await harness.play(thread, "A long way. " * 9)
    await until(lambda: thread.name == ("A long way. " * 5)[:59] + "…")
    second, _ = await harness.play(thread, "A short way.")
    await alice.delete(first)
    await until(lambda: thread.name == "A short way.")
    await harness.mod.rename(thread, "Our saga")
    await alice.edit(second, "No way.")
    await harness.settled(thread)
    await harness.discord.quiet()
    assert ((await harness.session(thread)).title, thread.name) == ("Our saga", "Our saga")


async def test_a_title_that_is_deleted_leaves_the_threads_name(harness):
    thread = await harness.open()
    post, _ = await harness.play(thread, "My secret.")
    await harness.discord.until(lambda: thread.name == "My secret.")
    await harness.alice.delete(post)
    await harness.discord.until(lambda: thread.name == "Mira")


@pytest.mark.parametrize(("has_company", "name"), [(True, "Hello."), (False, "An erased story")])
async def test_an_erased_title_leaves_the_name_of_an_archived_thread(harness, has_company, name):
    thread = await harness.open()
    await harness.play(thread, "My secret.")
    if has_company:
        await harness.play(thread, "Hello.", by=harness.bob)
    await harness.at_rest(thread)
    await harness.server.auto_archive(thread)
    await harness.confirm(harness.alice, harness.hall, "privacy erase")
    await harness.discord.until(lambda: thread.name == name and (thread.archived or thread.locked))


async def test_an_erased_title_leaves_the_name_of_a_thread_that_the_story_has_left(harness):
    old = await harness.open()
    await harness.play(old, "My secret.", by=harness.bob)
    await harness.at_rest(old)
    await harness.confirm(harness.alice, old, "clear")
    await harness.discord.until(lambda: old.archived)
    await harness.confirm(harness.bob, harness.hall, "privacy erase")
    await harness.discord.until(lambda: old.archived and [t.name for t in harness.hall.threads] == ["Mira", "Mira"])


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr("bot.cli.wiring.REPLIES_AT_ONCE", 1)
    monkeypatch.setattr(frontend, "WAITING_SIGN_SECONDS", 0)


async def test_a_reply_that_waits_its_turn_says_so_meanwhile(one_at_a_time, harness):
    busy, waiting, go_on = await harness.open(), await harness.open(), asyncio.Event()
    harness.model.script.append(Reply(hold=go_on))
    await harness.alice.say(busy, "Me first.")
    await harness.model.call(0)
    post = await harness.bob.say(waiting, "Me next.")
    await harness.discord.until(lambda: waiting.last.text == frontend.WAITING)
    go_on.set()
    await harness.reply(waiting, after=post)
    await harness.discord.until(lambda: frontend.WAITING not in waiting.text)
