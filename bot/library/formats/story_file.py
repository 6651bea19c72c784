"""A whole session as a value, free of ids: what import, export and fork pass around."""

from datetime import datetime

from bot.library.entries import Character, Frozen, Rule, World
from bot.records import Length, Mode, Persona, Role


class Line(Frozen):
    role: Role
    speaker: str
    text: str
    take: int = 0  # where `text` stands among the takes
    other_takes: tuple[str, ...] = ()
    take_speakers: tuple[str, ...] = ()  # one for each take, if they are not all by the same character
    hidden: bool = False
    answers: int | None = None  # index of an earlier line
    at: datetime | None = None


class Span(Frozen):
    """A chapter: `lines[first : last + 1]`. Chapters follow each other from line 0; an overview spans several."""

    first: int
    last: int
    summary: str | None = None
    overview: bool = False


class PinnedFact(Frozen):
    text: str
    line: int | None = None  # index of the line that it was made from


class StoryFile(Frozen):
    title: str = ""
    character_name: str = ""
    character: Character | None = None  # a chat log only names its character
    portrait: bytes | None = None
    world: World | None = None
    rules: tuple[Rule, ...] = ()
    model: str = ""
    mode: Mode = Mode.ALWAYS
    open: bool = True
    length: Length = Length.MEDIUM
    temperature: float | None = None
    note: str = ""
    recap: str = ""
    personas: tuple[Persona, ...] = ()  # the owner's first
    pins: tuple[PinnedFact, ...] = ()
    chapters: tuple[Span, ...] = ()
    lines: tuple[Line, ...] = ()
    notice: str = ""  # for whoever imports it: what the file left out
