"""How much a file may hold. Each figure lies well above what real collections contain."""

from bot.errors import BadFileError

MB = 1024 * 1024

MAX_FILE_BYTES = 256 * MB  # a CHARX file is mostly pictures and sound, which stay packed
MAX_STORY_BYTES = 128 * MB  # a chat, or all that an archive unpacks to
MAX_DOCUMENT_BYTES = 32 * MB  # a card's or book's text, with any pictures embedded in it
MAX_ENTRY_BYTES = 8 * MB  # what is kept of that
MAX_EXTENSION_BYTES = 64 * 1024
MAX_PIECES = 100_000  # files in a zip, chunks in a PNG
MAX_DEPTH = 64
MAX_JSON_VALUES = 10_000_000
MAX_JSON_CONTAINERS = 2_000_000
MAX_YAML_VALUES = 300_000
MAX_ALIASED_CHARACTERS = 1_000_000
MAX_LORE_ENTRIES = 10_000
MAX_MESSAGES = 200_000
MAX_NOTES = 10_000  # the pins, rules and personas of one archive
MAX_PIXELS = 50_000_000
PORTRAIT_SIDE = 512


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise BadFileError(f"{what} is too large: the limit is {limit // MB} MB. Shorten or split it, and try again.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise BadFileError(f"This file has too many {things}: the limit is {limit:,}. Reduce them, and try again.")
