"""What can stand between a reply and its thread."""

import asyncio
from collections.abc import Awaitable, Callable

import aiohttp
import discord

from bot.errors import RejectedError, ThreadbardError

# What one of discord.py's own calls can end in. A timeout is an OSError.
CALL_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

BLOCKED_BY_AUTOMOD = 200_000

# Seconds to wait before each further try.
BACKOFF = (0, 0.5, 1, 2, 4, 8)


class DeliveryError(ThreadbardError):
    """Discord does not show what the story holds."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"I can't show the reply, because {cause}. The story is saved. {remedy}")


class ClosedError(DeliveryError):
    """The thread takes no messages from the bot."""


class GoneError(ClosedError):
    def __init__(self) -> None:
        super().__init__("its thread is gone", "Use `/session continue` to go on in a new one.")


class LockedError(ClosedError):
    def __init__(self) -> None:
        super().__init__("its thread is locked", "Ask a moderator to unlock it.")


class DeniedError(ClosedError):
    def __init__(self) -> None:
        super().__init__(
            "I lack a permission in its thread", "Ask an admin to give me View Channel and Send Messages in Threads."
        )


class RefusedError(DeliveryError, RejectedError):
    """Discord objects to the message itself."""

    def __init__(self, status: int, code: int) -> None:
        cause = f"Discord refused it with status {status}"
        if code:
            cause += f" and error {code}"
        remedy = "If it happens again, give the bot's operator that number."
        if code == BLOCKED_BY_AUTOMOD:
            remedy = "That is this server's AutoMod, so ask a moderator to look at its rules."
        super().__init__(cause, remedy)


class SetbackError(DeliveryError):
    """The call had no effect, and another try can succeed."""

    def __init__(self) -> None:
        super().__init__("Discord is not taking messages just now", "Try again in a minute.")


class OutageError(SetbackError):
    """The call failed, but may have had its effect all the same."""


class ArchivedError(SetbackError):
    pass


class UnknownMessageError(SetbackError):
    pass


class UnknownWebhookError(SetbackError):
    pass


async def persist(attempt: Callable[[], Awaitable[None]]) -> None:
    """Try again after a setback, a few times. Each attempt starts from what is known by then."""
    for delay in BACKOFF:
        try:
            return await attempt()
        except SetbackError:
            await asyncio.sleep(delay)
    return await attempt()
