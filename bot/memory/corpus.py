"""What memory searches, what it searches with, and what it finds."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Passage:
    """A message or a piece of lore, whole or in part."""

    key: int  # its position in the story: the message's id
    speaker: str  # empty for lore
    text: str

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Recalled(Passage):
    """A passage that recall has found."""

    age: int  # it was over this many messages ago; a round number, so that neighbours can share a heading


class Annotation(NamedTuple):
    """A further text by which a message is found, such as a journal line that cites it.

    It is never recalled itself, and is hidden from whoever may not see the message.
    """

    key: int
    text: str


async def _no_annotations() -> Sequence[Annotation]:
    return ()


@dataclass(frozen=True, slots=True)
class Corpus:
    """One session's past, or one world's long lore."""

    guild: int
    name: str
    version: Hashable  # differs whenever either loader would answer differently
    load: Callable[[], Awaitable[Sequence[Passage]]]
    load_annotations: Callable[[], Awaitable[Sequence[Annotation]]] = _no_annotations


@dataclass(frozen=True, slots=True)
class Conversation:
    """The talk that a reply is to continue. It holds only what the one who replies has witnessed."""

    posts: Sequence[Passage]  # what is to be answered; none when the character just goes on
    addressee: str = ""  # who will reply, and so whom "you" means in the posts
    earlier: Sequence[Passage] = ()  # the messages between the corpus and the posts, oldest first

    @classmethod
    def of_text(cls, text: str) -> "Conversation":
        """A text that nobody in particular says."""
        return cls(posts=[Passage(0, "", text)])
