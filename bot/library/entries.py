"""What a library holds. These models are stored as JSON, so every field but the name has a default."""

from enum import IntEnum
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from bot.records import MOST_CAST_MEMBERS, CastRole, Kind
from bot.text import excerpt

NAME_LENGTH = 80
INTRO_LENGTH = 500


class Frozen(BaseModel):
    """A model that is copied, and never changed."""

    model_config = ConfigDict(frozen=True)


class Logic(IntEnum):
    """How an entry's secondary keys qualify a match."""

    ANY = 0
    NOT_ALL = 1
    NONE = 2
    ALL = 3


class Position(IntEnum):
    """Where in the prompt an entry stands, by SillyTavern's numbers."""

    BEFORE_CHARACTER = 0
    AFTER_CHARACTER = 1
    BEFORE_NOTE = 2
    AFTER_NOTE = 3
    AT_DEPTH = 4
    BEFORE_EXAMPLES = 5
    AFTER_EXAMPLES = 6


class CharacterFilter(Frozen):
    """The characters for whom an entry is sent or, with `exclude`, those for whom it is not."""

    names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    exclude: bool = False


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
    recursion_level: int = 0  # above 0, only other entries trigger it, and lower levels have their turn first
    probability: int = 100  # percent
    position: Position = Position.AFTER_CHARACTER
    depth: int = 4  # the messages that follow an entry at `Position.AT_DEPTH`
    groups: tuple[str, ...] = ()  # of the entries in a group, one is sent
    group_weight: int = 100
    group_override: bool = False  # it wins by its order, and not by chance
    group_scoring: bool = False  # it gives way to a member with more of its keys mentioned
    sticky: int = 0  # once sent, it stays for this many messages
    cooldown: int = 0  # and then stays away for this many
    delay: int = 0  # it is not sent until the story has this many
    character_filter: CharacterFilter | None = None
    unused_fields: dict[str, Any] = {}  # what its file said beyond these; kept for an export

    @model_serializer(mode="wrap")
    def _without_defaults(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leave out the settings that nobody has set, which in a large book would outweigh the lore."""
        fields = LoreEntry.model_fields
        return {name: value for name, value in serialize(self).items() if getattr(self, name) != fields[name].default}

    @property
    def label(self) -> str:
        """What people know it by."""
        return excerpt(self.title or ", ".join(self.keys) or self.content[:200], 40)

    @property
    def is_timed(self) -> bool:
        """Whether it matters when it was last sent."""
        return bool(self.sticky or self.cooldown)

    @property
    def chat_depth(self) -> int | None:
        """How many messages follow it, if it stands among them. The author's note follows them all."""
        if self.position in (Position.BEFORE_NOTE, Position.AFTER_NOTE):
            return 0
        return self.depth if self.position is Position.AT_DEPTH else None


class Character(Frozen):
    """Whom the model plays."""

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
    unused_book_fields: dict[str, Any] = {}  # likewise, of its card's lorebook


class CastPart(Frozen):
    """A character of the library whom a world brings into its stories."""

    name: str = Field(min_length=1, max_length=NAME_LENGTH)
    role: CastRole = CastRole.REGULAR
    intro: str = Field(default="", max_length=INTRO_LENGTH)  # what the others can tell of them


class World(Frozen):
    """A setting, or a lorebook."""

    kind: ClassVar = Kind.WORLD

    name: str
    lore: str = ""
    start_message: str = ""
    scene: str = ""
    cast: tuple[CastPart, ...] = Field(default=(), max_length=MOST_CAST_MEMBERS)  # the first one opens the story
    system_prompt: str = ""
    entries: tuple[LoreEntry, ...] = ()
    unused_fields: dict[str, Any] = {}  # of its file, such as `description`; kept for an export

    def lore_as_entry(self) -> LoreEntry:
        """Its lore as an always-on entry, for where only entries count."""
        return LoreEntry(content=self.lore, title=self.name, constant=True, prevent_recursion=True)


class Rule(Frozen):
    """A named instruction on style."""

    kind: ClassVar = Kind.RULE

    name: str
    prompt: str = ""
    mature: bool = False


Entry = Character | World | Rule
