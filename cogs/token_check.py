"""Asks Discord about a token, without connecting to the gateway."""

import asyncio
from dataclasses import dataclass

import discord

from bot.errors import ThreadbardError
from cogs.delivery.errors import CALL_ERRORS

PORTAL = "https://discord.com/developers/applications"
PATIENCE = 20  # seconds
WRONG_TOKEN = f"Discord does not accept DISCORD_TOKEN: reset the token under Bot at {PORTAL} and use the new one."
MISSING_INTENT = f"The bot may not read messages: switch on Message Content Intent under Bot at {PORTAL} and save."
UNREACHABLE = "Discord cannot be reached: check this machine's connection and try again."


@dataclass(frozen=True, slots=True)
class Application:
    id: int
    name: str
    reads_messages: bool

    def require_intent(self) -> None:
        if not self.reads_messages:
            raise ThreadbardError(MISSING_INTENT)


async def look_up(token: str) -> Application:
    if not (token.isascii() and token.isprintable()):
        raise ThreadbardError(WRONG_TOKEN)
    try:
        async with discord.Client(intents=discord.Intents.none()) as client, asyncio.timeout(PATIENCE):
            await client.login(token)
    except discord.LoginFailure:
        raise ThreadbardError(WRONG_TOKEN) from None
    except CALL_ERRORS:
        raise ThreadbardError(UNREACHABLE) from None
    flags = client.application_flags
    reads_messages = flags.gateway_message_content or flags.gateway_message_content_limited
    return Application(client.application_id or 0, str(client.user and client.user.name), reads_messages)
