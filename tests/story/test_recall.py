"""Recall as players meet it, through the engine."""

import pytest

from bot.library.entries import Character
from bot.records import Mode
from tests.story.game import ALICE, actor
from tests.story.long_stories import SMALL, adopt, chat, echo, is_summary, last_reply

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]
FACT = "I hid the amulet in the well."


async def test_what_the_character_brings_up_is_recalled_with_its_age(game, model):
    session = await adopt(game, chat(80, {2: FACT}))
    model.respond = lambda call: echo(call) if is_summary(call) else "And the amulet?"
    await game.play(session, "Hello.")
    await game.play(session, "You tell me.")
    before, fact, after = last_reply(model).messages[-1]["content"].partition(FACT)
    assert fact
    assert "Over 50 messages ago:" in before
    assert "the later holds" in after


async def test_a_fork_embeds_no_message_again(game, model):
    session = await adopt(game, chat(80, {2: FACT}))
    assert any(FACT in texts for texts in model.embedded)
    model.embedded.clear()
    fork = await game.enter(await game.engine.transfer.fork(actor(ALICE, session)))
    await game.settled(fork)
    assert (await game.engine.background.progress(fork)).indexed == 1
    assert not any(FACT in texts for texts in model.embedded)


@pytest.mark.parametrize(("post", "replies"), [("Я отдаю ключ Мире.", 1), ("Всё в мире спокойно.", 0)])
async def test_an_inflected_name_calls_the_character(game, model, post, replies):
    session = await adopt(game, chat(2, mode=Mode.CALLED, character=Character(name="Мира")))
    await game.play(session, post)
    assert len(model.calls) == replies
