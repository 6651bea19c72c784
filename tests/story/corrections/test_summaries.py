"""Reading, editing and rewriting summaries."""

import asyncio

import pytest

from bot.errors import ForbiddenError, LimitError, ModelError, StaleError, ThreadbardError
from bot.story.privacy import OfMember
from tests.fakes.model import Reply
from tests.storage.disk import holders
from tests.story.casts import BRAM, Table
from tests.story.game import ALICE, BOB, actor
from tests.story.journals import chapter, edit, facts, imported, journal_calls, keeping, listed
from tests.story.long_stories import FILLER, SMALL, is_summary, markers, prompt, summaries, summarise_with

pytestmark = [SMALL, pytest.mark.settings(journal=True)]


@pytest.fixture(autouse=True)
def keeper(model):
    model.respond = keeping


@pytest.fixture
async def session(game):
    session = await game.start()
    [game.first_post] = await chapter(game, session, "The garnet is zq1.", member=BOB)
    return session


async def test_an_edit_is_withheld_when_its_messages_change_and_only_its_editor_can_take_it_over(game, session):
    await edit(game, session, "Bob's garnet is zq1, and cursed.")
    assert "cursed" in await prompt(game, session)

    await game.engine.edits.edit(session.guild, game.first_post, "The garnet is zq2.")
    assert "cursed" not in await prompt(game, session)
    await game.settled(session)
    [hers], [his] = await listed(game, session), await listed(game, session, BOB)
    assert (hers.stored.text, hers.text_to_edit) == ("Summary: zq2", "Bob's garnet is zq1, and cursed.")
    assert "cursed" not in repr(his)
    assert "cursed" not in repr(await game.engine.transfer.export(actor(ALICE, session)))

    await edit(game, session, hers.text_to_edit)
    assert "cursed" in await prompt(game, session)


@pytest.mark.parametrize("way", ["discard", "erase its source's writer"])
async def test_a_withheld_edit_leaves_the_disk(game, session, way):
    await edit(game, session, "It is cursed.")
    await game.engine.deletions.delete(session.guild, [game.first_post])
    await game.settled(session)
    if way == "discard":
        await game.engine.summaries.discard_edit(actor(ALICE, session), (await listed(game, session))[0])
    else:
        await game.engine.privacy.erase(session.guild, OfMember(BOB))
    assert not holders(game, "cursed")


async def test_an_edit_is_refused_once_the_summary_or_a_message_has_changed(game, session):
    owner, summaries_of = actor(ALICE, session), game.engine.summaries
    [opened] = await listed(game, session)
    await edit(game, session, "Someone was quicker.")
    with pytest.raises(StaleError):
        await summaries_of.edit(owner, opened, "Too late.")

    await summaries_of.rewrite(owner, (await listed(game, session))[0])
    [opened] = await listed(game, session)
    await game.engine.edits.edit(session.guild, game.first_post, "The garnet is zq1, or so.")
    await game.settled(session)
    assert (await listed(game, session))[0].stored.text == opened.stored.text
    with pytest.raises(StaleError):
        await summaries_of.edit(owner, opened, "Too late.")


async def test_only_the_owner_changes_one_and_only_to_some_text(game, session):
    [summary] = await listed(game, session, BOB)
    with pytest.raises(ForbiddenError):
        await game.engine.summaries.edit(actor(BOB, session), summary, "Mine.")
    with pytest.raises(ForbiddenError):
        await game.engine.summaries.rewrite(actor(BOB, session), summary)
    for text in (" ", "x" * 32_001):
        with pytest.raises(ThreadbardError, match="A summary"):
            await edit(game, session, text)
    assert await listed(game, session, BOB) == [summary]


async def test_a_rewrite_replaces_only_on_success_and_has_the_journal_read_again(game, model, session):
    await edit(game, session, "It is cursed.")
    owner, [summary] = actor(ALICE, session), await listed(game, session)
    model.script.append(Reply(fault="bad_key"))
    with pytest.raises(ModelError):
        await game.engine.summaries.rewrite(owner, summary)
    assert await listed(game, session) == [summary]

    await game.engine.summaries.rewrite(owner, summary)
    await game.settled(session)
    assert [(one.stored.text, one.withheld_edit) for one in await listed(game, session)] == [("Summary: zq1", None)]
    assert len(journal_calls(model)) == 2


async def test_a_rewrite_is_one_of_the_members_replies(game, session):
    await game.engine.spending.set_limits(actor(admin=True), 1, None)
    newcomer = actor(BOB, session, moderator=True)  # his post has had his one reply
    with pytest.raises(LimitError):
        await game.engine.summaries.rewrite(newcomer, (await listed(game, session))[0])


async def test_a_rewrite_is_dropped_if_a_message_goes_meanwhile(game, model, session):
    model.script.append(Reply("Mira: the garnet is zq1.", hold=(hold := asyncio.Event())))
    number, [summary] = len(model.calls), await listed(game, session)
    rewriting = asyncio.create_task(game.engine.summaries.rewrite(actor(ALICE, session), summary))
    await (await model.call(number)).held.wait()
    await game.engine.deletions.delete(session.guild, [game.first_post])
    hold.set()
    with pytest.raises(StaleError):
        await rewriting
    assert not markers(await prompt(game, session))


async def test_a_rewrite_keeps_the_lines_of_a_journal_that_is_off(game, session):
    await game.restart(journal=False)
    await game.engine.summaries.rewrite(actor(ALICE, session), (await listed(game, session))[0])
    assert await facts(game, session) == ["is zq1"]


async def test_overviews_are_listed_in_the_place_of_their_chapters_and_follow_an_edit(game, model):
    summarise_with(model, lambda call: f"Mira {' '.join(sorted(markers(call.prompt)))}. {FILLER * 2}")
    session = await imported(game, 8)
    owner, shown = actor(ALICE, session), await listed(game, session)
    assert shown[-1].title.startswith("Overview of chapters 1-")
    in_prompt = "\n\n".join(summary.stored.text for summary in reversed(shown))
    assert in_prompt in await prompt(game, session)

    calls = len(summaries(model))
    await game.engine.summaries.rewrite(owner, shown[-1])
    await game.settled(session)
    assert len(summaries(model)) == calls + 1

    start = shown[-1].stored.first
    [first] = await game.engine.summaries.between(owner, session.id, start, start)
    await game.engine.summaries.edit(owner, first, "Mira finds zq99.")
    await game.settled(session)
    assert first.title == "Chapter 1"
    assert "zq99" in (await listed(game, session))[-1].stored.text


async def test_a_characters_own_summary_is_listed_with_their_name_and_changed_for_them_alone(game, model):
    table = await Table.of(game, BRAM)
    await table.play("Mira, the garnet is zq1.")
    await chapter(game, table.session, "(whisper to Mira) The garnet is zq2.")
    whole, his = await listed(game, table.session)
    assert (whole.title, his.title) == ("Chapter 1", "Chapter 1, as known to Bram")

    await edit(game, table.session, "Bram suspects a curse.", place=1)
    assert "curse" in await table.prompt("Bram")
    assert "curse" not in await table.prompt("Mira")

    await game.engine.summaries.rewrite(table.owner, (await listed(game, table.session))[1])
    assert markers(next(filter(is_summary, reversed(model.calls))).prompt) == {"zq1"}


async def test_a_carried_recap_can_be_edited(game, session):
    fresh = await game.enter(await game.engine.sessions.fresh(actor(ALICE, session), carry=True))
    await edit(game, fresh, "It was cursed.")
    assert [summary.title for summary in await listed(game, fresh)] == ["Recap of the session before"]
    assert "It was cursed." in await prompt(game, fresh)
