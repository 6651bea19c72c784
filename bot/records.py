"""Plain records that every layer shares."""

import sys
from dataclasses import dataclass
from enum import StrEnum

from bot.text import without_comments

END = sys.maxsize  # a message id that comes after all others
FIRST_CAST_MEMBER = 1  # the id of the character that a session starts with
MOST_CAST_MEMBERS = 8
NO_CHARACTER = 0  # whom a whisper is for, if it names nobody in the cast
GAME_MASTER_NAME = "The game master"  # what the story calls one, since they are nobody's character
WHOLE = ""  # the view of someone who has missed none of the messages


class Role(StrEnum):
    """What kind of line of the story a message is."""

    PLAYER = "player"
    CHARACTER = "character"
    NARRATION = "narration"  # a game master's post
    FIGURE = "figure"  # a game master's post through a proxy, under the name of someone in the story
    ROLL = "roll"
    EVENT = "event"  # imported narration
    EXIT = "exit"  # a character leaves the scene
    ENTRANCE = "entrance"  # a character enters it

    @property
    def is_post(self) -> bool:
        """Whether it is a member's own message, which they can edit."""
        return self in (Role.PLAYER, Role.NARRATION, Role.FIGURE)

    @property
    def is_spoken(self) -> bool:
        """Whether it stands under the name of someone in the story."""
        return self in (Role.PLAYER, Role.CHARACTER, Role.FIGURE)


class TableRole(StrEnum):
    """What a member does at a session's table."""

    PLAYER = "player"
    GAME_MASTER = "gm"


class CastRole(StrEnum):
    """What a character knows when they join a cast."""

    REGULAR = "regular"  # all that has been said openly
    NEWCOMER = "newcomer"  # nothing
    NARRATOR = "narrator"  # everything, then and later


class DerivedKind(StrEnum):
    """The kinds of text that are made from messages."""

    CHAPTER = "chapter"  # the summary of messages that have left the prompt
    OVERVIEW = "overview"  # a summary of several chapters' summaries
    RECAP = "recap"  # carried over from the session before
    JOURNAL = "journal"  # a chapter's journal lines


class MessageState(StrEnum):
    """Where a message is in its life. Only a live one is part of the story."""

    LIVE = "live"
    WRITING = "writing"  # a new reply that has no text yet
    HIDDEN = "hidden"  # imported, and kept only for an export
    UNDONE = "undone"  # a reply that was taken back, and can be restored
    PURGED = "purged"  # taken by a bulk deletion, and can be restored


class ReplyKind(StrEnum):
    """The ways in which a reply comes to be written."""

    ANSWER = "answer"
    REROLL = "reroll"
    CONTINUE = "continue"


class Seat(StrEnum):
    """Whether a member is playing in a session."""

    PLAYING = "playing"
    WATCHING = "watching"  # may join by posting
    REMOVED = "removed"


class Shelving(StrEnum):
    """Whether a stored entry is listed in the server's library, and if not, why it is kept."""

    LISTED = "listed"
    SHARED = "shared"  # a copy of a file that every server is offered, in case the file goes
    UNLISTED = "unlisted"  # kept only while a session plays with it


class Mode(StrEnum):
    """When posts get a reply."""

    ALWAYS = "always"
    CALLED = "called"
    ROUNDS = "rounds"


class Length(StrEnum):
    """How long replies should be."""

    SHORT = "short"
    MEDIUM = "medium"
    LONG = "long"


class Kind(StrEnum):
    """The kinds of library entry."""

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
    attached_worlds: tuple[int, ...] = ()  # whose lore is added to the world's


@dataclass(frozen=True, slots=True)
class CastMember:
    """A library character who takes part in a session."""

    id: int  # unique within the session, and kept by its copies
    character: int  # the id of the library entry
    role: CastRole = CastRole.REGULAR
    joined: int = 0  # the line that tells of their joining, or 0 if they were there from the start
    intro: str = ""  # what the others can tell of them
    intro_author: int | None = None
    portrait_url: str | None = None  # where the front end has put their picture


@dataclass(frozen=True, slots=True)
class SessionHeading:
    """What is needed to offer a session as a choice. Thousands are read for each letter that is typed."""

    id: str
    channel: int
    private: bool
    title: str
    used_at: float


@dataclass(frozen=True, slots=True)
class Session:
    """One story: where it is played, by whom, with what, and under which settings."""

    id: str
    guild: int
    channel: int
    thread: int | None
    owner: int | None
    private: bool
    setup: Setup
    cast: tuple[CastMember, ...]  # never empty; the first is its setup's character
    title: str = ""  # the chosen title, or else the start of the first post
    chosen_title: str = ""
    title_author: int | None = None
    mode: Mode = Mode.ALWAYS
    open: bool = True
    length: Length = Length.MEDIUM
    temperature: float | None = None
    note: str = ""
    live_from: int = 0  # messages with a smaller id have left the prompt
    archive_revision: int = 0  # counts the changes among those
    asked_by: int | None = None  # the member who is waiting for a reply to begin
    speakers_due: tuple[int, ...] = ()  # the cast members who have yet to answer the last posts
    tokens: int = 0
    cost: float | None = 0.0  # None once a model of unknown price has been used
    created_at: float = 0.0
    used_at: float = 0.0
    token_rate: float = 1.0  # the tokens that its model takes for each one that we count

    @property
    def scope(self) -> Scope:
        return Scope(self.guild, self.channel)

    def usable_tokens(self, window: int) -> int:
        """How many tokens, as we count them, of this story fit in a model's window."""
        return int(window / self.token_rate)


@dataclass(frozen=True, slots=True)
class Message:
    """One line of a story. Ids give the story's order; a reply has seen exactly the messages before it."""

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
    about: int | None = None  # the cast member whose exit or entrance it tells
    whisper_to: int | None = None  # the one cast member who hears it

    @property
    def shown_text(self) -> str:
        """What players see of it. A reply's anchors point into this."""
        return without_comments(self.text) if self.role is Role.CHARACTER else self.text

    @property
    def takes(self) -> tuple[str, ...]:
        return (*self.other_takes[: self.take], self.text, *self.other_takes[self.take :])

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class SceneMark:
    """An exit, an entrance or a whisper: all that is needed of a message to tell who witnessed what."""

    id: int
    role: Role
    about: int | None = None
    whisper_to: int | None = None


@dataclass(frozen=True, slots=True)
class Anchor:
    """A front end's message that shows `text[start:stop]` of a story's message."""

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


@dataclass(frozen=True, slots=True)
class Draft:
    """A reply that may differ from what is on screen. One that outlives its process is put right by the next."""

    message: int
    kind: ReplyKind | None  # None once the text is saved


@dataclass(frozen=True, slots=True)
class Sources:
    """The messages that some slow work has read, and when. Its result is saved only if they still stand."""

    session: str
    first: int
    last: int
    revision: int


@dataclass(frozen=True, slots=True)
class DerivedText:
    """A text that is made from the messages `first` to `last`."""

    kind: DerivedKind
    first: int
    last: int
    text: str | None = None  # None while it is withheld, or has yet to be written
    tokens: int = 0
    view: str = WHOLE  # names which of those messages it was made from
    writers: tuple[int, ...] = ()  # the members whose words it may hold, besides the writers of those messages
    editor: int | None = None
    edited_text: str | None = None  # the editor's wording, which outlasts the withholding
    id: int = 0

    @property
    def is_overview(self) -> bool:
        return self.kind is DerivedKind.OVERVIEW

    @property
    def is_edited(self) -> bool:
        """Whether the text is a member's, and not the model's."""
        return self.text is not None and self.text == self.edited_text


@dataclass(frozen=True, slots=True)
class JournalLine:
    """One fact that a message has established."""

    subject: str
    fact: str
    message: int


@dataclass(frozen=True, slots=True)
class Sheet:
    """How a subject of the journal stands, in a member's own words. It outranks the lines before it."""

    key: str  # the subject, as it is compared
    subject: str
    text: str
    author: int
    since: int  # the story's last message when it was written
    witnesses: tuple[int, ...] | None = None  # if it is from an earlier session: the cast members who know it
    writers: tuple[int, ...] = ()  # the members whose text its author reworded


@dataclass(frozen=True, slots=True)
class Strike:
    """A journal line that was struck out, in digests of its words."""

    message: int
    subject: str
    fact: str
    spared: tuple[str, ...] = ()  # the other facts that its message gave on that subject


@dataclass(frozen=True, slots=True)
class Pin:
    """A fact that is in every prompt."""

    id: int
    text: str
    author: int | None
    message: int | None  # the message that it was made from, whose edits it follows
    channel_wide: bool = False
    quoted: tuple[int, ...] = ()  # the members who wrote the message that it holds
    since: int = 0  # the story's last message when it was made
    witnesses: tuple[int, ...] | None = None  # if it is from an earlier session: the cast members who know it


@dataclass(frozen=True, slots=True)
class Secret:
    """What only the narrator, or a lone character, is told."""

    text: str
    author: int  # who saved it last
    writers: tuple[int, ...]  # the members whose words it holds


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
    role: TableRole = TableRole.PLAYER  # only someone who is playing can be a game master

    @property
    def is_game_master(self) -> bool:
        return self.role is TableRole.GAME_MASTER

    @property
    def plays_character(self) -> bool:
        return self.seat is Seat.PLAYING and not self.is_game_master

    @property
    def speaker(self) -> str:
        """What the story calls them."""
        if self.is_game_master:
            return GAME_MASTER_NAME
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
