"""Bringing a file into the server's library, whichever command it came through."""

from dataclasses import replace
from functools import partial

import discord

from bot.errors import NameTakenError
from bot.library.formats.read import Imported, read_entry
from bot.records import Kind
from cogs.commands.persona import adopt
from cogs.context import Interaction, actor_of
from cogs.ui import files
from cogs.ui.answers import answer
from cogs.ui.entry_cards import import_card
from cogs.ui.markup import plain
from cogs.ui.views import OwnView, confirm

NEXT_STEPS = {
    Kind.CHARACTER: "Play with `/session new`.",
    Kind.WORLD: "Play with `/session new`.",
    Kind.RULE: "Switch it on with `/rules add`.",
}
REPLACING = (
    "Replacing it changes every session that plays with it, and cannot be undone. "
    "To keep both, cancel and import this one with the `name` option."
)


async def import_file(interaction: Interaction, kind: Kind, file: discord.Attachment, name: str | None = None) -> None:
    """Asks before it replaces an entry of the same name."""
    imported = await files.receive(file, partial(read_entry, expected=kind))
    if name:
        imported = replace(imported, entry=imported.entry.model_copy(update={"name": name}), alias="")
    try:
        await _add(interaction, imported, overwrite=False)
    except NameTakenError as clash:
        detail = f"{plain(str(clash), 500)} {REPLACING}"
        await confirm(interaction, "Replace it?", detail, lambda press: _add(press, imported, overwrite=True))


async def _add(interaction: Interaction, imported: Imported, *, overwrite: bool) -> None:
    entry = await interaction.client.engine.library_editor.add(actor_of(interaction), imported, overwrite=overwrite)
    view = discord.utils.MISSING
    if persona := imported.persona:
        view = OwnView(interaction, {"Use as persona": lambda press: adopt(press, persona)})
    await answer(interaction, embed=import_card(imported, entry, NEXT_STEPS[entry.kind]), view=view)
