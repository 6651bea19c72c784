"""Pins, search, recaps and the view of what the model sees."""

import asyncio
import shutil

import pytest

from bot.cli.state_dir import StateDir
from bot.errors import ForbiddenError, NotFoundError, StaleError, ThreadbardError
from bot.library.entries import LoreEntry, World
from bot.library.formats.story_file import Span
from bot.records import Scope
from bot.story.privacy import OfMember
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, CAROL, actor
from tests.story.long_stories import (
    FILLER,
    SMALL,
    adopt,
    chat,
    compact,
    last_reply,
    markers,
    prompt,
    story,
    summaries,
    travel,
)

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]


async def carry(game, session):
    return await game.enter(await game.engine.sessions.fresh(actor(ALICE, session), carry=True), session.thread)


async def test_a_pin_is_in_the_prompt_word_for_word_after_50_compactions(game, model):
    fact = "The  *red* key\nopens {nothing}."
    session = await adopt(game, chat(10))
    await game.engine.pins.pin(actor(ALICE, session), fact)
    for _ in range(50):
        await compact(game, session)
        await game.play(session, FILLER)

    assert sum(not chapter.is_overview for chapter in (await story(game, session)).chapters) == 50
    assert fact in last_reply(model).messages[0]["content"]


async def test_pin_title_and_search_follow_an_old_post_through_edit_purge_restore_and_deletion(game):
    session = await game.start()
    alice = actor(ALICE, session, moderator=True)
    post = await game.play(session, "The garnet is zq1.")
    await game.engine.pins.pin_message(alice, post)
    await travel(game, session, 5)
    await compact(game, session)
    await game.restart()

    async def traces():
        await game.settled(session)
        now, found = await story(game, session), await game.engine.inspection.search(alice, "garnet")
        return [markers(str(derived)) for derived in (now.pins, now.session.title, now.chapters, found)]

    edits, deletions = game.engine.edits, game.engine.deletions
    await edits.edit(session.guild, post, "The garnet is zq2.")
    assert await traces() == [{"zq2"}] * 4
    [purge] = await deletions.delete(session.guild, [post], restorable=True)
    assert await traces() == [set()] * 4
    await deletions.restore(alice, purge.session, purge.batch)
    assert await traces() == [{"zq2"}] * 4
    await deletions.forget(alice, (await story(game, session)).pins[0].message)
    assert await traces() == [set()] * 4


async def test_deleting_one_part_of_an_old_reply_leaves_its_other_parts(game, model):
    game.frontend.part_length = 20
    session = await game.start()
    model.script.append("".join(f"{f'The part zq{number}.':<20}" for number in range(3)))
    await game.play(session, "Go on.")
    await travel(game, session, 5)
    await compact(game, session)
    await game.engine.deletions.delete(session.guild, [id for id, text in game.frontend.shown.items() if "zq1" in text])
    assert "zq1" not in await prompt(game, session)
    await game.settled(session)
    assert "Summary: zq0 zq2" in await prompt(game, session)


async def test_deleting_a_thread_deletes_no_history(game):
    session = await game.start()
    await game.play(session, "zq1")
    await game.engine.threads.deleted(session.guild, session.thread)
    assert "zq1" in await prompt(game, session)


async def test_a_channel_pin_needs_a_moderator_and_reaches_only_that_channel(game):
    here, there = await game.start(), await game.start(scope=Scope(1, 3))
    with pytest.raises(ForbiddenError):
        await game.engine.pins.pin(actor(ALICE, here), "zq1", channel_wide=True)
    await game.engine.pins.pin(actor(moderator=True), "zq1", channel_wide=True)

    assert [markers(await prompt(game, session)) for session in (here, there)] == [{"zq1"}, set()]
    with pytest.raises(ForbiddenError):
        await game.engine.pins.unpin(actor(ALICE, here), "zq1")


async def test_a_pin_is_removed_by_number_or_text_by_its_author_or_the_owner(game):
    session, pins = await game.start(), game.engine.pins
    alice, bob = actor(ALICE, session), actor(BOB, session)
    await game.play(session, "Hello.", BOB)
    for author, text in ((alice, "2"), (bob, "Red key"), (bob, "Blue key")):
        await pins.pin(author, text)

    with pytest.raises(ForbiddenError):
        await pins.unpin(bob, "#1")
    assert (await pins.unpin(bob, "2")).text == "Red key"
    await pins.unpin(alice, "blue KEY")
    assert [pin.text for pin, _ in await pins.listed(bob)] == ["2"]
    with pytest.raises(NotFoundError):
        await pins.unpin(alice, "Red key")


@pytest.mark.parametrize(("text", "reason"), [(" ", "needs some text"), ("zq1", "already"), (FILLER * 30, "not fit")])
async def test_a_blank_repeated_or_oversized_pin_is_refused(game, text, reason):
    alice = actor(ALICE, await game.start())
    await game.engine.pins.pin(alice, "zq1")
    with pytest.raises(ThreadbardError, match=reason):
        await game.engine.pins.pin(alice, text)
    assert len(await game.engine.pins.listed(alice)) == 1


async def test_search_and_insight_say_where_each_line_came_from(game):
    entries = LoreEntry(content="Wet.", title="Fen", constant=True), LoreEntry(content="Red.", keys=("garnet",))
    session = await game.start(world=World(name="Fen", entries=entries))
    old = await game.play(session, "I bury the garnet under the elm.")
    posts = await travel(game, session, 5)
    await compact(game, session)
    new = await game.play(session, "Where did I bury the garnet?")

    guest = actor(CAROL, session)
    assert {source.anchor.id for source in await game.engine.inspection.search(guest, "garnet")} == {old, new}
    info = await game.engine.inspection.info(guest)
    assert (info.messages, info.oldest.anchor.id) == (15, posts[-2])
    assert (info.lore, info.triggered) == (["Fen"], ["garnet"])
    assert old in [source.anchor.id for source in info.recalled]


async def test_the_last_recall_no_longer_shows_what_has_been_edited_away(game):
    session = await game.start()
    post = await game.play(session, "I bury the garnet zq1 under the elm.")
    await travel(game, session, 5)
    await compact(game, session)
    await game.play(session, "Where did I bury the garnet?")
    alice = actor(ALICE, session)
    assert markers(str((await game.engine.inspection.info(alice)).recalled)) == {"zq1"}

    await game.engine.edits.edit(session.guild, post, "I keep the garnet.")
    assert not markers(str((await game.engine.inspection.info(alice)).recalled))


async def test_a_turn_with_no_message_can_be_found_and_forgotten(game):
    session = await adopt(game, chat(80, {2: "The garnet is zq1."}))
    alice = actor(ALICE, session)
    [source] = await game.engine.inspection.search(alice, "garnet")
    await game.engine.deletions.forget(alice, source.passage.key)
    assert "zq1" not in await prompt(game, session)
    assert not await game.engine.inspection.search(alice, "garnet")


@pytest.mark.parametrize("change", ["lost", "another model"])
async def test_vectors_rebuild_by_themselves(game, model, change):
    session = await adopt(game, chat(80, {2: "The garnet is zq1."}))
    await game.restart(embedding_model="openai/embedder" if change == "lost" else "openai/other")
    if change == "lost":
        shutil.rmtree(StateDir(game.settings.state_dir).vectors)
    model.embedded.clear()
    await game.play(session, "Onward.")
    assert any("The garnet is zq1." in texts for texts in model.embedded)


async def test_a_recap_starts_after_my_last_post_or_else_at_the_beginning(game):
    session = await game.start()
    for member, text in ((ALICE, "zq1"), (BOB, "zq2"), (ALICE, "zq3")):
        await game.play(session, text, member)
    assert markers(await game.engine.recaps.tell(actor(BOB, session))) == {"zq3"}
    assert markers(await game.engine.recaps.tell(actor(CAROL, session))) == {"zq1", "zq2", "zq3"}


async def test_a_recap_of_a_long_story_takes_one_call_and_covers_both_ends(game, model):
    session = await adopt(game, chat(400, {0: "zq1", 399: "zq2"}, recap="zq0"))
    model.calls.clear()
    assert markers(await game.engine.recaps.tell(actor(BOB, session))) == {"zq0", "zq1", "zq2"}
    assert len(model.calls) == 1


async def test_a_recap_leaves_out_the_overview_that_began_before_my_last_post(game):
    spans = [Span(first=0, last=0, summary="zq1"), Span(first=1, last=99, summary="zq2")]
    spans.append(Span(first=0, last=99, summary="zq1 zq2", overview=True))
    story_file = chat(104, chapters=tuple(spans))
    story_file = story_file.model_copy(update={"lines": (*story_file.lines[:2], *[story_file.lines[1]] * 102)})
    assert markers(await game.engine.recaps.tell(actor(ALICE, await adopt(game, story_file)))) == {"zq2"}


@pytest.mark.parametrize("carried", [False, True])
async def test_a_recap_that_is_being_written_during_a_deletion_is_discarded(game, model, carried):
    session = await game.start()
    post = await game.play(session, "zq1")
    model.script.append(Reply("zq1", hold=(hold := asyncio.Event())))
    work = carry(game, session) if carried else game.engine.recaps.tell(actor(BOB, session))
    recap = asyncio.create_task(work)
    await model.call(1)
    await game.engine.deletions.delete(session.guild, [post])
    hold.set()

    with pytest.raises(StaleError):
        await recap
    assert len(await game.engine.sessions.visible(actor())) == 1


async def test_carry_brings_copies_of_recap_and_pins_which_only_erasure_reaches(game, model):
    session = await game.start()
    post = await game.play(session, "zq1", BOB)
    await game.engine.pins.pin_message(actor(ALICE, session), post)
    await game.engine.pins.pin(actor(ALICE, session), "zq2")
    fresh = await carry(game, await carry(game, session))
    await game.engine.deletions.delete(session.guild, [post])

    assert len(summaries(model)) == 2
    assert "- Bob: zq1\n- zq2" in await prompt(game, fresh)
    assert "Summary: zq1" in await prompt(game, fresh)
    await game.engine.privacy.erase(session.guild, OfMember(BOB))
    assert markers(await prompt(game, fresh)) == {"zq2"}


@pytest.mark.parametrize(("typed", "found"), [("100%", 1), ("%", 1), ("_", 0), ("sure!", 1), ("I AM", 2)])
async def test_words_that_a_turn_is_chosen_by_are_taken_literally(game, typed, found):
    session = await game.start()
    for text in ("I am 100% sure!", "I am not."):
        await game.play(session, text)

    assert len(await game.engine.inspection.messages_containing(actor(ALICE, session), typed, 5)) == found
