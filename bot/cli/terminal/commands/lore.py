"""`/lore`: a world's lore entries. Without a name, the world is this session's."""

from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.entries import find_or_import
from bot.cli.terminal.game import GUILD, Game
from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import Entry
from bot.library.lore_editing import NumberedLore, find_lore, numbered_lore
from bot.records import Kind
from bot.story.sessions.setup import NONE
from bot.text import excerpt

group = CommandGroup("Lore")


@group.command("/lore list", "[WORLD]")
async def list_lore(game: Game, text: str) -> None:
    """The lore entries of this session's world, or of that one."""
    world = await _world(game, _world_name(text))
    rows = [_row(lore) for lore in numbered_lore(world)]
    game.display.table(rows, empty=f"{world.name} has no lore entries. /lore add writes the first.")


@group.command("/lore add", "TEXT [keys:A, B] [world:NAME]")
async def add(game: Game, text: str) -> None:
    """Add one; with no keys it is always sent."""
    content, options = split_options(text, "keys", "world")
    world = options.get("world") or await _editable_world_in_play(game)
    added = await game.engine.library_editor.add_lore(game.actor, world, content, options.get("keys", ""))
    game.display.note(f"Added to {added.world}:")
    game.display.table([_row(added)])


@group.command("/lore show", "ENTRY [world:NAME]")
async def show(game: Game, text: str) -> None:
    """Read one, by its number, title or key."""
    reference, options = split_options(text, "world")
    _show(game, find_lore(await _world(game, options.get("world", "")), reference))


@group.command("/lore edit", "ENTRY [text:TEXT] [keys:A, B] [title:TITLE] [world:NAME]")
async def edit(game: Game, text: str) -> None:
    """Change one; a single dash clears its keys or title."""
    reference, options = split_options(text, "text", "keys", "title", "world")
    world = options.pop("world", "") or await _editable_world_in_play(game)
    if not options:
        raise ThreadbardError("Say what is to change, with text:, keys: or title:.")
    changed = {name: "" if value == NONE else value for name, value in options.items()}
    lore = await game.engine.library_editor.editable_lore(game.actor, world, reference)
    _show(game, await game.engine.library_editor.edit_lore(game.actor, lore, changed))


@group.command("/lore remove", "ENTRY [world:NAME]")
async def remove(game: Game, text: str) -> None:
    """Remove one, by its number, title or key."""
    reference, options = split_options(text, "world")
    world = options.get("world") or await _editable_world_in_play(game)
    unwanted = await game.engine.library_editor.editable_lore(game.actor, world, reference)
    game.display.table([_row(unwanted)])
    if not await game.keyboard.confirm("Remove this entry for good?"):
        game.display.note("Nothing was removed.")
        return
    await game.engine.library_editor.remove_lore(game.actor, unwanted)
    game.display.note(f"The entry is removed from {unwanted.world}.")


@group.command("/lore attach", "WORLD")
async def attach(game: Game, text: str) -> None:
    """Add another world's lore to this session."""
    await game.engine.setups.attach(game.actor, await find_or_import(Kind.WORLD, game, _world_name(text)))
    await game.show_setup()


@group.command("/lore detach", "WORLD")
async def detach(game: Game, text: str) -> None:
    """Take it out again."""
    await game.engine.setups.detach(game.actor, _world_name(text))
    await game.show_setup()


def _world_name(text: str) -> str:
    """It may be typed with or without `world:`."""
    name, options = split_options(text, "world")
    return options.get("world", name)


def _show(game: Game, lore: NumberedLore) -> None:
    fields = {
        "Entry": f"{lore.number} of {lore.world}",
        "Title": lore.entry.title,
        "Keys": lore.trigger,
        "Settings": "; ".join(lore.settings),
        "Text": lore.entry.content,
    }
    game.display.fields(fields)


async def _world(game: Game, name: str) -> Entry:
    """The library's world of that name, or with no name this session's."""
    if name:
        return (await game.engine.catalog.find(GUILD, Kind.WORLD, name)).entry
    return await _world_in_play(game)


async def _world_in_play(game: Game) -> Entry:
    world = (await game.engine.setups.choices(game.actor)).world
    if not world:
        raise NotFoundError("This session has no world. Name one with world:NAME, or use /world select.")
    return world


async def _editable_world_in_play(game: Game) -> str:
    """The name of this session's world. An archive can bring a world of its own, which has only a namesake there."""
    world = await _world_in_play(game)
    if (await game.engine.catalog.find(GUILD, Kind.WORLD, world.name)).entry != world:
        raise NotFoundError(
            f"This session plays its own copy of {world.name}. /world select switches to the library's."
        )
    return world.name


def _row(lore: NumberedLore) -> tuple[str, str, str]:
    title = f"{lore.entry.title.strip()}: " if lore.entry.title.strip() else ""
    return str(lore.number), excerpt(lore.trigger, 30), excerpt(title + lore.entry.content, 200)
