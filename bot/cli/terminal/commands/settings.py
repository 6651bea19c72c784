"""Commands for how a session plays: its settings, the author's note and the model."""

from enum import StrEnum
from typing import TypeVar

from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.game import Game
from bot.errors import ThreadbardError
from bot.records import Length, Mode, Session
from bot.story.permissions import Rank
from bot.story.sessions.setup import NONE

Choice = TypeVar("Choice", bound=StrEnum)

group = CommandGroup("Settings")


@group.command("/session settings", "[NAME:VALUE ...]")
async def settings(game: Game, text: str) -> None:
    """Show or set length, temperature, mode, note and title."""
    stray, options = split_options(text, "length", "temperature", "mode", "note", "title")
    if stray or (text and not options):
        raise ThreadbardError("Write it as: /session settings length:short temperature:0.8 mode:always note:TEXT")
    if options:
        note = options.get("note")
        await game.engine.setups.adjust(
            game.actor,
            mode=_choice(Mode, options.get("mode")),
            length=_choice(Length, options.get("length")),
            temperature=_temperature(options.get("temperature")),
            note="" if note == NONE else note,
        )
    if "title" in options:
        await game.engine.titles.choose(game.actor, "" if options["title"] == NONE else options["title"])
    session = await game.engine.sessions.get(game.actor, Rank.GUEST)
    _show(game, session)


@group.command("/note", "[TEXT]")
async def set_note(game: Game, text: str) -> None:
    """Show or set the author's note; a single dash removes it."""
    if text:
        session = await game.engine.setups.adjust(game.actor, note="" if text == NONE else text)
    else:
        session = await game.engine.sessions.get(game.actor, Rank.GUEST)
    game.display.fields({"Author's note": session.note or "none"})


@group.command("/session secret", "[TEXT]")
async def secret(game: Game, text: str) -> None:
    """Show or set what only the narrator is told; a single dash removes it."""
    if text and not await game.engine.secrets.set(game.actor, "" if text == NONE else text):
        game.display.note("Nobody is told a secret until the cast has a narrator.")
    game.display.fields({"Secret": await game.engine.secrets.read(game.actor) or "none"})


@group.command("/model", "[NAME]")
async def model(game: Game, name: str) -> None:
    """Show or switch the model."""
    setups = game.engine.setups
    if name:
        await setups.set_model(game.actor, name)
    in_play = (await setups.choices(game.actor)).model
    game.display.table((listed, "in play" if listed == in_play else "") for listed in setups.models)
    if len(setups.models) == 1:
        game.display.note("THREADBARD_MODELS lists more to choose from.")


def _show(game: Game, session: Session) -> None:
    temperature = "the model's own" if session.temperature is None else f"{session.temperature:g}"
    game.display.fields(
        {
            "Title": session.title or "none",
            "Length": session.length,
            "Temperature": temperature,
            "Mode": session.mode,
            "Author's note": session.note or "none",
        }
    )


def _choice(kind: type[Choice], text: str | None) -> Choice | None:
    if text is None:
        return None
    try:
        return kind(text.casefold())
    except ValueError:
        raise ThreadbardError(f"The {kind.__name__.lower()} is one of these: {', '.join(kind)}.") from None


def _temperature(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return float(text)
    except ValueError:
        raise ThreadbardError("The temperature is a number, such as 0.8.") from None
