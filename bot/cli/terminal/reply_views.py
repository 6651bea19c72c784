"""The two ways in which the terminal shows a reply: whole for a pipe, and streaming for a screen."""

import asyncio

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from bot.cli.display import Display, plain
from bot.cli.terminal.styles import NAME_STYLES, show_message, styled
from bot.records import Message, Role
from bot.story.frontend import CUT
from bot.text import without_comments

FRAME_SECONDS = 1 / 25


class WholeReply:
    """Prints only the finished reply, because nothing can be taken back from a pipe."""

    visible = False

    def __init__(self, display: Display) -> None:
        self._display = display
        self._is_cut = False

    def update(self, speaker: str, text: str) -> None:
        pass

    def offer_stop(self, text: str) -> None:
        pass

    def mark_cut(self) -> None:
        self._is_cut = True

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        show_message(self._display, message)
        if self._is_cut:
            self._display.note(CUT)

    async def withdraw(self) -> None:
        pass


class RedrawnReply:
    """Prints full lines for good and redraws only the last, so that a reply may be taller than the window."""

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
        self._speaker, self._text = speaker, without_comments(text)
        if not self._frame:
            self._frame = asyncio.get_running_loop().call_later(FRAME_SECONDS, self._draw)

    def offer_stop(self, text: str) -> None:
        """The spinner has said from the start that Ctrl-C stops."""

    def mark_cut(self) -> None:
        self._is_cut = True

    async def finish(self, message: Message, *, latest: bool = True) -> None:
        self._close()
        self._speaker = message.speaker
        self._print(self._lines(message.shown_text))
        if self._is_cut:
            self._display.note(CUT)
        if latest and message.other_takes:
            self._display.note(f"{message.take + 1} of {len(message.takes)}: /previous and /next show the others.")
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
        """Print those of the reply's lines that are not on the screen yet."""
        texts = [line.plain.rstrip() for line in lines]
        if texts[: len(self._printed)] != self._printed:  # the model was asked again
            self._display.note("(That is not part of the story. This is.)")
            self._printed = []
            self.visible = False
        if not self.visible:
            self._display.say(self._speaker, NAME_STYLES[Role.CHARACTER])
            self.visible = True
        for line in lines[len(self._printed) :]:
            self._display.say(line)
        self._printed = texts

    def _lines(self, text: str) -> list[Text]:
        return list(styled(text).wrap(self._display.console, self._width))

    def _close(self) -> None:
        if self._frame:
            self._frame.cancel()
        self._last_line.stop()
