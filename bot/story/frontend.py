"""What the engine needs from a front end in order to show a story."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from bot.records import Anchor, Message, ReplyKind, Session, Thread
from bot.remedies import Remedy

SaveAnchors = Callable[[Sequence[Anchor]], Awaitable[None]]

CUT = "The reply ends here, where the model began to speak for someone else."


@dataclass(frozen=True, slots=True)
class Failure:
    """No reply came. A retry does `kind` again, unless the story has moved on from `message`."""

    reason: str
    kind: ReplyKind
    message: int
    remedy: Remedy | None = None


@dataclass(frozen=True, slots=True)
class Withdrawn:
    """A reply was undone, and can be brought back."""

    message: int


@dataclass(frozen=True, slots=True)
class Compacted:
    """The messages `first` to `last` have left the prompt, and a summary stands for them."""

    summary: str
    first: int
    last: int
    messages: int
    tokens_before: int
    tokens_after: int
    by_itself: bool = False  # nobody asked for it, so it is told quietly


@dataclass(frozen=True, slots=True)
class SummaryFailed:
    """The model will not summarise a part of the story. `advice` says so, and what to do."""

    advice: str
    remedy: Remedy


@dataclass(frozen=True, slots=True)
class PictureUnseen:
    """A picture in a post by `speaker` has no description, so the story has only its name."""

    speaker: str
    reason: str


Notice = Failure | Withdrawn | Compacted | SummaryFailed | PictureUnseen


@dataclass(frozen=True, slots=True)
class Naming:
    """What it takes to name a session's threads."""

    title: str
    threads: Sequence[Thread]  # the one that it is in, and those that it has left
    save: Callable[[int, str], Awaitable[None]]  # to be called with a thread's id once it has that name


class ReplyView(Protocol):
    """Shows one reply in the front end. It ends with `finish`, with `withdraw`, or with both in that order."""

    @property
    def visible(self) -> bool:
        """Whether any of the reply is on screen, or on its way there."""

    def update(self, speaker: str, text: str) -> None:
        """Show the whole text so far under that name, as soon as possible and without blocking."""

    def offer_stop(self, text: str) -> None:
        """Let players stop a reply whose first words are long in coming. `text` is what it says until then."""

    def mark_cut(self) -> None:
        """Have `finish` add `CUT` in small print, which is no part of the story."""

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        """Show exactly this message. Only the story's latest reply has controls."""

    async def withdraw(self) -> None:
        """Take all of it off the screen."""


class Frontend(Protocol):
    """What the engine calls to show things. Each method is given all that it needs, and never calls back."""

    async def require_open(self, session: Session) -> None:
        """Raise an error that says why, if the session's thread would not take a reply."""

    def allows_mature(self, session: Session) -> bool:
        """Whether the session's channel allows mature rules. It asks nothing of the network."""

    async def open_reply(
        self, session: Session, message: Message, portrait_url: str | None, anchors: Sequence[Anchor], save: SaveAnchors
    ) -> ReplyView:
        """A view that takes over the `anchors` of `message`. It calls `save` after adding one, and before deleting."""

    async def notify(self, session: Session, notice: Notice) -> None:
        """Tell the session's thread something that is no part of the story."""

    async def show_awaited(self, session: Session, names: Sequence[str], line: int | None) -> int | None:
        """Say whom the round waits for, in the message `line` if there is one. With no names, remove that message.

        Returns the id of the message that says it now.
        """

    def waiting(self, session: Session) -> AbstractContextManager[object]:
        """Shows, for as long as it is entered, that the reply is waiting for its turn."""

    def remove_controls(self, session: Session, anchor: Anchor) -> None:
        """Take the controls off the reply that ends at this anchor, which is no longer the latest."""

    def restore_controls(self, session: Session, message: Message, anchor: Anchor) -> None:
        """Put the controls back on this reply, which ends at that anchor and is the latest again."""

    def retitle(self, session: Session, naming: Naming) -> None:
        """Rename the session's threads, because its title has changed."""
