"""Why a reply cannot be shown, and which of those reasons are worth another try."""

from collections.abc import Awaitable, Callable

import aiohttp
import discord
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_chain, wait_fixed

from bot.errors import RejectedError, ThreadbardError

# What one of discord.py's own calls can end in. A timeout is an OSError.
CALL_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

BLOCKED_BY_AUTOMOD = 200_000

RETRY_DELAYS_SECONDS = (0, 0.5, 1, 2, 4, 8)


class DeliveryError(ThreadbardError):
    """Discord does not show what the story holds."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"I can't show the reply, because {cause}. The story is saved. {remedy}")


class ClosedError(DeliveryError):
    """The thread takes no messages from the bot."""


class GoneError(ClosedError):
    """The thread is deleted, or the bot has left its server."""

    def __init__(self) -> None:
        super().__init__("its thread is gone", "Use `/session continue` to go on in a new one.")


class LockedError(ClosedError):
    """The thread is locked."""

    def __init__(self) -> None:
        super().__init__("its thread is locked", "Ask a moderator to unlock it.")


class DeniedError(ClosedError):
    """The bot may not see the thread, or post in it."""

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


class RetryableError(DeliveryError):
    """The call had no effect, and another try can succeed."""

    def __init__(self) -> None:
        super().__init__("Discord is not taking messages just now", "Try again in a minute.")


class OutageError(RetryableError):
    """The call failed, but may have had its effect all the same."""


class ArchivedError(RetryableError):
    """The thread has to be reopened first."""


class UnknownMessageError(RetryableError):
    """The message is deleted or cannot be edited, so it has to be posted again."""


class UnknownWebhookError(RetryableError):
    """The webhook is deleted, so another has to be used."""


async def with_retries(call: Callable[[], Awaitable[None]]) -> None:
    """Await `call`, and again a few times after a `RetryableError`. Each try starts from what is known by then."""
    async for attempt in AsyncRetrying(
        retry=retry_if_exception_type(RetryableError),
        wait=wait_chain(*map(wait_fixed, RETRY_DELAYS_SECONDS)),
        stop=stop_after_attempt(len(RETRY_DELAYS_SECONDS) + 1),
        reraise=True,
    ):
        with attempt:
            await call()
