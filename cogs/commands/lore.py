"""`/lore`: a world's lore entries."""

from collections.abc import Sequence
from typing import TypeAlias

from discord import Interaction, app_commands
from discord.ext import commands

from bot.library.lore_editing import NumberedLore, find_lore, numbered_lore
from bot.records import Kind
from bot.story.engine import Engine
from bot.story.sessions.setup import Choices
from cogs.command_support import completion
from cogs.command_support.access import actor_of
from cogs.command_support.completion import WorldName
from cogs.command_support.entries import answer_with_whole_text
from cogs.command_support.family import CommandFamily
from cogs.threads.operations import DiscordThreads
from cogs.ui.answers import answer, expect_form
from cogs.ui.cards import fit_lines
from cogs.ui.entry_cards import lore_card, lore_form_fields
from cogs.ui.forms import open_form
from cogs.ui.markup import plain
from cogs.ui.views import confirm, show_pages


async def _entries(request: completion.ChoiceRequest) -> completion.Choices:
    name = request.interaction.namespace.world or ""
    world = await request.engine.catalog.find(request.actor.guild, Kind.WORLD, name)
    return (
        completion.Choice(
            label=f"{lore.number}. {lore.entry.label}: {lore.entry.content[:200]}", value=str(lore.number)
        )
        for lore in numbered_lore(world.entry)
    )


EntryNumber: TypeAlias = app_commands.Transform[str, completion.LabelledAutocomplete(_entries)]


async def _attached(request: completion.ChoiceRequest) -> completion.Choices:
    choices = await request.engine.setups.choices(request.actor)
    return completion.names(world.name for world in choices.attached_worlds)


AttachedWorldName: TypeAlias = app_commands.Transform[str, completion.Autocomplete(_attached)]


class LoreCommands(CommandFamily, commands.GroupCog, group_name="lore"):
    """A world's lore entries."""

    def __init__(self, engine: Engine, threads: DiscordThreads) -> None:
        super().__init__(engine)
        self._threads = threads

    @app_commands.command()
    async def add(self, interaction: Interaction, world: WorldName, text: str, keys: str = "") -> None:
        """Add a lore entry to a world.

        Args:
            world: The world.
            text: What the model should know.
            keys: Words that bring it up, separated by commas. With none, it is always sent.
        """
        added = await self.engine.library_editor.add_lore(actor_of(interaction), world, text, keys)
        await answer(interaction, f"Added to **{plain(added.world)}**:\n{_line(added)}")

    @app_commands.command()
    async def show(self, interaction: Interaction, world: WorldName, entry: EntryNumber) -> None:
        """Show a lore entry, with its keys and settings.

        Args:
            world: The world.
            entry: Its number, its title or one of its keys.
        """
        found = await self.engine.catalog.find(actor_of(interaction).guild, Kind.WORLD, world)
        lore = find_lore(found.entry, entry)
        await answer_with_whole_text(interaction, lore_card(lore), lore.entry.content)

    @app_commands.command()
    async def edit(self, interaction: Interaction, world: WorldName, entry: EntryNumber) -> None:
        """Change a lore entry in a form. The sessions that use its world follow.

        Args:
            world: The world.
            entry: Its number, its title or one of its keys.
        """
        expect_form(interaction)
        lore = await self.engine.library_editor.editable_lore(actor_of(interaction), world, entry)

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            saved = await self.engine.library_editor.edit_lore(actor_of(submission), lore, changed)
            await answer(submission, "Saved. Every session that uses it follows.", embed=lore_card(saved))

        await open_form(interaction, f"Edit entry {lore.number} of {lore.world}", lore_form_fields(lore), submit)

    @app_commands.command()
    async def remove(self, interaction: Interaction, world: WorldName, entry: EntryNumber) -> None:
        """Remove a lore entry from a world.

        Args:
            world: The world.
            entry: Its number, its title or one of its keys.
        """
        unwanted = await self.engine.library_editor.editable_lore(actor_of(interaction), world, entry)

        async def confirmed(press: Interaction) -> None:
            await self.engine.library_editor.remove_lore(actor_of(press), unwanted)
            await answer(press, f"The entry is removed from **{plain(unwanted.world)}**.")

        await confirm(interaction, "Remove 1 lore entry for good?", _line(unwanted), confirmed)

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction, world: WorldName) -> None:
        """List a world's lore entries.

        Args:
            world: The world.
        """

        async def lines(entries: Sequence[NumberedLore]) -> list[str]:
            return [_line(lore) for lore in entries]

        found = (await self.engine.catalog.find(actor_of(interaction).guild, Kind.WORLD, world)).entry
        entries = numbered_lore(found)
        await show_pages(
            interaction, f"Lore of {plain(found.name)}", entries, lines, empty="`/lore add` writes the first entry."
        )

    @app_commands.command()
    async def attach(self, interaction: Interaction, world: WorldName) -> None:
        """Add another world's lore to this session. Outside a session, to your new ones in this channel.

        Args:
            world: The world.
        """
        await self._report(interaction, await self.engine.setups.attach(actor_of(interaction), world))

    @app_commands.command()
    async def detach(self, interaction: Interaction, world: AttachedWorldName) -> None:
        """Take an attached world's lore out again.

        Args:
            world: The world.
        """
        await self._report(interaction, await self.engine.setups.detach(actor_of(interaction), world))

    async def _report(self, interaction: Interaction, choices: Choices) -> None:
        """Say which worlds are attached now: to the whole thread if they are a session's."""
        names = fit_lines([plain(world.name) for world in choices.attached_worlds], separator=", ") or "none"
        if choices.session:
            await self._threads.announce(interaction, f"Lore attached to this session: {names}.")
        else:
            await answer(interaction, f"Lore attached to your new sessions here: {names}.")


def _line(lore: NumberedLore) -> str:
    heading = f"**{plain(lore.entry.title, 50)}** " if lore.entry.title.strip() else ""
    return f"`{lore.number}` {heading}({plain(lore.trigger, 80)})\n{plain(lore.entry.content, 150)}"
