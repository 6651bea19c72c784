"""`/character` and `/world`, which are the same commands over two kinds of entry."""

from contextlib import suppress
from functools import partial
from typing import ClassVar

import discord
from discord import app_commands
from discord.ext import commands

from bot.errors import NameTakenError, ThreadbardError
from bot.library.entries import NAME_LENGTH, Character, World
from bot.library.formats.read import Imported
from bot.library.formats.write import write_entry
from bot.records import Kind
from bot.tasks import in_file_thread
from bot.text import counted
from cogs.commands.import_entry import import_file
from cogs.context import Cog, Interaction, actor_of, thread_of
from cogs.delivery.errors import ClosedError
from cogs.ui import completion, files
from cogs.ui.answers import answer, expect_form
from cogs.ui.entry_cards import entry_card, filled, form_fields
from cogs.ui.forms import open_form
from cogs.ui.markup import plain
from cogs.ui.portraits import send_card
from cogs.ui.views import confirm, paged


async def _names(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    assert isinstance(interaction.command, app_commands.Command), "only commands complete"
    kind = Kind(interaction.command.qualified_name.split()[0])
    return await completion.entries(kind)(interaction, typed)


class LibraryCommands(Cog):
    blank: ClassVar[Character | World]

    @property
    def kind(self) -> Kind:
        return self.blank.kind

    @app_commands.command()
    @app_commands.autocomplete(name=_names)
    async def select(self, interaction: Interaction, name: str) -> None:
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
            await self.bot.threads.introduce(
                thread_of(interaction), choices.session, f"The story goes on with {chosen}"
            )
        await answer(interaction, f"This session now plays with {chosen}.")

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List this server's."""
        actor = actor_of(interaction)
        await self.engine.catalog.refresh()
        lines = [
            f"**{plain(listed.name)}**" + (f" · <@{listed.author}>" if listed.author else "")
            for listed in await self.engine.catalog.listings(actor.guild, self.kind)
        ]
        await paged(
            interaction, f"{self.kind.title()}s", lines, empty=f"`/{self.kind} create` makes the first.", size=20
        )

    @app_commands.command()
    @app_commands.autocomplete(name=_names)
    async def show(self, interaction: Interaction, name: str) -> None:
        """Show one.

        Args:
            name: Its name.
        """
        item = await self.engine.catalog.find(actor_of(interaction).guild, self.kind, name)
        await send_card(partial(answer, interaction), entry_card(item.entry, item.listing.author), item.portrait)

    @app_commands.command()
    async def create(self, interaction: Interaction) -> None:
        """Write a new one in a form."""

        async def submit(interaction: Interaction, changed: dict[str, str]) -> None:
            try:
                entry = await self.engine.library_editor.add(
                    actor_of(interaction), Imported(filled(self.blank, changed))
                )
            except NameTakenError as clash:
                raise ThreadbardError(f"{clash} Choose another name, or use `/{self.kind} edit`.") from None
            await answer(interaction, "Saved. Play with `/session new`.", embed=entry_card(entry, interaction.user.id))

        await open_form(interaction, f"New {self.kind}", form_fields(self.blank), submit)

    @app_commands.command()
    @app_commands.autocomplete(name=_names)
    async def edit(self, interaction: Interaction, name: str) -> None:
        """Change one in a form. The sessions that use it follow.

        Args:
            name: Its name.
        """
        expect_form(interaction)
        entry = (await self.engine.library_editor.editable(actor_of(interaction), self.kind, name)).entry
        assert isinstance(entry, Character | World), "it was looked up by its kind"

        async def submit(interaction: Interaction, changed: dict[str, str]) -> None:
            saved = await self.engine.library_editor.edit(
                actor_of(interaction), self.kind, entry.name, lambda e: filled(e, changed)
            )
            await answer(interaction, "Saved. Every session that uses it follows.", embed=entry_card(saved, None))

        await open_form(interaction, f"Edit {entry.name}", form_fields(entry), submit)

    @app_commands.command()
    @app_commands.autocomplete(name=_names)
    async def delete(self, interaction: Interaction, name: str) -> None:
        """Delete one from the library. The sessions that use it go on.

        Args:
            name: Its name.
        """
        await ask_to_delete(interaction, self.kind, name)

    @app_commands.command(name="import")
    async def import_entry(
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
        await import_file(interaction, self.kind, file, name)

    @app_commands.command()
    @app_commands.autocomplete(name=_names)
    async def export(self, interaction: Interaction, name: str) -> None:
        """Download one as a file that SillyTavern reads too.

        Args:
            name: Its name.
        """
        item = await self.engine.catalog.find(actor_of(interaction).guild, self.kind, name)
        file = await in_file_thread(write_entry, item.entry, item.portrait)
        await files.deliver(interaction, f"Here is **{plain(item.entry.name)}**.", [file])


class CharacterCommands(LibraryCommands, commands.GroupCog, group_name="character"):
    """Whom the model plays."""

    blank = Character(name="")


class WorldCommands(LibraryCommands, commands.GroupCog, group_name="world"):
    """Where stories are set."""

    blank = World(name="")


async def ask_to_delete(interaction: Interaction, kind: Kind, name: str) -> None:
    library_editor = interaction.client.engine.library_editor
    item, sessions = await library_editor.deletable(actor_of(interaction), kind, name)

    async def confirmed(interaction: Interaction) -> None:
        await library_editor.delete(actor_of(interaction), kind, item.entry.name)
        await answer(interaction, f"**{plain(item.entry.name)}** is deleted from the library.")

    use = f"It stays in the {counted(sessions, 'session')} playing with it." if sessions else "No session uses it."
    detail = f"This deletes 1 {kind} from the library for good. {use}"
    await confirm(interaction, f"Delete {plain(item.entry.name)}?", detail, confirmed)
