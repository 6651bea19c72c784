"""Members' own texts in the journal, and striking out its lines."""

import pytest

from bot.errors import ForbiddenError, NotFoundError, StaleError, ThreadbardError
from bot.records import Persona
from bot.story.corrections import journal
from tests.story.casts import BRAM, Table
from tests.story.game import ALICE, BOB, actor
from tests.story.journals import chapter, facts, keeping, listed, write
from tests.story.long_stories import SMALL, is_journal, last_reply, prompt

pytestmark = [SMALL, pytest.mark.settings(journal=True)]


@pytest.fixture(autouse=True)
def keeper(model):
    model.respond = keeping


async def read_again(game, session):
    await game.engine.summaries.rewrite(actor(ALICE, session), (await listed(game, session))[0])
    await game.settled(session)


async def test_a_members_text_outranks_earlier_lines_and_later_ones_follow_it(game, model):
    session = await game.start()
    await chapter(game, session, "Bram takes the key.")
    await write(game, session, "The Key", "It is lost.")
    await write(game, session, "key", "It is in the well.")
    await chapter(game, session, "Cora takes the key.")
    await game.play(session, "Where is the key?")
    assert "The Key: It is in the well.\n- is held by Cora]" in last_reply(model).prompt

    await write(game, session, "key", "")
    await game.play(session, "Where is the key?")
    assert "key:\n- is held by Bram\n- is held by Cora]" in last_reply(model).prompt


async def test_a_player_writes_only_on_whom_they_play(game):
    session = await game.start()
    await game.play(session, "Hello.", BOB)
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Ilse Vane"))
    await game.engine.players.set_persona(actor(BOB, session), Persona("Tom Vane"))
    for subject in ("tom vane", "Tom"):
        await write(game, session, subject, "Limps.", BOB)
    for subject in ("Ilse Vane", "Vane", "Mira", "purse"):
        with pytest.raises(ForbiddenError):
            await write(game, session, subject, "Is mine.", BOB)
    await write(game, session, "Tom Vane", "Runs.")
    assert "tom vane: runs." in (await prompt(game, session)).casefold()


async def test_a_text_is_refused_if_another_came_first(game):
    session = await game.start()
    draft = await game.engine.journal.draft(actor(ALICE, session), "purse")
    await write(game, session, "purse", "9 crowns")
    with pytest.raises(StaleError):
        await game.engine.journal.write(actor(ALICE, session), draft, "3 crowns")


async def test_no_more_is_stored_than_an_archive_may_hold(game, monkeypatch):
    monkeypatch.setattr(journal, "MAX_SHEETS", 1)
    monkeypatch.setattr(journal, "MAX_STRIKES", 1)
    session = await game.start()
    await chapter(game, session, "The garnet is zq1.", "The garnet is zq2.")
    await write(game, session, "purse", "9 crowns")
    await write(game, session, "purse", "3 crowns")
    await game.engine.journal.remove(actor(ALICE, session), "zq1")

    for subject, text in [("quest", "Open."), ("p" * 81, "Long."), (" ", "Blank."), ("purse", "9" * 4001)]:
        with pytest.raises(ThreadbardError, match="at most"):
            await write(game, session, subject, text)
    with pytest.raises(ThreadbardError, match="at most"):
        await game.engine.journal.remove(actor(ALICE, session), "zq2")
    assert await facts(game, session) == ["is zq2"]


async def test_a_struck_line_stays_out_in_other_words_but_may_come_true_later(game, model):
    session = await game.start()
    await chapter(game, session, "Nobody says that Bram takes the key.", "The garnet is zq1.")
    await game.engine.journal.remove(actor(ALICE, session), "key BRAM")
    model.respond = lambda call: keeping(call).replace("is held by", "belongs to")
    await read_again(game, session)
    assert await facts(game, session) == ["is zq1"]

    model.respond = keeping
    await chapter(game, session, "Bram takes the key.")
    assert await facts(game, session) == ["is zq1", "is held by Bram"]


async def test_words_that_fit_several_lines_or_none_remove_nothing(game):
    session = await game.start()
    owner = actor(ALICE, session)
    await chapter(game, session, "The garnet is zq1.", "The garnet is zq12.", "The garnet is zq3.")
    [newest, *_] = await game.engine.journal.lines(owner, "garnet")
    with pytest.raises(ThreadbardError, match=rf"(?s)3 lines.*{newest.id}"):
        await game.engine.journal.remove(owner, "garnet")
    for words in ("ruby", " ", "|"):
        with pytest.raises(NotFoundError):
            await game.engine.journal.remove(owner, words)

    await game.engine.journal.remove(owner, newest.id)
    await game.engine.journal.remove(owner, "is zq1")
    assert await facts(game, session) == ["is zq12"]


async def test_a_line_is_removed_for_every_character_however_theirs_is_worded(game, model):
    def respond(call):
        is_brams = is_journal(call) and "zq2" not in call.prompt
        return keeping(call).replace("is held by", "belongs to") if is_brams else keeping(call)

    model.respond = respond
    table = await Table.of(game, BRAM)
    await chapter(game, table.session, "Cora takes the key.", "(whisper to Mira) The garnet is zq2.")
    entries = await game.engine.journal.lines(table.owner, "key")
    assert {(entry.line.fact, entry.known_to) for entry in entries} == {
        ("is held by Cora", ()),
        ("belongs to Cora", ("Bram",)),
    }

    await game.engine.journal.remove(table.owner, "held by Cora")
    assert [str(entry) for entry in await game.engine.journal.lines(table.owner, "")] == ["garnet: is zq2"]
