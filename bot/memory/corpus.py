"""What memory searches, and what it finds."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    """A message or a piece of lore, whole or in part. Keys give the story's order."""

    key: int
    speaker: str  # empty for lore
    text: str

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Corpus:
    """One session's past, or one world's long lore. `version` differs whenever `load` would answer differently."""

    guild: int
    name: str
    version: Hashable
    load: Callable[[], Awaitable[Sequence[Passage]]]
