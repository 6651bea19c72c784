"""Plain records that every layer shares."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    PLAYER = "player"
    CHARACTER = "character"
    EVENT = "event"  # a dice roll or imported narration: part of the story, spoken by nobody


class MessageState(StrEnum):
    """Only a live message is part of the story."""

    LIVE = "live"
    WRITING = "writing"
    HIDDEN = "hidden"
    UNDONE = "undone"
    PURGED = "purged"


class ReplyKind(StrEnum):
    """The ways in which a reply comes to be written."""

    ANSWER = "answer"
    REROLL = "reroll"
    CONTINUE = "continue"


class Seat(StrEnum):
    PLAYING = "playing"
    WATCHING = "watching"  # may join by posting
    REMOVED = "removed"


class Shelving(StrEnum):
    LISTED = "listed"
    SHARED = "shared"  # a copy of a file that every server is offered, in case the file goes
    UNLISTED = "unlisted"  # kept only while a session plays with it


class Mode(StrEnum):
    ALWAYS = "always"
    CALLED = "called"


class Length(StrEnum):
    SHORT = "short"
    MEDIUM = "medium"
    LONG = "long"


class Kind(StrEnum):
    CHARACTER = "character"
    WORLD = "world"
    RULE = "rule"


@dataclass(frozen=True, slots=True)
class Scope:
    """A server and one of its channels. Nothing outside it can be looked up."""

    guild: int
    channel: int


@dataclass(frozen=True, slots=True)
class Actor:
    """Who asks, from where, and what the front end vouches for."""

    id: int
    name: str
    scope: Scope
    thread: int | None = None
    moderator: bool = False
    admin: bool = False
    age_restricted: bool = False  # of the channel

    @property
    def guild(self) -> int:
        return self.scope.guild


@dataclass(frozen=True, slots=True)
class Setup:
    """What a session plays with, or a member has selected. The numbers are ids of library entries."""

    character: int | None = None
    world: int | None = None
    model: str | None = None
    rules: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    guild: int
    channel: int
    thread: int | None
    owner: int | None
    private: bool
    setup: Setup
    title: str = ""
    mode: Mode = Mode.ALWAYS
    open: bool = True
    length: Length = Length.MEDIUM
    temperature: float | None = None
    note: str = ""
    recap: str = ""  # carried over from the session before
    live_from: int = 0  # messages with a smaller id have left the prompt
    archive_revision: int = 0  # counts the changes among those
    asked_by: int | None = None  # the member who is waiting for a reply to begin
    tokens: int = 0
    cost: float | None = 0.0  # None once a model of unknown price has been used
    created_at: float = 0.0
    used_at: float = 0.0
    token_rate: float = 1.0  # the tokens that its model takes for each one that we count

    @property
    def scope(self) -> Scope:
        return Scope(self.guild, self.channel)

    def usable(self, window: int) -> int:
        """How many tokens, as we count them, of this story fit in a model's window."""
        return int(window / self.token_rate)


@dataclass(frozen=True, slots=True)
class Message:
    """One turn. Ids give the story's order; a reply has seen exactly the messages before it."""

    id: int
    role: Role
    speaker: str
    text: str
    tokens: int = 0
    author: int | None = None
    state: MessageState = MessageState.LIVE
    take: int = 0  # where `text` stands among the takes
    other_takes: tuple[str, ...] = ()
    answers: int | None = None
    created_at: float = 0.0
    editors: tuple[int, ...] = ()  # the members who have rewritten one of a reply's takes
    take_speakers: tuple[str, ...] = ()  # one for each take, if they are not all by the same character

    @property
    def takes(self) -> tuple[str, ...]:
        return (*self.other_takes[: self.take], self.text, *self.other_takes[self.take :])

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Anchor:
    """A front end's message that shows `text[start:stop]` of a turn."""

    id: int
    thread: int
    webhook: int | None = None
    start: int = 0
    stop: int = 0


@dataclass(frozen=True, slots=True)
class Thread:
    """A front end's thread that a session is in, or has left."""

    id: int
    session: str
    seen: int = 0  # the last post that has been dealt with
    name_digest: str | None = None  # of the name that the bot gave it
    portrait_url: str | None = None


@dataclass(frozen=True, slots=True)
class Draft:
    """A reply that may differ from what is on screen. One that outlives its process is put right by the next."""

    message: int
    task: ReplyKind | None  # None once the text is saved
    stale: bool  # a message that it was written from has changed


@dataclass(frozen=True, slots=True)
class Chapter:
    """A span of messages and its summary. An overview spans several chapters and is made from their summaries."""

    id: int
    first: int
    last: int
    overview: bool
    summary: str | None  # None while it waits to be rewritten
    tokens: int


@dataclass(frozen=True, slots=True)
class Pin:
    id: int
    text: str
    author: int | None
    message: int | None  # the turn that it was made from, and follows
    channel_wide: bool = False
    quoted: tuple[int, ...] = ()  # the members who wrote the turn that it holds
    since: int = 0  # the story's last message when it was made


@dataclass(frozen=True, slots=True)
class Persona:
    """Whom a member plays."""

    name: str
    description: str = ""


@dataclass(frozen=True, slots=True)
class Player:
    """A member at a session's table."""

    member: int
    name: str  # as it was when they joined
    seat: Seat
    persona: Persona | None  # the session's own copy
    has_character: bool = False  # they have posted, or chosen a persona there

    @property
    def speaker(self) -> str:
        return self.persona.name if self.persona else self.name


@dataclass(frozen=True, slots=True)
class Listing:
    """A library entry without its contents."""

    id: int
    kind: Kind
    name: str
    shelving: Shelving
    author: int | None


@dataclass(frozen=True, slots=True)
class Usage:
    """What calls to one model took. `cost` is in US dollars, and None where the price is unknown."""

    model: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens
