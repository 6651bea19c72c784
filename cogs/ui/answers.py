"""Answering an interaction: in time, privately by default, and in one way for every error."""

import asyncio
import logging
from typing import Any

import discord
from discord import app_commands

from bot.errors import explain
from cogs.context import Interaction
from cogs.ui.markup import prose

log = logging.getLogger(__name__)

GRACE_SECONDS = 0.1  # an answer that is ready by then takes one call instead of two
MESSAGE_LENGTH = 2000
DENIED = "Discord would not let me do that here. Ask an admin to check my permissions in this channel."


class _Receipt:
    """Tells Discord that an answer is on its way, unless the answer comes first."""

    def __init__(self, interaction: Interaction) -> None:
        self._interaction = interaction
        self._timer = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._defer)
        self._deferring: asyncio.Task[object] | None = None
        self.thinking = False

    async def withdraw(self) -> None:
        self._timer.cancel()
        if self._deferring:
            await self._deferring

    def _defer(self) -> None:
        self.thinking = self._interaction.type is not discord.InteractionType.component
        self._deferring = asyncio.create_task(self._interaction.response.defer(ephemeral=True, thinking=self.thinking))


def accept(interaction: Interaction) -> None:
    """From now on, the work can take as long as it needs."""
    interaction.extras[_Receipt] = _Receipt(interaction)


def is_accepted(interaction: Interaction) -> bool:
    return _Receipt in interaction.extras


async def hold(interaction: Interaction) -> None:
    """For a callback that opens a form, which has to be the first response."""
    await interaction.extras[_Receipt].withdraw()


async def acknowledge(interaction: Interaction) -> None:
    """Take a button's press now, with no answer."""
    await hold(interaction)
    if not interaction.response.is_done():
        await interaction.response.defer()


async def answer(interaction: Interaction, content: str | None = None, *, public: bool = False, **parts: Any) -> int:
    """A new message, whose id is the result. `parts` are an embed, a view or a file."""
    await hold(interaction)
    if not interaction.response.is_done():
        sent = await interaction.response.send_message(content, ephemeral=not public, **parts)
        return sent.message_id or 0
    receipt = interaction.extras[_Receipt]
    if receipt.thinking and public:  # the first follow-up would be as private as the receipt
        await interaction.edit_original_response(content="Done.")
    receipt.thinking = False
    return (await interaction.followup.send(content or "", ephemeral=not public, wait=True, **parts)).id


async def revise(interaction: Interaction, content: str | None = None, **parts: Any) -> None:
    """Replace the message whose button was pressed, or else the first answer."""
    await hold(interaction)
    parts = {"content": content, "embed": None, "view": None} | parts
    if interaction.response.is_done():
        await interaction.edit_original_response(**parts)
    else:
        await interaction.response.edit_message(**parts)


async def apologise(interaction: Interaction, error: BaseException, **parts: Any) -> None:
    """The one handler for commands, buttons and forms."""
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    if not is_accepted(interaction):
        accept(interaction)
    try:
        await answer(interaction, reason(error), **parts)
    except discord.HTTPException as refusal:
        log.warning("An error could not be shown: Discord answered %d.", refusal.status)


def reason(error: BaseException) -> str:
    match error:
        case discord.Forbidden():
            return DENIED
        case discord.DiscordServerError():
            return "Discord is having trouble just now. Try again in a minute."
        case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
            return "That command has just changed. Reload Discord, and try again."
        case app_commands.TransformerError():
            return "One of the options is not what this command takes. Choose it from the list."
    return prose(explain(error), MESSAGE_LENGTH)
