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
MAX_LORE_KEYS = 50_000  # of one card or book, secondary keys included
MAX_MACRO_KEYS = 1_000  # those among them that hold a macro, which are worked out anew each turn
MAX_KEY_LENGTH = 2_000
MAX_CHANCE_MACROS = 1_000  # rolls and random choices in one card or book
MAX_RULE_CHANCE_MACROS = 20
MAX_RULE_LENGTH = 32_000
MAX_RULES = 100  # of one session
MAX_MESSAGES = 200_000
MAX_NOTES = 10_000  # the pins, rules and personas of one archive
MAX_PIXELS = 50_000_000
PORTRAIT_SIDE = 512


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise BadFileError(f"{what} is too large: the limit is {limit // MB} MB. Shorten or split it, and try again.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise BadFileError(f"There are too many {things}: the limit is {limit:,}. Reduce them, and try again.")


def check_length(length: int, limit: int, what: str) -> None:
    if length > limit:
        raise BadFileError(f"{what} is too long: the limit is {limit:,} characters. Shorten it, and try again.")
