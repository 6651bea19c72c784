"""What a library holds. These models are stored as JSON, so every field but the name has a default."""

from enum import IntEnum
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from bot.records import Kind

NAME_LENGTH = 80
COMMANDS = {Kind.CHARACTER: "/character", Kind.WORLD: "/world", Kind.RULE: "/rules"}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Logic(IntEnum):
    """How an entry's secondary keys qualify a match."""

    ANY = 0
    NOT_ALL = 1
    NONE = 2
    ALL = 3


class LoreEntry(Frozen):
    """Text that enters the prompt when a key is mentioned. With no keys it never does, unless it is constant."""

    content: str
    title: str = ""  # for people; never sent
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    logic: Logic = Logic.ANY
    enabled: bool = True
    constant: bool = False
    order: int = 100
    case_sensitive: bool = False
    whole_words: bool = True
    scan_depth: int | None = None  # recent messages searched for the keys; None for the default
    exclude_recursion: bool = False  # other entries cannot trigger this one
    prevent_recursion: bool = False  # this one triggers no others
    probability: int = 100  # percent


class Character(Frozen):
    kind: ClassVar = Kind.CHARACTER

    name: str
    nickname: str = ""
    narrator: bool = False  # a game master, and not a person in the story
    description: str = ""
    personality: str = ""
    scenario: str = ""
    greetings: tuple[str, ...] = ()
    examples: str = ""
    system_prompt: str = ""
    post_history: str = ""
    depth_prompt: str = ""  # sent near the end of the prompt
    entries: tuple[LoreEntry, ...] = ()
    creator_notes: str = ""  # for people; never sent
    creator: str = ""
    tags: tuple[str, ...] = ()
    extensions: dict[str, Any] = {}
    unused_fields: dict[str, Any] = {}  # of its card, such as `character_version`; kept for an export


class World(Frozen):
    kind: ClassVar = Kind.WORLD

    name: str
    lore: str = ""
    start_message: str = ""
    scene: str = ""
    system_prompt: str = ""
    entries: tuple[LoreEntry, ...] = ()


class Rule(Frozen):
    kind: ClassVar = Kind.RULE

    name: str
    prompt: str = ""
    mature: bool = False


Entry = Character | World | Rule
