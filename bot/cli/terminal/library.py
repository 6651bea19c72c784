"""/character, /world, /rules and /model: what a session plays with."""

import asyncio
import itertools
import re
from dataclasses import replace

from bot.cli.terminal import files
from bot.cli.terminal.game import GUILD, Game
from bot.errors import NameTakenError, NotFoundError
from bot.library.entries import NAME_LENGTH, Character
from bot.library.formats.read import Imported, read_entry
from bot.library.formats.write import write_entry
from bot.records import Kind
from bot.text import counted, excerpt, join_names

FILE_NAME = re.compile(r".*\.(json|ya?ml|png|charx|txt|md)['\"]?", re.IGNORECASE)
SHOWN = ("description", "personality", "scenario", "creator_notes", "lore", "start_message", "prompt")


async def resolve(game: Game, kind: Kind, text: str) -> str:
    """The name in the library of what the player means. A file is imported first."""
    if not files.find(text):
        try:
            return (await game.engine.catalog.find(GUILD, kind, text)).entry.name
        except NotFoundError:
            if not FILE_NAME.fullmatch(text):
                raise
    return await import_file(kind, game, text)


async def import_file(kind: Kind, game: Game, text: str) -> str:
    file = await asyncio.to_thread(files.read, text)
    imported = await asyncio.to_thread(read_entry, file.data, file.name, kind)
    name = await _shelve(game, imported)
    game.display.note(f"{file.name} ({imported.format}) is in the library as the {kind} “{name}”.")
    if imported.ignored:
        game.display.note(f"Threadbard does not act on: {join_names(imported.ignored)}.")
    return name


async def select(kind: Kind, game: Game, text: str) -> None:
    await game.engine.setups.select(game.actor, kind, await resolve(game, kind, text))
    await game.introduce()


async def list_entries(kind: Kind, game: Game, _: str) -> None:
    choices = await game.engine.setups.choices(game.actor)
    in_play = {e.name for e in (choices.character, choices.world, *choices.rules) if e and e.kind is kind}
    names = [listed.name for listed in await game.engine.catalog.listings(GUILD, kind)]
    game.display.table((name, "in play" if name in in_play else "") for name in sorted({*names, *in_play}))


async def show(kind: Kind, game: Game, name: str) -> None:
    entry = (await game.engine.catalog.find(GUILD, kind, name)).entry
    rows = [(field.replace("_", " ").capitalize(), getattr(entry, field, "")) for field in ("name", *SHOWN)]
    rows += [(f"Greeting {n}", excerpt(text, 160)) for n, text in enumerate(getattr(entry, "greetings", ()), 1)]
    if lore := getattr(entry, "entries", ()):
        rows.append(("Lorebook", counted(len(lore), "entry", "entries")))
    game.display.table(row for row in rows if row[1])


async def export(kind: Kind, game: Game, name: str) -> None:
    item = await game.engine.catalog.find(GUILD, kind, name)
    game.display.say(f"Saved {files.save(write_entry(item.entry, item.portrait))}")


async def delete(kind: Kind, game: Game, name: str) -> None:
    item, _ = await game.engine.library_editor.deletable(game.actor, kind, name)
    if await game.keyboard.confirm(f"Delete this {kind} from the library for good? Sessions that use it go on."):
        await game.engine.library_editor.delete(game.actor, kind, name)
        game.display.note(f"Deleted “{item.entry.name}”.")


async def remove_rule(game: Game, name: str) -> None:
    await game.engine.setups.remove_rule(game.actor, name)
    await game.introduce()


async def clear_rules(game: Game, _: str) -> None:
    await game.engine.setups.clear_rules(game.actor)
    await game.introduce()


async def model(game: Game, name: str) -> None:
    setups = game.engine.setups
    choices = await (setups.set_model(game.actor, name) if name else setups.choices(game.actor))
    game.display.table((model, "in play" if model == choices.model else "") for model in setups.models)
    if len(setups.models) == 1:
        game.display.note("THREADBARD_MODELS lists more to choose from.")


async def _shelve(game: Game, imported: Imported) -> str:
    """The same file again changes nothing. Another of the same name replaces it only if the player says so."""
    library_editor, original = game.engine.library_editor, imported.entry
    may_ask = game.keyboard.is_person  # in a pipe, the answer would be the story's next line
    for number in itertools.count(2):
        try:
            return (await library_editor.add(game.actor, imported)).name
        except NameTakenError:
            entry = imported.entry
        if (await game.engine.catalog.find(GUILD, entry.kind, entry.name)).entry == entry:
            break
        if may_ask and await game.keyboard.confirm(f"Replace the library's “{entry.name}”, instead of keeping both?"):
            await library_editor.add(game.actor, imported, overwrite=True)
            break
        may_ask = False
        changes = {"name": f"{original.name[: NAME_LENGTH - 6].strip()} {number}"}
        if isinstance(original, Character):
            changes["nickname"] = original.nickname or original.name  # what the story calls them
        imported = replace(imported, entry=original.model_copy(update=changes), alias="")
    return entry.name
