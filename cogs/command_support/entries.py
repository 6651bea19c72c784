"""Importing, showing and deleting library entries, which works alike for characters, worlds and rules."""

import io
from dataclasses import replace
from functools import partial

import discord
from discord import Interaction

from bot.errors import NameTakenError
from bot.library.formats.read import Imported, read_entry
from bot.records import Kind
from bot.story.engine import Engine
from bot.text import counted
from cogs.command_support.access import actor_of
from cogs.command_support.personas import set_persona
from cogs.ui.answers import answer
from cogs.ui.entry_cards import SHOWN_LENGTH, import_card
from cogs.ui.files import read_attachment
from cogs.ui.markup import plain
from cogs.ui.views import MemberView, confirm

NEXT_STEPS = {
    Kind.CHARACTER: "Play with `/session new`.",
    Kind.WORLD: "Play with `/session new`.",
    Kind.RULE: "Switch it on with `/rules add`.",
}
REPLACING = (
    "Replacing it changes every session that plays with it, and cannot be undone. "
    "To keep both, cancel and import this one with the `name` option."
)


async def import_entry(
    engine: Engine, interaction: Interaction, kind: Kind, file: discord.Attachment, name: str | None
) -> None:
    """Add a file to the server's library, asking before it replaces an entry of the same name."""
    imported = await read_attachment(file, partial(read_entry, expected=kind))
    if name:
        imported = replace(imported, entry=imported.entry.model_copy(update={"name": name}), alias="")
    try:
        await _add(engine, interaction, imported, overwrite=False)
    except NameTakenError as clash:
        detail = f"{plain(str(clash), 500)} {REPLACING}"
        await confirm(interaction, "Replace it?", detail, lambda press: _add(engine, press, imported, overwrite=True))


async def answer_with_whole_text(interaction: Interaction, embed: discord.Embed, text: str) -> None:
    """Answer with a card, and with its text as a file if the card cannot hold it all."""
    if len(text) <= SHOWN_LENGTH:
        await answer(interaction, embed=embed)
    else:
        await answer(interaction, embed=embed, file=discord.File(io.BytesIO(text.encode()), "whole-text.txt"))


async def ask_to_delete_entry(engine: Engine, interaction: Interaction, kind: Kind, name: str) -> None:
    """Say how many sessions use an entry, and delete it on Confirm."""
    item, sessions = await engine.library_editor.deletable(actor_of(interaction), kind, name)

    async def delete(press: Interaction) -> None:
        await engine.library_editor.delete(actor_of(press), kind, item.entry.name)
        await answer(press, f"**{plain(item.entry.name)}** is deleted from the library.")

    use = f"It stays in the {counted(sessions, 'session')} playing with it." if sessions else "No session uses it."
    detail = f"This deletes 1 {kind} from the library for good. {use}"
    await confirm(interaction, f"Delete {plain(item.entry.name)}?", detail, delete)


async def _add(engine: Engine, interaction: Interaction, imported: Imported, *, overwrite: bool) -> None:
    entry = await engine.library_editor.add(actor_of(interaction), imported, overwrite=overwrite)
    persona = imported.persona
    view = discord.utils.MISSING
    if persona:
        view = MemberView(interaction, {"Use as persona": lambda press: set_persona(engine, press, persona)})
    await answer(interaction, embed=import_card(imported, entry, NEXT_STEPS[entry.kind]), view=view)
