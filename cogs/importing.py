"""Bringing a file into the server's library, whichever command it came through."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord

from bot.errors import NameTakenError
from bot.library.formats.read import Imported, read_entry
from bot.records import Kind
from cogs.context import Interaction, actor_of
from cogs.persona import adopt
from cogs.ui import files
from cogs.ui.answers import answer, revise
from cogs.ui.entry_cards import import_card
from cogs.ui.markup import prose
from cogs.ui.views import OwnView, confirm

NEXT_STEPS = {
    Kind.CHARACTER: "Play with `/session new`.",
    Kind.WORLD: "Play with `/session new`.",
    Kind.RULE: "Switch it on with `/rules add`.",
}


async def import_file(interaction: Interaction, kind: Kind, file: discord.Attachment, name: str | None = None) -> None:
    actor_of(interaction)
    imported = await files.receive(file, partial(read_entry, expected=kind))
    if name:
        imported = replace(imported, entry=imported.entry.model_copy(update={"name": name}), alias="")
    await add(interaction, imported)


async def add(interaction: Interaction, imported: Imported) -> None:
    """Asks before it replaces an entry of the same name."""
    try:
        await _add(interaction, imported, answer, overwrite=False)
    except NameTakenError as clash:
        detail = (
            f"{prose(str(clash), 500)} Replacing it changes every session that plays with it, and cannot be undone."
        )
        advice = "To keep both, cancel and give this one another name."
        await confirm(
            interaction, "Replace it?", f"{detail} {advice}", lambda press: _add(press, imported, revise, True)
        )


async def _add(
    interaction: Interaction, imported: Imported, show: Callable[..., Awaitable[object]], overwrite: bool
) -> None:
    entry = await interaction.client.engine.curator.add(actor_of(interaction), imported, overwrite=overwrite)
    parts: dict[str, object] = {"embed": import_card(imported, entry, NEXT_STEPS[entry.kind])}
    if persona := imported.persona:
        parts["view"] = OwnView(interaction, {"Use as persona": lambda press: adopt(press, persona)})
    await show(interaction, **parts)
