"""A whole session as a value, free of message ids: what import and export pass around."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from bot.library.entries import INTRO_LENGTH, Character, Frozen, Rule, World
from bot.records import FIRST_CAST_MEMBER, MOST_CAST_MEMBERS, CastRole, Length, Mode, Persona, Role, TableRole

CastId = Annotated[int, Field(ge=-1, lt=2**31)]
Index = Annotated[int, Field(ge=0, lt=2**31)]  # of a line
Witnesses = Annotated[tuple[CastId, ...], Field(max_length=MOST_CAST_MEMBERS + 1)]
Digest = Annotated[str, Field(max_length=32)]
Subject = Annotated[str, Field(min_length=1, max_length=80)]


class Line(Frozen):
    """One message."""

    role: Role
    speaker: str
    text: str
    take: int = 0  # where `text` stands among the takes
    other_takes: tuple[str, ...] = ()
    take_speakers: tuple[str, ...] = ()  # one for each take, if they are not all by the same character
    hidden: bool = False
    answers: int | None = None  # index of an earlier line
    about: CastId | None = None  # whose exit or entrance it tells
    whisper_to: CastId | None = None
    at: datetime | None = None


class JournalFact(Frozen):
    """One line of the journal."""

    subject: Subject
    fact: str = Field(max_length=300)
    line: Index


class SpanView(Frozen):
    """What has been derived from a chapter, or from the part of it that some characters witnessed."""

    summary: str | None = None
    edited: bool = False  # a member wrote the summary
    journal: tuple[JournalFact, ...] | None = Field(default=None, max_length=2000)  # None until it has been read


class Span(SpanView):
    """A chapter: `lines[first : last + 1]`. Chapters follow each other from line 0; an overview spans several."""

    first: int
    last: int
    overview: bool = False
    views: dict[Digest, SpanView] = Field(default={}, max_length=MOST_CAST_MEMBERS)


class PinnedFact(Frozen):
    """A pin."""

    text: str
    line: int | None = None  # index of the line that it was made from
    witnesses: Witnesses | None = None  # who knows it, if it holds a line of an earlier session


class WrittenSheet(Frozen):
    """A member's own text on a subject of the journal."""

    subject: Subject
    text: str = Field(max_length=4000)
    after: Index | None = None  # the story's last line when it was written
    witnesses: Witnesses | None = None  # who knows it, if it is from an earlier session


class StruckFact(Frozen):
    """A journal line that was struck out, in digests."""

    line: Index | None = None
    subject: Digest
    fact: Digest
    spared: tuple[Digest, ...] = Field(default=(), max_length=100)


class SavedCastMember(Frozen):
    """One of the cast. The first one's card and portrait are the story's own."""

    id: int = Field(default=FIRST_CAST_MEMBER, ge=1, lt=2**31)
    role: CastRole = CastRole.REGULAR
    joined: Index | None = None  # the line that tells of their joining
    intro: str = Field(default="", max_length=INTRO_LENGTH)
    name: str = Field(default="", exclude=True)  # a chat log only names its characters
    character: Character | None = None
    portrait: bytes | None = None


class StoryFile(Frozen):
    """A session's setup, settings and story."""

    title: str = ""
    chosen_title: str = Field(default="", max_length=100)  # if a member gave it
    character_name: str = ""
    character: Character | None = None  # a chat log only names its character
    portrait: bytes | None = None
    cast: tuple[SavedCastMember, ...] = ()  # empty for a lone character
    world: World | None = None
    attached_worlds: tuple[World, ...] = ()
    rules: tuple[Rule, ...] = ()
    model: str = ""
    mode: Mode = Mode.ALWAYS
    open: bool = True
    length: Length = Length.MEDIUM
    temperature: float | None = None
    note: str = ""
    secret: str = Field(default="", max_length=4000)  # only if its owner or a game master exported it
    table_role: TableRole = TableRole.PLAYER  # of whoever exported it, and so of whoever imports it
    recap: str = ""
    recaps_by_view: dict[Digest, str] = Field(default={}, max_length=2 * MOST_CAST_MEMBERS)  # for who missed a part
    personas: tuple[Persona, ...] = ()  # the owner's first
    pins: tuple[PinnedFact, ...] = ()
    sheets: tuple[WrittenSheet, ...] = ()
    struck: tuple[StruckFact, ...] = ()
    chapters: tuple[Span, ...] = ()
    lines: tuple[Line, ...] = ()
    notice: str = ""  # for whoever imports it: what the file left out

    @property
    def cast_names(self) -> dict[int, str]:
        """The name on each card of its cast, by the id that its lines use."""
        first, *others = self.cast or [SavedCastMember()]
        names = {first.id: self.character.name if self.character else self.character_name}
        return names | {saved.id: saved.character.name if saved.character else saved.name for saved in others}
