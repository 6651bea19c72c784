import pytest

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import Character
from bot.records import Persona
from tests.story.game import ALICE, BOB, CAROL, actor

IRIS = Persona("Iris", "A cartographer.")


async def test_a_story_keeps_the_persona_that_it_was_joined_with(game, model):
    players = game.engine.players
    await players.set_persona(actor(), IRIS)
    session = await game.start()
    await game.play(session, "One.")
    await game.play(session, "Two.", BOB)

    await players.set_persona(actor(), Persona("Grok", "An ogre."))
    await players.set_persona(actor(BOB), Persona("Thorn"))
    await game.play(session, "Three.")
    await game.play(session, "Four.", BOB)

    prompt = model.calls[-1].prompt
    assert all(line in prompt for line in ("- Iris: A cartographer.", "Iris: Three.", "Bob: Four."))
    assert "Grok" not in prompt
    assert await game.transcript(await game.start()) == ["Well met, Grok."]


async def test_equal_defaults_get_different_names_at_one_table(game, model):
    for member in ALICE, BOB:
        await game.engine.players.set_persona(actor(member), IRIS)
    await game.play(await game.start(), "Hello.", BOB)
    assert "Iris 2: Hello." in model.calls[-1].prompt


async def test_a_new_name_alone_keeps_the_description(game):
    async def after(persona):
        await game.engine.players.set_persona(actor(), persona)
        return await game.engine.players.persona(actor())

    await after(IRIS)
    assert await after(Persona("Grok")) == Persona("Grok", IRIS.description)
    assert await after(Persona("Grok", "-")) == Persona("Grok")
    assert await after(Persona("IRIS")) == Persona("IRIS", IRIS.description)


async def test_personas_are_saved_for_other_stories_until_they_are_deleted(game):
    players, session = game.engine.players, await game.start()
    await players.set_persona(actor(ALICE, session), IRIS)
    await players.set_persona(actor(), grok := Persona("Grok", "An ogre."))
    assert await players.saved_personas(actor()) == ([grok, IRIS], grok)
    assert await players.saved_persona(actor(), " iris") == IRIS
    with pytest.raises(NotFoundError):
        await players.saved_persona(actor(BOB), "Iris")

    for name in "iris", "Grok":
        await players.delete_persona(actor(), name)
    assert await players.saved_personas(actor()) == ([], None)
    assert await players.persona(actor(ALICE, session)) == IRIS


@pytest.mark.parametrize("in_session", [True, False])
async def test_the_greeting_follows_a_persona_until_the_first_post(game, in_session):
    session = await game.start(Character(name="Mira", greetings=("Hello.", "Hail, {{user}}.")), greeting=2)
    await game.engine.players.set_persona(actor(ALICE, session if in_session else None), IRIS)
    assert await game.transcript(session) == list(game.frontend.shown.values()) == ["Hail, Iris."]

    await game.play(session, "Hello.")
    await game.engine.players.set_persona(actor(ALICE, session), Persona("Grok"))
    assert (await game.transcript(session))[0] == "Hail, Iris."


async def test_only_those_who_have_posted_or_set_a_persona_there_have_a_character(game, model):
    await game.engine.players.set_persona(actor(), IRIS)
    session = await game.start(Character(name="Mira", description="Serves {{user}}."))
    await game.engine.players.add(actor(ALICE, session), CAROL, "Carol")
    await game.engine.players.set_persona(actor(CAROL, session), Persona("Wren"))
    await game.play(session, "Hello.", BOB)

    assert "Serves Wren and Bob." in model.calls[-1].prompt
    assert "Iris" not in model.calls[-1].prompt


async def test_pins_and_personas_are_measured_against_the_models_window(game, model, monkeypatch):
    session = await game.start()
    await game.engine.pins.pin(actor(ALICE, session), "The well is dry.")
    await game.engine.pins.pin(actor(ALICE, session), "A long tale. " * 800)
    await game.engine.players.set_persona(actor(BOB), Persona("Thorn", "🐝" * 1200))

    async def small_window(*_):
        return 2000

    monkeypatch.setattr("bot.llm.models.Models.window", small_window)
    await game.engine.players.set_persona(actor(ALICE, session), IRIS)
    with pytest.raises(ThreadbardError, match="Pins may take 500 tokens"):
        await game.engine.pins.pin(actor(ALICE, session), "One more.")
    with pytest.raises(ThreadbardError, match="can take 500 tokens"):
        await game.engine.players.set_persona(actor(ALICE, session), Persona("Iris", "🐝" * 1200))
    await game.play(session, "Hello.", BOB)

    assert game.frontend.notices == []
    kept = ("- The well is dry.\n", "- A long tale.", "- Iris: A cartographer.\n", "- Thorn: 🐝", "Thorn: Hello.")
    assert [text for text in kept if text not in model.calls[-1].prompt] == []
