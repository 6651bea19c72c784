"""Small ways of wording things that every layer needs."""

import re
import time
from collections.abc import Sequence

CODE = r"```.*?```|`[^`\n]++`"
COMMENT = r"<!--.*?(?:--!?>|\Z)"
_CODE_OR_COMMENT = re.compile(rf"(?P<code>{CODE})|(?<!\s)\s*+{COMMENT}|{COMMENT}", re.DOTALL)
_BASE64 = r"(?:[\w+/=%-]++|(?<=[\w+/]{60})\n(?=[\w+/=]{60}))*+"  # on one line, or wrapped
_EMBEDDED_FILE = re.compile(r"data:[\w/+.;=-]{0,100};base64," + _BASE64, re.ASCII)


def without_embedded_files(text: str) -> str:
    """The text without the base64 of any `data:` address, which means nothing to a reader or a model."""
    return _EMBEDDED_FILE.sub("", text) if ";base64," in text else text


def without_comments(text: str) -> str:
    """A character's text as players see it. Cards keep what is for the model alone in HTML comments."""
    if "<!--" not in text:
        return text
    return _CODE_OR_COMMENT.sub(_code_or_gap, text).strip() or "…"


def _code_or_gap(found: re.Match[str]) -> str:
    """The space before a comment stays only where no other follows it."""
    if found["code"]:
        return found[0]
    before = found[0].partition("<!--")[0]
    return "" if found.string[found.end() : found.end() + 1].isspace() else before


def excerpt(text: str, length: int) -> str:
    """One line of at most that many characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def join_names(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("year", 31_536_000), ("month", 2_592_000), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
