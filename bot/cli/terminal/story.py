"""Commands within a story: steering its replies, and its memory."""

from bot.cli.display import plain
from bot.cli.terminal.game import Game
from bot.errors import NotFoundError
from bot.records import Persona, ReplyKind
from bot.story.spending import Payer

SEARCH_RESULTS = 8


async def go(game: Game, direction: str) -> None:
    await game.engine.replies.go(game.actor, direction)


async def rewrite(task: ReplyKind, game: Game, _: str) -> None:
    await game.engine.replies.rewrite(game.actor, task, await game.latest_reply())


async def turn_take(step: int, game: Game, _: str) -> None:
    await game.engine.takes.turn_to(game.actor, await game.latest_reply(), step)


async def undo(game: Game, _: str) -> None:
    version = await game.latest_reply()
    await game.engine.takes.undo(game.actor, version)
    game.undone = version.message


async def redo(game: Game, _: str) -> None:
    if not game.undone:
        raise NotFoundError("No reply has been undone.")
    await game.engine.takes.redo(game.actor, game.undone)


async def roll(game: Game, dice: str) -> None:
    async def show(result: str) -> int:
        game.display.say(result, "bold")
        return next(game.ids)

    await game.engine.posts.roll(game.actor, dice, show)


async def compact(game: Game, _: str) -> None:
    with game.display.busy("Summarising"):
        await game.frontend.notify(game.session, await game.engine.background.compact(game.actor))


async def recap(game: Game, _: str) -> None:
    """All of the story: a lone player has seen what came since their last post."""
    with game.display.busy("Looking back"):
        text, _material = await game.engine.recaps.write(Payer(game.session, game.actor.id))
    game.frontend.show_summary(text or "Nothing has happened yet.")


async def search(game: Game, query: str) -> None:
    with game.display.busy("Searching"):
        found = await game.engine.inspection.search(game.actor, query)
    game.display.table((source.passage.speaker, source.passage.text) for source in found[:SEARCH_RESULTS])
    if not found:
        game.display.note("Nothing in this story matches.")


async def pin(game: Game, text: str) -> None:
    await game.engine.pins.pin(game.actor, text)
    game.display.note("Pinned. The model sees it word for word from now on.")


async def unpin(game: Game, reference: str) -> None:
    game.display.note(f"Unpinned: {(await game.engine.pins.unpin(game.actor, reference)).text}")


async def list_pins(game: Game, _: str) -> None:
    pins = await game.engine.pins.listed(game.actor)
    game.display.table((str(pin.id), pin.text) for pin, _anchor in pins)
    if not pins:
        game.display.note("Nothing is pinned. /memory pin TEXT keeps a fact in every prompt.")


async def set_persona(game: Game, text: str) -> None:
    name, _, description = text.partition(":")
    await game.engine.players.set_persona(game.actor, Persona(name, description) if text else None)
    await show_persona(game, "")


async def show_persona(game: Game, _: str) -> None:
    persona = await game.engine.players.persona(game.actor) or Persona(game.actor.name)
    ending = f": {persona.description}" if persona.description else "."
    game.display.prose(plain(f"You play {persona.name}{ending}"))


async def use_persona(game: Game, name: str) -> None:
    players = game.engine.players
    await players.set_persona(game.actor, await players.saved_persona(game.actor, name))
    await show_persona(game, "")


async def list_personas(game: Game, _: str) -> None:
    personas, _default = await game.engine.players.saved_personas(game.actor)
    game.display.table((persona.name, persona.description) for persona in personas)
    if not personas:
        game.display.note("You have no personas yet. /persona set NAME makes one.")


async def delete_persona(game: Game, name: str) -> None:
    persona = await game.engine.players.delete_persona(game.actor, name)
    game.display.note(f"{persona.name} is deleted. A session where you play it keeps it until /persona clear.")
