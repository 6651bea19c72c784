"""Turning between a card's greetings before the first post."""

import pytest

from bot.errors import StaleError
from bot.library.entries import Character, World
from bot.records import Persona
from bot.story.messages import ReplyVersion
from bot.story.sessions import greetings
from tests.story.casts import BRAM, Table
from tests.story.game import ALICE, actor

MIRA = Character(name="Mira", greetings=("Hello.", "Hail, {{user}}.", "Hello.", "Go away, {{user}}."))


async def greeting(game, session):
    return (await game.engine.prompts.read(session)).messages[0]


async def turn(game, session, step=1):
    version = ReplyVersion.of(await greeting(game, session))
    await game.engine.takes.switch(actor(ALICE, session), version, step)
    return list(game.frontend.shown.values())


async def test_the_story_keeps_the_greeting_that_was_turned_to(game, model):
    session = await game.start(MIRA)
    assert await turn(game, session) == ["Hail, Alice."]
    assert await turn(game, session) == ["Go away, Alice."]
    assert await turn(game, session) == ["Hello."]
    assert await turn(game, session, -1) == ["Go away, Alice."]
    assert not model.calls
    await game.play(session, "No.")
    assert [word in model.calls[0].prompt for word in ("Go away", "Hail", "Hello")] == [True, False, False]
    with pytest.raises(StaleError):
        await turn(game, session)


async def test_a_persona_reaches_every_greeting_but_no_edited_one(game):
    session = await game.start(MIRA, greeting=2)
    await game.engine.takes.edit(actor(ALICE, session), await greeting(game, session), "Hush, Alice.")
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Iris"))
    assert (await greeting(game, session)).takes == ("Hello.", "Hush, Alice.", "Go away, Iris.")


async def test_a_persona_reaches_the_greeting_after_the_cast_has_grown(game):
    session = (await Table.of(game, BRAM)).session
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Iris"))
    assert list(game.frontend.shown.values()) == ["Well met, Iris."]


async def test_a_worlds_start_comes_first_and_any_greeting_can_be_asked_for(game, monkeypatch):
    monkeypatch.setattr(greetings, "MOST_GREETINGS", 2)
    session = await game.start(MIRA, World(name="Eld", start_message="It rains."), greeting=4)
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Iris"))
    first = await greeting(game, session)
    assert (first.take, first.takes) == (3, ("It rains.", "Hello.", "Hail, Iris.", "Go away, Iris."))
