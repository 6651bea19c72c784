"""`/character`, `/world` and `/rules`: the library, and what a session plays with."""

import asyncio
from functools import partial

from bot.cli.terminal import files
from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.entries import find_or_import, import_file
from bot.cli.terminal.game import GUILD, Game
from bot.errors import ThreadbardError
from bot.library.formats.pictures import read_portrait
from bot.library.formats.write import write_entry
from bot.library.markup import preview
from bot.records import Kind
from bot.text import counted, excerpt

SHOWN_FIELDS = ("name", "description", "personality", "scenario", "creator_notes", "lore", "start_message", "prompt")

group = CommandGroup("The library")


async def list_entries(kind: Kind, game: Game) -> None:
    choices = await game.engine.setups.choices(game.actor)
    chosen = (choices.character, choices.world, *choices.rules)
    in_play = {entry.name for entry in chosen if entry and entry.kind is kind}
    listed = {listing.name for listing in await game.engine.catalog.listings(GUILD, kind)}
    game.display.table((name, "in play" if name in in_play else "") for name in sorted(listed | in_play))


async def select(kind: Kind, game: Game, text: str) -> None:
    name = await find_or_import(kind, game, text)
    await game.engine.setups.select(game.actor, kind, name)
    await game.show_setup()


async def show(kind: Kind, game: Game, name: str) -> None:
    entry = (await game.engine.catalog.find(GUILD, kind, name)).entry
    fields = {field.replace("_", " ").capitalize(): getattr(entry, field, "") for field in SHOWN_FIELDS}
    fields["Start message"] = preview(fields["Start message"])
    for number, greeting in enumerate(getattr(entry, "greetings", ()), 1):
        fields[f"Greeting {number}"] = excerpt(preview(greeting), 160)
    lore = getattr(entry, "entries", ())
    if lore:
        fields["Lorebook"] = counted(len(lore), "entry", "entries")
    game.display.fields(fields)


async def export(kind: Kind, game: Game, name: str) -> None:
    item = await game.engine.catalog.find(GUILD, kind, name)
    path = files.save(write_entry(item.entry, item.portrait))
    game.display.say(f"Saved {path}")


async def delete(kind: Kind, game: Game, name: str) -> None:
    item, _sessions = await game.engine.library_editor.deletable(game.actor, kind, name)
    if await game.keyboard.confirm(f"Delete this {kind} from the library for good? Sessions that use it go on."):
        await game.engine.library_editor.delete(game.actor, kind, name)
        game.display.note(f"Deleted “{item.entry.name}”.")


for kind in Kind.CHARACTER, Kind.WORLD:
    group.add(f"/{kind} list", "", f"The library's {kind}s", partial(list_entries, kind))
    group.add(f"/{kind} select", "X", "Switch this session to it", partial(select, kind))
    group.add(f"/{kind} show", "NAME", "Read it", partial(show, kind))
    group.add(f"/{kind} import", "FILE", "Add it to the library", partial(import_file, kind))
    group.add(f"/{kind} export", "NAME", "Save it as a file", partial(export, kind))
    group.add(f"/{kind} delete", "NAME", "Remove it from the library", partial(delete, kind))


@group.command("/character portrait", "NAME picture:FILE")
async def set_portrait(game: Game, text: str) -> None:
    """Give it a portrait, for its exported card."""
    name, options = split_options(text, "picture")
    if "picture" not in options:
        raise ThreadbardError("Name the portrait's file with picture:FILE.")
    file = await asyncio.to_thread(files.read, options["picture"])
    portrait = await asyncio.to_thread(read_portrait, file.data)
    item = await game.engine.library_editor.set_portrait(game.actor, name, portrait)
    game.display.note(f"{file.name} is now the portrait of {item.entry.name}.")


group.add("/rules list", "", "The library's rules", partial(list_entries, Kind.RULE))
group.add("/rules show", "NAME", "Read one", partial(show, Kind.RULE))
group.add("/rules import", "FILE", "Add one to the library", partial(import_file, Kind.RULE))
group.add("/rules add", "X", "Switch one on", partial(select, Kind.RULE))


@group.command("/rules create", "NAME prompt:TEXT")
async def create_rule(game: Game, text: str) -> None:
    """Write a new one."""
    name, options = split_options(text, "prompt")
    rule = await game.engine.library_editor.create_rule(game.actor, name, options.get("prompt", ""))
    game.display.note(f"The rule “{rule.name}” is in the library. /rules add switches it on.")


@group.command("/rules remove", "NAME")
async def remove_rule(game: Game, name: str) -> None:
    """Switch one off."""
    await game.engine.setups.remove_rule(game.actor, name)
    await game.show_setup()


@group.command("/rules clear")
async def clear_rules(game: Game) -> None:
    """Switch all off."""
    await game.engine.setups.clear_rules(game.actor)
    await game.show_setup()
