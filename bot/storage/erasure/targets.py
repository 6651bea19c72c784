"""What can be erased, and the count of what an erasure takes."""

from dataclasses import astuple, dataclass

from bot.text import counted, join_names


@dataclass(frozen=True, slots=True)
class OfSessions:
    """Some sessions, by their ids."""

    ids: tuple[str, ...]
    unused_since: float = float("inf")  # spares one that has been played since it was listed
    sole_author: int | None = None  # spares one that holds anyone else's posts


@dataclass(frozen=True, slots=True)
class OfChannel:
    """A channel's sessions, pins and selections."""

    id: int


@dataclass(frozen=True, slots=True)
class OfMember:
    """All that a member has on a server."""

    id: int


@dataclass(frozen=True, slots=True)
class OfServer:
    """All that a server has."""


Target = OfSessions | OfChannel | OfMember | OfServer


@dataclass(frozen=True, slots=True)
class Tally:
    """How much of each kind an erasure takes."""

    sessions: int = 0
    messages: int = 0
    summaries: int = 0
    pins: int = 0
    personas: int = 0
    selections: int = 0
    entries: int = 0
    traces: int = 0  # names, notes, titles, secrets, sheets, intros, carried recaps, and sentences in others' entries
    spared: int = 0  # a member's entries that others play with, which stay without an author

    def __bool__(self) -> bool:
        return any(astuple(self))

    def __str__(self) -> str:
        counts = [
            (self.sessions, "session", ""),
            (self.messages, "message", ""),
            (self.summaries, "summary", "summaries"),
            (self.pins, "pin", ""),
            (self.personas, "persona", ""),
            (self.selections, "selection", ""),
            (self.entries, "library entry", "library entries"),
        ]
        traces = counted(self.traces, "name or note", "names and notes") if self.traces else "nothing"
        return join_names([counted(*count) for count in counts if count[0]]) or traces
