"""The one family of errors that are fit to show a player or an operator."""

import logging
import secrets

from bot.remedies import Remedy, Wording, with_remedy

log = logging.getLogger(__name__)


class ThreadbardError(Exception):
    """Its text says what happened and what to do next, and holds no key.

    A next step that takes a command or a permission is not in the text but in `remedy`, for the front end to word.
    """

    def __init__(self, text: str = "", remedy: Remedy | None = None) -> None:
        super().__init__(text)
        self.remedy = remedy


class NotFoundError(ThreadbardError):
    """Nothing of that id or name is within the caller's sight."""


class ForbiddenError(ThreadbardError):
    """The caller may not do that."""


class StaleError(ThreadbardError):
    """The story has moved on since the button or form was shown."""


class NameTakenError(ThreadbardError):
    """The library has an entry of that name, which the caller may replace."""


class BadFileError(ThreadbardError):
    """A file cannot be imported."""


class SettingsError(ThreadbardError):
    """A setting is missing or has a bad value."""


class StorageError(ThreadbardError):
    """The state directory cannot be read or written."""


class RejectedError(ThreadbardError):
    """The front end will not show that text, however often it is asked."""


class LimitError(ThreadbardError):
    """A daily spending limit has been reached."""


class ModelError(ThreadbardError):
    """The model gave no usable answer, retries and the fallback included."""


class UnusableAnswerError(ModelError):
    """The model works, but would not write this: its answer was blank, filtered or not what was asked for."""


class ContextOverflowError(ModelError):
    """The model found the prompt too long."""


def explain(error: BaseException, wording: Wording | None = None) -> str:
    """What to tell the player. An unforeseen error is logged under a reference instead of being shown."""
    if isinstance(error, ThreadbardError):
        return with_remedy(str(error), error.remedy, wording or {})
    reference = secrets.token_hex(3)
    log.error("Unexpected error %s", reference, exc_info=error)
    return f"Something went wrong on my side. Try again; if it persists, give the operator this reference: {reference}."
