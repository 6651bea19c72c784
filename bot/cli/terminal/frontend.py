"""Shows a story in the terminal. What has scrolled by is never touched again, so no anchors are kept."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from bot.cli.display import Display, plain
from bot.records import Anchor, Message, Role, Session
from bot.story.frontend import CUT, Compacted, Failure, Notice, ReplyView, SaveAnchors, SummaryFailed, Withdrawn
from bot.text import counted

FRAME_SECONDS = 1 / 25
NAME_STYLES = {Role.CHARACTER: "bold magenta", Role.PLAYER: "bold cyan", Role.EVENT: ""}
# Each holds to the end of its line until it is closed, so that text does not change its look as more arrives.
SPEECH, ACTION = r'["“][^"”\n]*["”]?', r"\*+[^*\s][^*\n]*\**"


def styled(text: str) -> Text:
    """Every character stays, asterisks included."""
    result = plain(text)
    result.highlight_regex(SPEECH, "yellow")
    result.highlight_regex(ACTION, "italic")
    return result


class TerminalFrontend:
    def __init__(self, display: Display) -> None:
        self.failures = 0
        self._display = display
        self._notices: list[Notice] = []

    def show(self, message: Message) -> None:
        if message.speaker:
            self._display.say(message.speaker, NAME_STYLES[message.role])
        self._display.prose(styled(message.text))
        self._display.say()

    def show_summary(self, summary: str) -> None:
        self._display.say("The story so far (a summary by the model)", "bold")
        self._display.prose(plain(summary, "italic"))
        self._display.say()

    def tell(self) -> None:
        """Notices wait for this, so that none lands in a reply or in a line that is being typed."""
        while self._notices:
            match self._notices.pop(0):
                case Failure(reason):
                    self.failures += 1
                    self._display.complain(f"{reason} Your post is kept, and /go asks for a reply.")
                case SummaryFailed(advice):
                    self._display.note(advice)
                case Withdrawn():
                    self._display.note("The last reply is no longer part of the story. /redo brings it back.")
                case Compacted(summary, messages, before, after):
                    self.show_summary(summary)
                    self._display.note(
                        f"It stands for {counted(messages, 'message')}, and the prompt went from {before:,} to "
                        f"{after:,} tokens. The originals are kept: see /memory search and /session export."
                    )

    async def prepare(self, session: Session) -> bool:
        return self.allows_mature(session)

    def allows_mature(self, session: Session) -> bool:
        return True  # only the player can switch a mature rule on, and only they read along

    async def open_reply(
        self, session: Session, message: Message, anchors: Sequence[Anchor], save: SaveAnchors
    ) -> ReplyView:
        return _Streaming(self._display, message) if self._display.is_live else _Whole(self, self._display)

    async def notify(self, session: Session, notice: Notice) -> None:
        self._notices.append(notice)

    def waiting(self, session: Session) -> AbstractContextManager[object]:
        return nullcontext()

    def retire(self, session: Session, anchor: Anchor) -> None:
        """There are no buttons to take away."""

    def revive(self, session: Session, message: Message, anchor: Anchor) -> None:
        """Nor any to give back."""

    def retitle(self, session: Session) -> None:
        """There is no thread to name."""


class _Whole:
    """For a pipe, where nothing can be taken back: just the finished reply."""

    visible = False

    def __init__(self, frontend: TerminalFrontend, display: Display) -> None:
        self._frontend = frontend
        self._display = display
        self._is_cut = False

    def update(self, speaker: str, text: str) -> None:
        pass

    def offer_stop(self, text: str) -> None:
        pass

    def mark_cut(self) -> None:
        self._is_cut = True

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        self._frontend.show(message)
        if self._is_cut:
            self._display.note(CUT)

    async def withdraw(self) -> None:
        pass


class _Streaming:
    """Full lines are printed for good and only the last is redrawn, so a reply may be taller than the window."""

    def __init__(self, display: Display, message: Message) -> None:
        self.visible = False
        self._display = display
        self._speaker = message.speaker
        self._width = display.width
        self._text = ""
        self._is_cut = False
        self._printed: list[str] = []
        self._frame: asyncio.TimerHandle | None = None
        spinner = Spinner("dots", plain(f"{message.speaker} is writing. Ctrl-C stops.", "dim"))
        self._last_line = Live(spinner, console=display.console, transient=True, refresh_per_second=10)
        self._last_line.start()

    def update(self, speaker: str, text: str) -> None:
        self._speaker, self._text = speaker, text
        self._frame = self._frame or asyncio.get_running_loop().call_later(FRAME_SECONDS, self._draw)

    def offer_stop(self, text: str) -> None:
        """The spinner has said from the start that Ctrl-C stops."""

    def mark_cut(self) -> None:
        self._is_cut = True

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        self._close()
        self._speaker = message.speaker
        self._print(self._lines(message.text))
        if self._is_cut:
            self._display.note(CUT)
        self._display.say()

    async def withdraw(self) -> None:
        self._close()
        if self.visible:
            self._display.note("(That reply is not part of the story.)")

    def _draw(self) -> None:
        self._frame = None
        *full, last = self._lines(self._text)
        self._last_line.update(last)
        self._print(full)
        self._last_line.refresh()

    def _print(self, lines: list[Text]) -> None:
        words = [line.plain.rstrip() for line in lines]
        if words[: len(self._printed)] != self._printed:  # the model was asked again
            self._display.note("(That is not part of the story. This is.)")
            self._printed, self.visible = [], False
        if not self.visible:
            self._display.say(self._speaker, NAME_STYLES[Role.CHARACTER])
            self.visible = True
        for line in lines[len(self._printed) :]:
            self._display.say(line)
        self._printed = words

    def _lines(self, text: str) -> list[Text]:
        return list(styled(text).wrap(self._display.console, self._width))

    def _close(self) -> None:
        if self._frame:
            self._frame.cancel()
        self._last_line.stop()
