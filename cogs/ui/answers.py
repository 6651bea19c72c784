"""Answering an interaction: in time, privately by default, and in one way for every error."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import aiohttp
import discord
from discord import Interaction, app_commands

from bot.errors import explain
from cogs.delivery.errors import ClosedError
from cogs.ui.markup import alert
from cogs.ui.remedies import REMEDIES

log = logging.getLogger(__name__)

GRACE_SECONDS = 0.1  # an answer that is ready by then takes one call instead of two
FORM_GRACE_SECONDS = 2.0  # of the 3 that Discord allows for a first response
DENIED = "Discord would not let me do that here. Ask an admin to check my permissions in this channel."
REFUSED_UPLOADS = {  # by Discord's error code
    20009: "Discord refused that file, because its filter took it for explicit content.",
    400001: "Discord refused that file, because it has limited uploads on this server.",
}
REFUSALS = REFUSED_UPLOADS | {
    160006: "This server has as many open threads as Discord allows. Close some, and try again.",
    200000: "This server's AutoMod blocked my message. Ask a moderator to look at its rules.",
    200001: "This server's AutoMod blocked the thread's name. Ask a moderator to look at its rules.",
}


class _Deferral:
    """Tells Discord that an answer is on its way, unless the answer comes first."""

    def __init__(self, interaction: Interaction, *, in_place: bool) -> None:
        self._interaction = interaction
        self._in_place = in_place and interaction.type is discord.InteractionType.component
        self._loop = asyncio.get_running_loop()
        self._started = self._loop.time()
        self._timer = self._loop.call_later(GRACE_SECONDS, self._send)
        self._sending: asyncio.Task[object] | None = None
        self.shows_thinking = False

    def wait_longer(self, seconds: float) -> None:
        """Send it that long after the start instead."""
        if not self._sending:
            self._timer.cancel()
            self._timer = self._loop.call_at(self._started + seconds, self._send)

    async def send_now(self) -> None:
        if not (self._sending or self._interaction.response.is_done()):
            self._send()
        await self.cancel()

    async def cancel(self) -> None:
        """Do not send it, or wait for it if it is on its way."""
        self._timer.cancel()
        if self._sending:
            await self._sending

    def _send(self) -> None:
        self.shows_thinking = not self._in_place
        deferring = self._interaction.response.defer(ephemeral=True, thinking=self.shows_thinking)
        self._sending = asyncio.create_task(deferring)


def defer_if_slow(interaction: Interaction, *, in_place: bool = True) -> None:
    """Let the work take as long as it needs. A button that works `in_place` is not shown as thinking."""
    interaction.extras[_Deferral] = _Deferral(interaction, in_place=in_place)


def is_being_handled(interaction: Interaction) -> bool:
    return _Deferral in interaction.extras


def expect_form(interaction: Interaction) -> None:
    """Defer as late as Discord allows, because a form has to be the first response."""
    _deferral(interaction).wait_longer(FORM_GRACE_SECONDS)


async def claim_first_response(interaction: Interaction) -> bool:
    """Stop the deferral, and return whether the first response is still to be sent."""
    await _deferral(interaction).cancel()
    return not interaction.response.is_done()


async def acknowledge(interaction: Interaction) -> None:
    """Take a button's press now, with no answer."""
    if await claim_first_response(interaction):
        await interaction.response.defer()


async def answer(interaction: Interaction, content: str | None = None, **parts: Any) -> None:
    """Send a message that only the member sees. `parts` are an embed, a view or a file."""
    deferral = _deferral(interaction)
    if "file" in parts:  # an upload can take longer than a first response may
        await deferral.send_now()
    if await claim_first_response(interaction):
        await interaction.response.send_message(content, ephemeral=True, **parts)
    elif deferral.shows_thinking:  # Discord has deprecated the follow-up that replaces "thinking"
        files = [parts.pop("file")] if "file" in parts else []
        await interaction.edit_original_response(content=content, attachments=files, **parts)
        deferral.shows_thinking = False  # only now: if Discord refuses the file, the next answer replaces it
    else:
        await interaction.followup.send(content or "", ephemeral=True, wait=True, **parts)


async def answer_publicly(
    interaction: Interaction, content: str, post: Callable[..., Awaitable[discord.Message]], **parts: Any
) -> int:
    """Send a message that everyone sees, and return its id.

    After a deferral the first follow-up would be as private as "thinking" was, so then it goes through `post`.
    """
    if await claim_first_response(interaction):
        sent = await interaction.response.send_message(content, **parts)
        return sent.message_id or 0
    deferral = _deferral(interaction)
    if deferral.shows_thinking:
        deferral.shows_thinking = False
        posted = None
        if isinstance(interaction.channel, discord.Thread):
            with suppress(ClosedError):
                posted = await post(interaction.channel, content, **parts)
        await interaction.edit_original_response(content=content)
        if posted:
            return posted.id
    followup = await interaction.followup.send(content, wait=True, **parts)
    return followup.id


async def edit_answer(interaction: Interaction, content: str | None = None, **parts: Any) -> None:
    """Replace the message whose button was pressed, or else the first answer."""
    parts = {"content": content, "embed": None, "view": None} | parts
    if await claim_first_response(interaction):
        await interaction.response.edit_message(**parts)
    else:
        await interaction.edit_original_response(**parts)


async def answer_with_error(interaction: Interaction, error: BaseException, **parts: Any) -> None:
    """Tell the member what went wrong. Commands, buttons and forms all end here."""
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    if not is_being_handled(interaction):
        defer_if_slow(interaction)
    try:
        await answer(interaction, alert(reason(error)), **parts)
    except discord.HTTPException as refusal:
        log.warning("An error could not be shown: Discord answered %d.", refusal.status)


def reason(error: BaseException) -> str:
    """What to tell a member about an error."""
    match error:
        case discord.HTTPException(code=code) if code in REFUSALS:
            return REFUSALS[code]
        case discord.Forbidden():
            return DENIED
        case discord.DiscordServerError() | aiohttp.ClientError():
            return "Discord is having trouble just now. Try again in a minute."
        case discord.HTTPException(status=status, code=code):
            return f"Discord refused that with status {status} and error {code}. {explain(error)}"
        case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
            return "That command has just changed. Reload Discord, and try again."
        case app_commands.TransformerError():
            return "One of the options is not what this command takes. Choose it from the list."
    return explain(error, REMEDIES)


def _deferral(interaction: Interaction) -> _Deferral:
    deferral: _Deferral = interaction.extras[_Deferral]
    return deferral
