"""Shows a story in the terminal. What has scrolled by is never changed, so no anchors are kept for replies."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from bot.cli.display import Display, plain
from bot.cli.terminal.remedies import REMEDIES
from bot.cli.terminal.reply_views import RedrawnReply, WholeReply
from bot.records import Anchor, Message, Session
from bot.remedies import with_remedy
from bot.story.frontend import Compacted, Failure, Naming, Notice, ReplyView, SaveAnchors, SummaryFailed, Withdrawn
from bot.text import counted


class TerminalFrontend:
    """The engine's `Frontend` for a terminal."""

    def __init__(self, display: Display) -> None:
        self.failures = 0  # replies that did not come
        self._display = display
        self._notices: list[Notice] = []

    def show_summary(self, summary: str) -> None:
        self._display.say("The story so far (a summary by the model)", "bold")
        self._display.prose(plain(summary, "italic"))
        self._display.say()

    def show_notices(self) -> None:
        """Print the notices that have come. They wait for this, so that none lands in a reply or a typed line."""
        while self._notices:
            match self._notices.pop(0):
                case Failure(reason=reason, remedy=remedy):
                    text = with_remedy(reason, remedy, REMEDIES)
                    self.failures += 1
                    self._display.complain(f"{text} Your post is kept, and /go asks for a reply.")
                case SummaryFailed(advice, remedy):
                    self._display.note(with_remedy(advice, remedy, REMEDIES))
                case Withdrawn():
                    self._display.note("The last reply is no longer part of the story. /redo brings it back.")
                case Compacted(by_itself=True, messages=messages):
                    self._display.note(f"{counted(messages, 'message')} became a summary. /memory chapters shows it.")
                case Compacted(summary=summary, messages=messages, tokens_before=before, tokens_after=after):
                    self.show_summary(summary)
                    self._display.note(
                        f"It stands for {counted(messages, 'message')}, and the prompt went from {before:,} to "
                        f"{after:,} tokens. The originals are kept: see /memory search and /session export."
                    )

    async def require_open(self, session: Session) -> None:
        """Do nothing: a terminal always takes a reply."""

    def allows_mature(self, session: Session) -> bool:
        return True  # only the player can switch a mature rule on, and only they read along

    async def open_reply(
        self, session: Session, message: Message, portrait_url: str | None, anchors: Sequence[Anchor], save: SaveAnchors
    ) -> ReplyView:
        if self._display.is_live:
            return RedrawnReply(self._display, message)
        return WholeReply(self._display)

    async def notify(self, session: Session, notice: Notice) -> None:
        self._notices.append(notice)

    async def show_awaited(self, session: Session, names: Sequence[str], line: int | None) -> int | None:
        """Do nothing: a lone player is never waited for."""

    def waiting(self, session: Session) -> AbstractContextManager[object]:
        return nullcontext()

    def remove_controls(self, session: Session, anchor: Anchor) -> None:
        """Do nothing: there are no buttons to take away."""

    def restore_controls(self, session: Session, message: Message, anchor: Anchor) -> None:
        """Do nothing: there are no buttons to give back."""

    def retitle(self, session: Session, naming: Naming) -> None:
        """Do nothing: there is no thread to name."""
