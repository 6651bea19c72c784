"""What a player can do about an error.

The engine knows no command or permission of any front end. An error carries one of these instead, and each front end
has a table that words it: `cogs.ui.remedies` and `bot.cli.terminal.remedies`.
"""

from collections.abc import Mapping
from enum import Enum, auto


class Remedy(Enum):
    """A next step that is taken differently in each front end."""

    # Rights
    NEEDS_MODERATOR = auto()
    NEEDS_ADMIN = auto()
    JOIN_SESSION = auto()
    HAND_OVER = auto()
    ERASE_OWN_POSTS = auto()
    # Sessions
    START_SESSION = auto()
    CHOOSE_SETUP = auto()
    FOLLOW_SESSION = auto()
    LIST_SESSIONS = auto()
    LIST_SERVER_SESSIONS = auto()
    IMPORT_SESSION = auto()
    EXPORT_SESSION = auto()
    UNDO_REPLY = auto()
    CHANGE_CAST = auto()
    COMPLETE_CAST = auto()
    ENTER_SCENE = auto()
    # The prompt and the model
    CHOOSE_MODEL = auto()
    COMPACT = auto()
    SHORTEN_CHARACTER = auto()
    SHORTEN_WORLD = auto()
    SHORTEN_NOTE = auto()
    REMOVE_RULES = auto()
    LIST_PINS = auto()
    UNPIN = auto()
    SHOW_JOURNAL = auto()
    # Personas
    SET_PERSONA = auto()
    LIST_PERSONAS = auto()
    DELETE_PERSONA = auto()
    # The library
    LIST_CHARACTERS = auto()
    LIST_WORLDS = auto()
    LIST_RULES = auto()
    LIST_GREETINGS = auto()
    LIST_LORE = auto()
    IMPORT_CHARACTER = auto()
    IMPORT_WORLD = auto()
    IMPORT_RULE = auto()


Wording = Mapping[Remedy, str]  # a front end leaves out the remedies that it does not offer


def with_remedy(text: str, remedy: Remedy | None, wording: Wording) -> str:
    """The text, followed by the front end's words for the remedy."""
    if remedy is None or remedy not in wording:
        return text
    return f"{text} {wording[remedy]}"
