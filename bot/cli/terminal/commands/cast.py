"""Commands for a story with several characters."""

from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.entries import find_or_import
from bot.cli.terminal.game import Game
from bot.errors import ThreadbardError
from bot.records import CastRole, Kind

group = CommandGroup("A cast")


@group.command("/cast list")
async def list_cast(game: Game) -> None:
    """The characters, and who is in the scene."""
    listings = await game.engine.cast.listed(game.actor)
    game.display.table((one.character.name, one.status, one.character.cast_member.intro) for one in listings)


@group.command("/cast add", "X [role:ROLE] [intro:TEXT]")
async def add(game: Game, text: str) -> None:
    """Bring in a regular, newcomer or narrator."""
    name, options = split_options(text, "role", "intro")
    role = options.get("role", CastRole.REGULAR).casefold()
    if not name or role not in list(CastRole):
        raise ThreadbardError("Write the character first. A role is regular, newcomer or narrator.")
    name = await find_or_import(Kind.CHARACTER, game, name)
    await game.engine.cast.add(game.actor, name, game.show_line, CastRole(role), options.get("intro", ""))


@group.command("/cast leave", "NAME")
async def leave(game: Game, name: str) -> None:
    """Send one out of the scene, to miss what happens."""
    await game.engine.cast.leave(game.actor, name, game.show_line)


@group.command("/cast enter", "NAME")
async def enter(game: Game, name: str) -> None:
    """Bring them back."""
    await game.engine.cast.enter(game.actor, name, game.show_line)


@group.command("/cast remove", "NAME")
async def remove(game: Game, name: str) -> None:
    """Take one out of the cast."""
    character = await game.engine.cast.remove(game.actor, name)
    game.display.note(f"{character.name} is no longer in the cast. What they have said stays.")
