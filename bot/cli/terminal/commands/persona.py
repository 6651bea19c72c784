"""`/persona`: whom the player plays."""

from bot.cli.display import plain
from bot.cli.terminal.command import CommandGroup
from bot.cli.terminal.game import Game
from bot.records import Persona

group = CommandGroup("Whom you play")


@group.command("/persona show")
async def show(game: Game) -> None:
    """Whom you play."""
    persona = await game.engine.players.persona(game.actor) or Persona(game.actor.name)
    ending = f": {persona.description}" if persona.description else "."
    game.display.prose(plain(f"You play {persona.name}{ending}"))


@group.command("/persona set", "NAME[: DESCRIPTION]")
async def set_persona(game: Game, text: str) -> None:
    """Play someone else."""
    name, _, description = text.partition(":")
    await game.engine.players.set_persona(game.actor, Persona(name, description))
    await show(game)


@group.command("/persona use", "NAME")
async def use(game: Game, name: str) -> None:
    """Play one of your personas."""
    persona = await game.engine.players.saved_persona(game.actor, name)
    await game.engine.players.set_persona(game.actor, persona)
    await show(game)


@group.command("/persona list")
async def list_personas(game: Game) -> None:
    """Your personas."""
    personas, _default = await game.engine.players.saved_personas(game.actor)
    rows = [(persona.name, persona.description) for persona in personas]
    game.display.table(rows, empty="You have no personas yet. /persona set NAME makes one.")


@group.command("/persona delete", "NAME")
async def delete(game: Game, name: str) -> None:
    """Delete one of them."""
    persona = await game.engine.players.delete_persona(game.actor, name)
    game.display.note(f"{persona.name} is deleted. A session where you play it keeps it until /persona clear.")


@group.command("/persona clear")
async def clear(game: Game) -> None:
    """Play nobody in particular."""
    await game.engine.players.set_persona(game.actor, None)
    await show(game)
