"""`/lore`: a world's lore entries."""

from collections.abc import Sequence
from typing import TypeAlias

from discord import app_commands
from discord.ext import commands

from bot.errors import NotFoundError
from bot.library.entries import Entry, LoreEntry, World
from bot.library.formats.lorebooks import split_keys
from bot.records import Actor, Kind
from bot.story.engine import Engine
from bot.story.prompt.inspection import label
from cogs.context import Cog, Interaction, actor_of
from cogs.ui import completion
from cogs.ui.answers import answer
from cogs.ui.markup import plain
from cogs.ui.views import confirm, paged

_worlds = completion.entries(Kind.WORLD)


async def _entries(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> completion.Options:
    world = await engine.catalog.find(actor.guild, Kind.WORLD, interaction.namespace.world or "")
    numbered = enumerate(_lore(world.entry), 1)
    return ((f"{number}. {label(entry)}: {entry.content[:200]}", str(number)) for number, entry in numbered)


EntryNumber: TypeAlias = app_commands.Transform[str, completion.Labelled(_entries)]


class LoreCommands(Cog, commands.GroupCog, group_name="lore"):
    """A world's lore entries."""

    @app_commands.command()
    @app_commands.autocomplete(world=_worlds)
    async def add(self, interaction: Interaction, world: str, text: str, keys: str = "") -> None:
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
    @app_commands.autocomplete(world=_worlds)
    async def remove(self, interaction: Interaction, world: str, entry: EntryNumber) -> None:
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

        async def confirmed(interaction: Interaction) -> None:
            await self.engine.library_editor.edit(actor_of(interaction), Kind.WORLD, found.name, without)
            await answer(interaction, f"The entry is removed from **{plain(found.name)}**.")

        await confirm(interaction, "Remove 1 lore entry for good?", _line(number, unwanted), confirmed)

    @app_commands.command(name="list")
    @app_commands.autocomplete(world=_worlds)
    async def listed(self, interaction: Interaction, world: str) -> None:
        """List a world's lore entries.

        Args:
            world: The world.
        """

        async def lines(entries: Sequence[tuple[int, LoreEntry]]) -> list[str]:
            return [_line(number, entry) for number, entry in entries]

        found = (await self.engine.catalog.find(actor_of(interaction).guild, Kind.WORLD, world)).entry
        entries = list(enumerate(_lore(found), 1))
        await paged(
            interaction, f"Lore of {plain(found.name)}", entries, lines, empty="`/lore add` writes the first entry."
        )


def _lore(world: Entry) -> tuple[LoreEntry, ...]:
    return world.entries if isinstance(world, World) else ()


def _with_lore(world: Entry, entries: tuple[LoreEntry, ...]) -> Entry:
    return world.model_copy(update={"entries": entries})


def _find(world: Entry, wanted: str) -> tuple[int, LoreEntry]:
    numbered, wanted = list(enumerate(_lore(world), 1)), wanted.strip().casefold()
    by_number = [pair for pair in numbered if str(pair[0]) == wanted]
    by_name = [(n, e) for n, e in numbered if wanted in map(str.casefold, (e.title, e.content, *e.keys))]
    if not by_number and not by_name:
        raise NotFoundError(f"{world.name} has no such entry. `/lore list` shows their numbers.")
    return (by_number or by_name)[0]


def _line(number: int, entry: LoreEntry) -> str:
    trigger = "off" if not entry.enabled else "always on" if entry.constant else ", ".join(entry.keys) or "no keys"
    heading = f"**{plain(entry.title, 50)}** " if entry.title.strip() else ""
    return f"`{number}` {heading}({plain(trigger, 80)})\n{plain(entry.content, 150)}"
