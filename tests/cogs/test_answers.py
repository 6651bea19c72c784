"""Commands are answered in time and in full, whatever Discord refuses or its client sends."""

import asyncio
import io

import pytest
from discord import InteractionResponseType
from PIL import Image

from bot.library.entries import Character
from bot.library.formats.write import write_entry
from tests.fakes.discord import File
from tests.fakes.discord.errors import Error


def last_first_response(harness):
    return InteractionResponseType(harness.discord.calls_to("answer_interaction")[-1].body["type"])


async def label(member, channel, line, **options):
    return next(iter(await member.autocomplete(channel, line, **options)))


@pytest.mark.parametrize("refusal", [Error.EXPLICIT_CONTENT, Error.UPLOADS_LIMITED])
async def test_a_card_goes_without_a_refused_portrait_and_says_so(harness, refusal):
    alice, picture = harness.alice, io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    card = write_entry(Character(name="Odo", description="A monk."), picture.getvalue())
    await alice.slash(harness.hall, "character import", file=File(card.name, card.data))
    forum_post = await alice.open_thread(harness.server.forum())
    harness.discord.upload_refusal = refusal
    harness.expected_refusals = ["send_message", "send_message", "create_thread", "edit_response", "edit_response"]

    thread = await harness.open(character="Odo")
    assert "is session" in (await alice.slash(thread, "fresh")).text
    assert thread.text.count("refused the portrait") == 2
    assert "refused the portrait" in (await harness.open(channel=forum_post, character="Odo")).text
    assert "refused the portrait" in (await alice.slash(harness.hall, "character show", name="Odo")).text
    assert "that file" in (await alice.slash(harness.hall, "character export", name="Odo")).text


async def test_a_forums_own_permissions_decide_who_opens_a_post(harness):
    forum = harness.server.forum()
    post = await harness.alice.open_thread(forum)
    await harness.server.deny(forum, "send_messages", to=harness.bob)
    assert "begins in" in (await harness.alice.slash(post, "session new", character="Mira")).text
    assert "Send Messages" in (await harness.bob.slash(post, "session new", character="Mira")).text


async def test_clear_answers_before_it_archives_the_thread(harness):
    thread = await harness.open()
    with harness.discord.holding("modify_thread"):
        async with asyncio.timeout(10):
            assert "goes on in" in (await harness.alice.slash(thread, "clear")).text
    await harness.discord.until(lambda: thread.archived)


async def test_a_file_is_never_the_first_response(harness, monkeypatch):
    monkeypatch.setattr("cogs.ui.answers.GRACE_SECONDS", 60)
    exported = await harness.alice.slash(harness.hall, "character export", name="Mira")
    assert exported.files
    assert exported.ephemeral
    assert last_first_response(harness) is InteractionResponseType.deferred_channel_message


async def test_a_form_that_has_to_wait_for_the_history_opens_from_a_button(harness, monkeypatch):
    monkeypatch.setattr("cogs.ui.answers.FORM_GRACE_SECONDS", 0.01)
    thread = await harness.open()
    _, reply = await harness.play(thread, "I knock.", "Mira nods.")
    harness.bot.intake.mark_behind()
    with harness.discord.holding("get_history"):
        pressed = await harness.alice.click(reply, "Edit")
    await harness.discord.until(lambda: "Open form" in pressed.buttons)
    await harness.alice.submit(await harness.alice.click(pressed, "Open form"), {"Reply": "Mira winks."})
    assert (await harness.transcript(thread))[-1] == ("Mira", "Mira winks.")


async def test_a_sessions_label_is_taken_for_its_id(harness):
    thread = await harness.open()
    await harness.play(thread, "I knock · twice.")
    session = await harness.session(thread)
    for member, line in [
        (harness.alice, "session continue"),
        (harness.alice, "session delete"),
        (harness.admin, "admin delete session"),
    ]:
        answered = await member.slash(harness.hall, line, id=await label(member, harness.hall, line, id=""))
        assert session.id in answered.text
        assert "⚠️" not in answered.text
    sent = await label(harness.alice, thread, "session export", id="")
    assert (await harness.alice.slash(thread, "session export", id=sent)).files


async def test_a_turns_label_is_taken_for_its_number(harness):
    alice, thread = harness.alice, await harness.open()
    await harness.play(thread, "I knock.\n" + "And again. " * 30, "Mira nods.")
    await alice.slash(thread, "session fork", message=await label(alice, thread, "session fork", message="knock"))
    fork = harness.hall.threads[-1]
    assert [speaker for speaker, _ in await harness.transcript(fork)][:2] == ["Mira", "Alice"]
    await harness.confirm(
        alice, fork, "memory forget", message=await label(alice, fork, "memory forget", message="knock")
    )
    assert "Alice" not in [speaker for speaker, _ in await harness.transcript(fork)]


async def test_the_labels_of_pins_lore_and_deleted_channels_are_taken(harness):
    alice, thread = harness.alice, await harness.open()
    await alice.slash(thread, "memory pin", text="The well is dry. " * 10)
    sent = await label(alice, thread, "memory unpin", pin="")
    assert "Unpinned" in (await alice.slash(thread, "memory unpin", pin=sent)).text

    await alice.slash(thread, "world import", file=File("eld.txt", b"A cold land."), name="Eld")
    await alice.slash(thread, "lore add", world="Eld", text="Wolves roam.", keys="wolf")
    sent = await label(alice, thread, "lore remove", world="Eld", entry="wolf")
    assert "is removed" in (await harness.confirm(alice, thread, "lore remove", world="Eld", entry=sent)).text

    office = harness.server.channel("office")
    await harness.server.delete_channel(harness.hall)
    sent = await label(harness.admin, office, "admin delete channel", deleted="")
    assert "1 session" in (await harness.admin.slash(office, "admin delete channel", deleted=sent)).text
