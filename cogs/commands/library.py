"""`/character` and `/world`, which are the same commands over two kinds of entry."""

from contextlib import suppress
from functools import partial
from typing import ClassVar, TypeAlias

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from bot.errors import NameTakenError, ThreadbardError
from bot.library.entries import NAME_LENGTH, Character, World
from bot.library.formats.pictures import read_portrait
from bot.library.formats.read import Imported
from bot.library.formats.write import write_entry
from bot.records import Kind, Listing
from bot.story.engine import Engine
from bot.tasks import in_file_thread
from cogs.command_support import completion
from cogs.command_support.access import actor_of, thread_of
from cogs.command_support.entries import ask_to_delete_entry, import_entry
from cogs.command_support.family import CommandFamily
from cogs.command_support.opening import SessionOpener
from cogs.delivery.errors import ClosedError
from cogs.ui import files
from cogs.ui.answers import answer, expect_form
from cogs.ui.entry_cards import apply_form, entry_card, form_fields
from cogs.ui.forms import open_form
from cogs.ui.markup import plain
from cogs.ui.portraits import send_card
from cogs.ui.views import show_pages


async def _names(request: completion.ChoiceRequest) -> completion.Choices:
    """The characters under `/character`, and the worlds under `/world`."""
    command = request.interaction.command
    assert command, "only commands complete"
    group = command.qualified_name.split()[0]
    return await completion.entry_names(Kind(group), request)


EntryName: TypeAlias = app_commands.Transform[str, completion.Autocomplete(_names)]


class LibraryCommands(CommandFamily):
    """The commands for one kind of entry. A subclass says which by its `blank` entry."""

    blank: ClassVar[Character | World]

    def __init__(self, engine: Engine, opener: SessionOpener) -> None:
        super().__init__(engine)
        self._opener = opener

    @property
    def kind(self) -> Kind:
        return self.blank.kind

    @app_commands.command()
    async def select(self, interaction: Interaction, name: EntryName) -> None:
        """Switch this session to one. Outside a session, choose it for your new ones in this channel.

        Args:
            name: Its name. A single dash chooses none.
        """
        choices = await self.engine.setups.select(actor_of(interaction), self.kind, name)
        entry = choices.character if self.kind is Kind.CHARACTER else choices.world
        chosen = f"**{plain(entry.name)}**" if entry else f"no {self.kind}"
        if not choices.session:
            await answer(interaction, f"Your new sessions here play with {chosen}. Start one with `/session new`.")
            return
        with suppress(ClosedError):
            await self._opener.post_card(thread_of(interaction), choices.session, f"The story goes on with {chosen}")
        await answer(interaction, f"This session now plays with {chosen}.")

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List this server's."""
        actor = actor_of(interaction)
        await self.engine.catalog.refresh()
        lines = [_listing_line(listing) for listing in await self.engine.catalog.listings(actor.guild, self.kind)]
        empty = f"`/{self.kind} create` makes the first."
        await show_pages(interaction, f"{self.kind.title()}s", lines, empty=empty, size=20)

    @app_commands.command()
    async def show(self, interaction: Interaction, name: EntryName) -> None:
        """Show one.

        Args:
            name: Its name.
        """
        item = await self.engine.catalog.find(actor_of(interaction).guild, self.kind, name)
        await send_card(partial(answer, interaction), entry_card(item.entry, item.listing.author), item.portrait)

    @app_commands.command()
    async def create(self, interaction: Interaction) -> None:
        """Write a new one in a form."""

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            written = Imported(apply_form(self.blank, changed))
            try:
                entry = await self.engine.library_editor.add(actor_of(submission), written)
            except NameTakenError as clash:
                raise ThreadbardError(f"{clash} Choose another name, or use `/{self.kind} edit`.") from None
            await answer(submission, "Saved. Play with `/session new`.", embed=entry_card(entry, submission.user.id))

        await open_form(interaction, f"New {self.kind}", form_fields(self.blank), submit)

    @app_commands.command()
    async def edit(self, interaction: Interaction, name: EntryName) -> None:
        """Change one in a form. The sessions that use it follow.

        Args:
            name: Its name.
        """
        expect_form(interaction)
        entry = (await self.engine.library_editor.editable(actor_of(interaction), self.kind, name)).entry
        assert isinstance(entry, Character | World), "it was looked up by its kind"

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            saved = await self.engine.library_editor.edit(
                actor_of(submission), self.kind, entry.name, lambda old: apply_form(old, changed)
            )
            await answer(submission, "Saved. Every session that uses it follows.", embed=entry_card(saved, None))

        await open_form(interaction, f"Edit {entry.name}", form_fields(entry), submit)

    @app_commands.command()
    async def delete(self, interaction: Interaction, name: EntryName) -> None:
        """Delete one from the library. The sessions that use it go on.

        Args:
            name: Its name.
        """
        await ask_to_delete_entry(self.engine, interaction, self.kind, name)

    @app_commands.command(name="import")
    async def import_file(
        self,
        interaction: Interaction,
        file: discord.Attachment,
        name: app_commands.Range[str, 1, NAME_LENGTH] | None = None,
    ) -> None:
        """Add one from a file.

        Args:
            file: A card, lorebook, YAML or text file, as another tool saved it.
            name: A name to give it instead of its own.
        """
        await import_entry(self.engine, interaction, self.kind, file, name)

    @app_commands.command()
    async def export(self, interaction: Interaction, name: EntryName) -> None:
        """Download one as a file that SillyTavern reads too.

        Args:
            name: Its name.
        """
        item = await self.engine.catalog.find(actor_of(interaction).guild, self.kind, name)
        file = await in_file_thread(write_entry, item.entry, item.portrait)
        await files.send_files(interaction, f"Here is **{plain(item.entry.name)}**.", [file])


class CharacterCommands(LibraryCommands, commands.GroupCog, group_name="character"):
    """Whom the model plays."""

    blank = Character(name="")

    @app_commands.command()
    async def portrait(self, interaction: Interaction, name: EntryName, picture: discord.Attachment) -> None:
        """Give a character a portrait, or a new one.

        Args:
            name: Its name.
            picture: A PNG, JPEG, WebP or GIF.
        """
        actor, editor = actor_of(interaction), self.engine.library_editor
        await editor.editable(actor, self.kind, name)  # before the download
        portrait = await files.read_attachment(picture, lambda file, _filename: read_portrait(file))
        item = await editor.set_portrait(actor, name, portrait)
        text = "Saved. New sessions show it, and `/character select` brings it into a running one."
        await send_card(partial(answer, interaction, text), entry_card(item.entry, item.listing.author), portrait)


class WorldCommands(LibraryCommands, commands.GroupCog, group_name="world"):
    """Where stories are set."""

    blank = World(name="")


def _listing_line(listing: Listing) -> str:
    line = f"**{plain(listing.name)}**"
    if listing.author:
        line += f" · <@{listing.author}>"
    return line
