"""How much a file may hold. Each figure lies above what people really bring, and keeps a refusal quick."""

from bot.errors import BadFileError

MB = 1024 * 1024

# Any file
MAX_FILE_BYTES = 256 * MB  # a large card is mostly pictures and sound, which are never read
MAX_PIECES = 20_000  # files in a zip, chunks in a PNG
MAX_PICTURE_BYTES = 32 * MB
MAX_EXIF_CARD_BYTES = 2 * MB
MAX_PIXELS = 4096 * 4096
PORTRAIT_SIDE = 512

# A document: JSON, YAML or text that is parsed all at once
MAX_DOCUMENT_BYTES = 16 * MB
MAX_DEPTH = 64
MAX_JSON_VALUES = 400_000
MAX_JSON_CONTAINERS = 150_000
MAX_YAML_VALUES = 50_000
MAX_ALIASED_CHARACTERS = 200_000

# A character, world or rule
MAX_ENTRY_BYTES = 8 * MB
MAX_EXTENSION_BYTES = 64 * 1024
MAX_LIST_ITEMS = 1_000  # a card's greetings, tags or extensions
MAX_LORE_ENTRIES = 10_000
MAX_LORE_KEYS = 50_000  # secondary keys included
MAX_MACRO_KEYS = 1_000  # keys that hold a macro, which are worked out anew each turn
MAX_KEY_LENGTH = 2_000
MAX_CHANCE_MACROS = 1_000  # rolls and random choices
MAX_RULE_CHANCE_MACROS = 20
MAX_RULE_LENGTH = 32_000

# A story
MAX_STORY_BYTES = 128 * MB  # a chat, or all that an archive unpacks to
MAX_STORY_VALUES = 5_000_000
MAX_PARTS = 100  # of one export
MAX_MESSAGES = 150_000
MAX_DOCUMENT_MESSAGES = 30_000  # of a chat that is one JSON document
MAX_MESSAGE_LENGTH = 100_000
MAX_TAKES = 1_000
MAX_TAKES_LENGTH = 1_000_000  # all the takes of one message
MAX_CHAPTERS = 10_000  # overviews included
MAX_NOTE_LENGTH = 32_000  # a summary, recap, author's note or persona
MAX_SUMMARIES_LENGTH = 16_000_000
MAX_PINS = 2_000
MAX_PINS_LENGTH = 1_000_000
MAX_SHEETS = 500
MAX_STRIKES = 5_000
MAX_PERSONAS = 5_000
MAX_RULES = 100
MAX_ATTACHED_WORLDS = 10


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise BadFileError(f"{what} is too large: the limit is {limit // MB} MB. Shorten or split it, and try again.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise BadFileError(f"There are too many {things}: the limit is {limit:,}. Reduce them, and try again.")


def check_length(length: int, limit: int, what: str) -> None:
    if length > limit:
        raise BadFileError(f"{what} is too long: the limit is {limit:,} characters. Shorten it, and try again.")
