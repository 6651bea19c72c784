"""The mode `rounds`: whom a reply waits for, and what ends the wait."""

import pytest

from bot.records import Mode, TableRole
from bot.story.privacy import OfMember
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, CAROL, actor


@pytest.fixture
async def session(game, model, monkeypatch):
    """Alice and Bob have played a round each."""
    monkeypatch.setattr("bot.story.transcript.posts.QUIET_SECONDS", 0)
    session = await game.start()
    await game.play(session, "I come in.")
    await game.play(session, "So do I.", BOB)
    model.calls.clear()
    return await game.engine.setups.adjust(actor(ALICE, session), mode=Mode.ROUNDS)


async def test_the_reply_waits_for_each_player_also_across_a_restart(game, model, session):
    await game.play(session, "I knock.")
    await game.play(session, "I listen.", CAROL)
    await game.restart()
    await game.engine.replies.resume(await game.engine.threads.session(1, session.thread))
    await game.settled(session)
    assert (game.frontend.awaited, model.calls) == (["Bob"], [])

    await game.play(session, "I push.", BOB)

    [call] = model.calls
    assert all(text in call.prompt for text in ("I knock.", "I listen.", "I push."))
    assert game.frontend.awaited == []


async def test_a_player_who_misses_two_rounds_is_no_longer_awaited(game, model, session):
    for _ in range(2):
        await game.play(session, "I wait.")
        assert game.frontend.awaited == ["Bob"]
        await game.engine.replies.go(actor(ALICE, session))
        await game.settled(session)
        assert game.frontend.awaited == []

    await game.play(session, "I go on alone.")

    assert len(model.calls) == 3


ENDINGS = {
    "he leaves": lambda engine, session: engine.players.leave(actor(BOB, session)),
    "he is removed": lambda engine, session: engine.players.remove(actor(ALICE, session), BOB, "Bob"),
    "he is erased": lambda engine, session: engine.privacy.erase(1, OfMember(BOB)),
    "he runs it": lambda engine, session: engine.players.add(actor(ALICE, session), BOB, "Bob", TableRole.GAME_MASTER),
    "the mode changes": lambda engine, session: engine.setups.adjust(actor(ALICE, session), mode=Mode.ALWAYS),
}


@pytest.mark.parametrize("ending", ENDINGS)
async def test_the_reply_comes_once_there_is_nobody_left_to_wait_for(game, model, session, ending):
    await game.play(session, "I knock.")

    await ENDINGS[ending](game.engine, session)
    await game.settled(session)

    assert (len(model.calls), game.frontend.awaited) == (1, [])


async def test_a_deleted_post_and_a_failed_reply_leave_the_round_open(game, model, session):
    await game.engine.deletions.delete(1, [await game.play(session, "I knock.")])
    await game.play(session, "I push.", BOB)
    model.script.append(Reply(fault="bad_key"))

    await game.engine.replies.go(actor(BOB, session))
    await game.settled(session)

    assert (len(model.calls), game.frontend.awaited) == (1, ["Alice"])
