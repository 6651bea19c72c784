"""The ways in which Discord says no."""

from enum import Enum


class Error(Enum):
    """An HTTP status and Discord's own code."""

    UNAUTHORIZED = 401, 0
    UNKNOWN_ROUTE = 404, 0
    RATE_LIMITED = 429, 0
    TOO_MANY_OLD_EDITS = 429, 30046
    UNKNOWN_CHANNEL = 404, 10003
    UNKNOWN_GUILD = 404, 10004
    UNKNOWN_MEMBER = 404, 10007
    UNKNOWN_MESSAGE = 404, 10008
    UNKNOWN_WEBHOOK = 404, 10015
    UNKNOWN_INTERACTION = 404, 10062
    EXPLICIT_CONTENT = 400, 20009
    TOO_MANY_WEBHOOKS = 400, 30007
    TOO_LARGE = 413, 40005
    ALREADY_ANSWERED = 400, 40060
    TAG_REQUIRED = 400, 40067
    MISSING_ACCESS = 403, 50001
    NOT_THE_AUTHOR = 403, 50005
    EMPTY_MESSAGE = 400, 50006
    NOT_A_TEXT_CHANNEL = 400, 50008
    MISSING_PERMISSIONS = 403, 50013
    WRONG_CHANNEL_TYPE = 400, 50024
    INVALID_WEBHOOK_TOKEN = 401, 50027
    INVALID_FORM_BODY = 400, 50035
    THREAD_ARCHIVED = 400, 50083
    THREAD_EXISTS = 400, 160004
    THREAD_LOCKED = 403, 160005
    UPLOADS_LIMITED = 403, 400001


class Refused(Exception):  # noqa: N818
    """Discord turns down a bot's call, or its client does not offer a member that action."""

    def __init__(self, error, detail="", **extra):
        super().__init__(error.name.replace("_", " ").capitalize() + (f": {detail}" if detail else ""))
        self.status, code = error.value
        self.body = {"code": code, "message": str(self), **extra}


class Unanswered(AssertionError):  # noqa: N818
    """The member sees "The application did not respond"."""


def need(condition, error, detail=""):
    """Return the condition's value, if it is true."""
    if not condition:
        raise Refused(error, detail)
    return condition


def valid(condition, detail):
    return need(condition, Error.INVALID_FORM_BODY, detail)
