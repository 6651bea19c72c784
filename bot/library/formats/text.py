"""Text that is safe to store, and names that are safe to show."""

import re

from bot.errors import BadFileError
from bot.library.entries import NAME_LENGTH

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BREAKS = re.compile(r" ?[\x00-\x1f\x7f-\x9f\u2028\u2029]+ *")


def decode(data: bytes) -> str:
    """UTF-8 text with Unix line ends."""
    try:
        text = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise BadFileError("This file is not UTF-8 text. If it is text, save it again with the encoding UTF-8.")
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Without NULs and halves of emoji, which SQLite and JSON cannot hold."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("", text)


def clean_name(name: str) -> str:
    """A name on one line, and short enough to show."""
    start = name.lstrip()[: 10 * NAME_LENGTH]
    return _BREAKS.sub(" ", storable(start)).strip()[:NAME_LENGTH].rstrip()


def split_filename(filename: str) -> tuple[str, str]:
    """The stem, fit to be a name, and the extension in lower case."""
    base = re.split(r"[/\\]", filename)[-1]
    stem, extension = base.rsplit(".", 1) if "." in base else (base, "")
    return clean_name(stem) or "Unnamed", extension.lower()
