"""Members' text inside ours. It stays text: it cannot format a card, or hide a link in one."""

import re

from bot.errors import NotFoundError
from bot.records import Anchor, Session
from bot.text import excerpt
from cogs.delivery.limits import MESSAGE_LENGTH

_MARKUP = re.compile(r"[\\*~`|\[\]]|<(?=[@#/:]|[at]:)|(?<![^\W_])_|_(?![^\W_])|^[>#-]")
_DISGUISE = re.compile(r"(?<=\])\(|(?<=<)@")
_REFERENCE = re.compile(r"(?:\S*/channels/\d+/\d+/|\d+-|#)?(\d{1,19})/?")


def plain(text: str, length: int = 160) -> str:
    """One line, exactly as it was typed. `length` counts the escapes too, so that a page always holds its lines."""
    line = _MARKUP.sub(r"\\\g<0>", excerpt(text, length))
    return line if len(line) <= length else line[: length - 1].rstrip("\\") + "…"


def prose(text: str, length: int) -> str:
    """Keeps its lines and its emphasis, but not a mention, or a link that hides where it leads."""
    return clipped(_DISGUISE.sub(r"\\\g<0>", text.strip()[: length + 1]), length)


def alert(text: str) -> str:
    """An error, as a whole message."""
    return prose(f"⚠️ {text}", MESSAGE_LENGTH)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def jump(guild: int, anchor: Anchor | None, turn: int) -> str:
    """The way to a turn: a link, or the number that `/memory forget` and `/session fork` take."""
    return f"[jump](https://discord.com/channels/{guild}/{anchor.thread}/{anchor.id})" if anchor else f"`#{turn}`"


def title(session: Session) -> str:
    return session.title or "Untitled"


def when(moment: float) -> str:
    return f"<t:{int(moment)}:R>"


def reference(text: str) -> int:
    """The id in a message's link, or typed by itself."""
    match = _REFERENCE.fullmatch(text.strip())
    if not match or int(match[1]) >= 2**63:
        raise NotFoundError("That is not a message's link or id. Choose one from the list, or use Copy Message Link.")
    return int(match[1])
