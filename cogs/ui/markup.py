"""Discord's markup. A member's text is escaped, so that it cannot format a card or hide a link in one."""

import re

from bot.errors import NotFoundError
from bot.records import Anchor, Session, SessionHeading
from bot.text import excerpt
from cogs.delivery.limits import MESSAGE_LENGTH

_MARKUP = re.compile(r"[\\*~`|\[\]]|<(?=[@#/:]|[at]:)|(?<![^\W_])_|_(?![^\W_])|^[>#-]")
_HIDDEN_LINK_OR_MENTION = re.compile(r"(?<=\])\(|(?<=<)@")
_MESSAGE_LINK_OR_ID = re.compile(r"(?:\S*/channels/\d+/\d+/|\d+-|#)?(\d{1,19})/?")


def plain(text: str, length: int = 160) -> str:
    """Escape all markup, on one line. `length` counts the escapes too, so that a page always holds its lines."""
    line = _MARKUP.sub(r"\\\g<0>", excerpt(text, length))
    if len(line) <= length:
        return line
    return line[: length - 1].rstrip("\\") + "…"


def prose(text: str, length: int) -> str:
    """Escape mentions, and links that hide where they lead. Lines and emphasis stay."""
    return clip(_HIDDEN_LINK_OR_MENTION.sub(r"\\\g<0>", text.strip()[: length + 1]), length)


def alert(text: str) -> str:
    """An error, as a whole message."""
    return prose(f"⚠️ {text}", MESSAGE_LENGTH)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def jump_link(guild: int, anchor: Anchor | None, turn: int) -> str:
    """A link to a turn, or else the number that `/memory forget` and `/session fork` take."""
    if not anchor:
        return f"`#{turn}`"
    return f"[jump](https://discord.com/channels/{guild}/{anchor.thread}/{anchor.id})"


def session_title(session: Session | SessionHeading) -> str:
    return session.title or "Untitled"


def relative_time(moment: float) -> str:
    return f"<t:{int(moment)}:R>"


def parse_message_id(text: str) -> int:
    """The id in a message's link, or typed by itself."""
    match = _MESSAGE_LINK_OR_ID.fullmatch(text.strip())
    if not match or int(match[1]) >= 2**63:
        raise NotFoundError("That is not a message's link or id. Choose one from the list, or use Copy Message Link.")
    return int(match[1])
