"""Turns what a player types, a name or a file, into an entry of the library."""

import asyncio
import itertools
import re
from dataclasses import replace

from bot.cli.terminal import files
from bot.cli.terminal.game import GUILD, Game
from bot.errors import NameTakenError, NotFoundError, ThreadbardError
from bot.library.entries import NAME_LENGTH, Character
from bot.library.formats.imported import Imported
from bot.library.formats.read import read_entry
from bot.records import Kind
from bot.story.sessions.lifecycle import SessionOptions
from bot.text import join_names

FILE_NAME = re.compile(r".*\.(json|ya?ml|png|charx|txt|md)['\"]?", re.IGNORECASE)
SESSION_OPTIONS = ("character", "world", "model", "greeting")
NUMBER_LENGTH = 6  # characters kept free at the end of a name


async def session_options(game: Game, typed: dict[str, str]) -> SessionOptions:
    """Read the options of a new session, importing the files that they name."""
    greeting = typed.get("greeting")
    if greeting and not re.fullmatch(r"[0-9]{1,6}", greeting):
        raise ThreadbardError("A greeting goes by its number. /character show lists them.")
    names = {}
    for kind in Kind.CHARACTER, Kind.WORLD:
        if kind in typed:
            names[kind] = await find_or_import(kind, game, typed[kind])
    return SessionOptions(
        character=names.get(Kind.CHARACTER),
        world=names.get(Kind.WORLD),
        model=typed.get("model"),
        greeting=int(greeting) if greeting else None,
    )


async def find_or_import(kind: Kind, game: Game, text: str) -> str:
    """Return the library's name for what the player means. A file is imported first."""
    if not files.find(text):
        try:
            return (await game.engine.catalog.find(GUILD, kind, text)).entry.name
        except NotFoundError:
            if not FILE_NAME.fullmatch(text):  # if it looks like a file, the missing file is the better error
                raise
    return await import_file(kind, game, text)


async def import_file(kind: Kind, game: Game, path: str) -> str:
    """Add a file to the library, say what of it is ignored, and return the entry's name."""
    file = await asyncio.to_thread(files.read, path)
    imported = await asyncio.to_thread(read_entry, file.data, file.name, kind)
    name = await _add_to_library(game, imported)
    game.display.note(f"{file.name} ({imported.format}) is in the library as the {kind} “{name}”.")
    if imported.ignored:
        game.display.note(f"Threadbard does not act on: {join_names(imported.ignored)}.")
    if imported.persona:
        game.display.note("This file was written for a player. To play it yourself, use /persona set.")
    return name


async def _add_to_library(game: Game, imported: Imported) -> str:
    """The same file again changes nothing. Another of the same name gets a number, unless the player replaces it."""
    editor = game.engine.library_editor
    may_ask = game.keyboard.is_person  # in a pipe, the answer would be the story's next line
    numbers = itertools.count(2)
    candidate = imported
    while True:
        entry = candidate.entry
        try:
            return (await editor.add(game.actor, candidate)).name
        except NameTakenError:
            namesake = await game.engine.catalog.find(GUILD, entry.kind, entry.name)
        if namesake.entry == entry:
            return entry.name
        if may_ask and await game.keyboard.confirm(f"Replace the library's “{entry.name}”, instead of keeping both?"):
            return (await editor.add(game.actor, candidate, overwrite=True)).name
        may_ask = False
        candidate = _numbered(imported, next(numbers))


def _numbered(imported: Imported, number: int) -> Imported:
    """The same entry as "Mira 2". The story still calls a character by their own name."""
    entry = imported.entry
    changes = {"name": f"{entry.name[: NAME_LENGTH - NUMBER_LENGTH].strip()} {number}"}
    if isinstance(entry, Character):
        changes["nickname"] = entry.nickname or entry.name
    return replace(imported, entry=entry.model_copy(update=changes), alias="")
