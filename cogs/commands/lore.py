"""`/lore`: a world's lore entries."""

from collections.abc import Sequence
from typing import TypeAlias

from discord import Interaction, app_commands
from discord.ext import commands

from bot.errors import NotFoundError
from bot.library.entries import Entry, LoreEntry, World
from bot.library.formats.lorebooks import split_keys
from bot.records import Kind
from bot.story.prompt.inspection import label
from cogs.command_support import completion
from cogs.command_support.access import actor_of
from cogs.command_support.completion import WorldName
from cogs.command_support.family import CommandFamily
from cogs.ui.answers import answer
from cogs.ui.markup import plain
from cogs.ui.views import confirm, show_pages


async def _entries(request: completion.Request) -> completion.Choices:
    name = request.interaction.namespace.world or ""
    world = await request.engine.catalog.find(request.actor.guild, Kind.WORLD, name)
    return (
        completion.Choice(label=f"{number}. {label(entry)}: {entry.content[:200]}", value=str(number))
        for number, entry in enumerate(_lore(world.entry), 1)
    )


EntryNumber: TypeAlias = app_commands.Transform[str, completion.LabelledCompletion(_entries)]


class LoreCommands(CommandFamily, commands.GroupCog, group_name="lore"):
    """A world's lore entries."""

    @app_commands.command()
    async def add(self, interaction: Interaction, world: WorldName, text: str, keys: str = "") -> None:
        """Add a lore entry to a world.

        Args:
            world: The world.
            text: What the model should know.
            keys: Words that bring it up, separated by commas. With none, it is always sent.
        """
        words = tuple(filter(None, map(str.strip, split_keys(keys))))
        entry = LoreEntry(content=text.strip(), keys=words, constant=not words)
        saved = await self.engine.library_editor.edit(
            actor_of(interaction), Kind.WORLD, world, lambda old: _with_lore(old, (*_lore(old), entry))
        )
        await answer(interaction, f"Added to **{plain(saved.name)}**:\n{_line(len(_lore(saved)), entry)}")

    @app_commands.command()
    async def remove(self, interaction: Interaction, world: WorldName, entry: EntryNumber) -> None:
        """Remove a lore entry from a world.

        Args:
            world: The world.
            entry: Its number, its title or one of its keys.
        """
        found = (await self.engine.library_editor.editable(actor_of(interaction), Kind.WORLD, world)).entry
        number, unwanted = _find(found, entry)

        def without(old: Entry) -> Entry:
            entries = list(_lore(old))
            if unwanted in entries:
                entries.remove(unwanted)
            return _with_lore(old, tuple(entries))

        async def confirmed(press: Interaction) -> None:
            await self.engine.library_editor.edit(actor_of(press), Kind.WORLD, found.name, without)
            await answer(press, f"The entry is removed from **{plain(found.name)}**.")

        await confirm(interaction, "Remove 1 lore entry for good?", _line(number, unwanted), confirmed)

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction, world: WorldName) -> None:
        """List a world's lore entries.

        Args:
            world: The world.
        """

        async def lines(entries: Sequence[tuple[int, LoreEntry]]) -> list[str]:
            return [_line(number, entry) for number, entry in entries]

        found = (await self.engine.catalog.find(actor_of(interaction).guild, Kind.WORLD, world)).entry
        entries = list(enumerate(_lore(found), 1))
        await show_pages(
            interaction, f"Lore of {plain(found.name)}", entries, lines, empty="`/lore add` writes the first entry."
        )


def _lore(world: Entry) -> tuple[LoreEntry, ...]:
    return world.entries if isinstance(world, World) else ()


def _with_lore(world: Entry, entries: tuple[LoreEntry, ...]) -> Entry:
    return world.model_copy(update={"entries": entries})


def _find(world: Entry, wanted: str) -> tuple[int, LoreEntry]:
    """The entry with that number, or else the first with that title, text or key; and its number."""
    wanted = wanted.strip().casefold()
    numbered = list(enumerate(_lore(world), 1))
    for number, entry in numbered:
        if str(number) == wanted:
            return number, entry
    for number, entry in numbered:
        if wanted in map(str.casefold, (entry.title, entry.content, *entry.keys)):
            return number, entry
    raise NotFoundError(f"{world.name} has no such entry. `/lore list` shows their numbers.")


def _line(number: int, entry: LoreEntry) -> str:
    heading = f"**{plain(entry.title, 50)}** " if entry.title.strip() else ""
    return f"`{number}` {heading}({plain(_trigger(entry), 80)})\n{plain(entry.content, 150)}"


def _trigger(entry: LoreEntry) -> str:
    """What brings the entry into the prompt."""
    if not entry.enabled:
        return "off"
    if entry.constant:
        return "always on"
    return ", ".join(entry.keys) or "no keys"
