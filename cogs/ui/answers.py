"""Answering an interaction: in time, privately by default, and in one way for every error."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import aiohttp
import discord
from discord import app_commands

from bot.errors import explain
from cogs.context import Interaction
from cogs.delivery.errors import ClosedError
from cogs.ui.markup import alert

log = logging.getLogger(__name__)

GRACE_SECONDS = 0.1  # an answer that is ready by then takes one call instead of two
FORM_GRACE_SECONDS = 2.0  # of the 3 that Discord allows for a first response
REFUSED_UPLOADS = (20009, 400001)  # explicit content, and a server whose uploads Discord has limited
DENIED = "Discord would not let me do that here. Ask an admin to check my permissions in this channel."
OBJECTIONS = {  # by Discord's error code
    20009: "Discord refused that file, because its filter took it for explicit content.",
    400001: "Discord refused that file, because it has limited uploads on this server.",
    160006: "This server has as many open threads as Discord allows. Close some, and try again.",
    200000: "This server's AutoMod blocked my message. Ask a moderator to look at its rules.",
    200001: "This server's AutoMod blocked the thread's name. Ask a moderator to look at its rules.",
}


class _Receipt:
    """Tells Discord that an answer is on its way, unless the answer comes first."""

    def __init__(self, interaction: Interaction, in_place: bool) -> None:
        self._interaction = interaction
        self._in_place = in_place and interaction.type is discord.InteractionType.component
        self._timer = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._defer)
        self._form_deadline = asyncio.get_running_loop().time() + FORM_GRACE_SECONDS
        self._deferring: asyncio.Task[object] | None = None
        self.thinking = False

    def postpone(self) -> None:
        if not self._deferring:
            self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_at(self._form_deadline, self._defer)

    async def send_now(self) -> None:
        if not (self._deferring or self._interaction.response.is_done()):
            self._defer()
        await self.withdraw()

    async def withdraw(self) -> None:
        self._timer.cancel()
        if self._deferring:
            await self._deferring

    def _defer(self) -> None:
        self.thinking = not self._in_place
        self._deferring = asyncio.create_task(self._interaction.response.defer(ephemeral=True, thinking=self.thinking))


def accept(interaction: Interaction, *, in_place: bool = True) -> None:
    """From now on, the work can take as long as it needs. A button that works `in_place` is not shown as thinking."""
    interaction.extras[_Receipt] = _Receipt(interaction, in_place)


def is_accepted(interaction: Interaction) -> bool:
    return _Receipt in interaction.extras


def expect_form(interaction: Interaction) -> None:
    """Defer as late as Discord allows, because a form has to be the first response."""
    interaction.extras[_Receipt].postpone()


async def hold(interaction: Interaction) -> None:
    """Make sure that no receipt is sent from now on, and wait for one that is on its way."""
    await interaction.extras[_Receipt].withdraw()


async def acknowledge(interaction: Interaction) -> None:
    """Take a button's press now, with no answer."""
    await hold(interaction)
    if not interaction.response.is_done():
        await interaction.response.defer()


async def answer(interaction: Interaction, content: str | None = None, *, public: bool = False, **parts: Any) -> int:
    """A new message, whose id is the result. `parts` are an embed, a view or a file."""
    if "file" in parts:  # an upload can take longer than a first response may
        await interaction.extras[_Receipt].send_now()
    await hold(interaction)
    if not interaction.response.is_done():
        sent = await interaction.response.send_message(content, ephemeral=not public, **parts)
        return sent.message_id or 0
    receipt = interaction.extras[_Receipt]
    if receipt.thinking and not public:  # Discord has deprecated the follow-up that takes a receipt's place
        files = [parts.pop("file")] if "file" in parts else []
        shown = await interaction.edit_original_response(content=content, attachments=files, **parts)
        receipt.thinking = False  # only now: if Discord refuses the file, the next answer takes the receipt's place
        return shown.id
    if receipt.thinking:  # the first follow-up would be as private as the receipt
        receipt.thinking = False
        posted = await _post(interaction, content, parts)
        await interaction.edit_original_response(content=content)
        if posted:
            return posted.id
    return (await interaction.followup.send(content or "", ephemeral=not public, wait=True, **parts)).id


async def _post(interaction: Interaction, content: str | None, parts: dict[str, Any]) -> discord.Message | None:
    with suppress(ClosedError):
        if isinstance(interaction.channel, discord.Thread):
            return await interaction.client.threads.post(interaction.channel, content, **parts)
    return None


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
        await answer(interaction, alert(reason(error)), **parts)
    except discord.HTTPException as refusal:
        log.warning("An error could not be shown: Discord answered %d.", refusal.status)


def reason(error: BaseException) -> str:
    match error:
        case discord.HTTPException(code=code) if code in OBJECTIONS:
            return OBJECTIONS[code]
        case discord.Forbidden():
            return DENIED
        case discord.DiscordServerError() | aiohttp.ClientError():
            return "Discord is having trouble just now. Try again in a minute."
        case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
            return "That command has just changed. Reload Discord, and try again."
        case app_commands.TransformerError():
            return "One of the options is not what this command takes. Choose it from the list."
    return explain(error)
