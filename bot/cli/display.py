"""What commands print. Text is never read as markup, and cannot carry escape codes to the terminal."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

T = TypeVar("T")

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
WIDEST = 100  # columns; longer lines are hard to read


def plain(text: str, style: str = "") -> Text:
    """Text that is safe to print, in one style."""
    return Text(CONTROL_CHARACTERS.sub("", text), style)


class _Console(Console):
    """A console that falls silent when its reader has gone."""

    def on_broken_pipe(self) -> None:
        """By default rich exits on the spot, with nothing cleaned up."""
        self.quiet = True


class Display:
    """Prints to the terminal, or plainly to a pipe."""

    def __init__(self) -> None:
        self.console = _Console(markup=False, emoji=False, highlight=False)
        self._errors = _Console(stderr=True)

    @property
    def is_live(self) -> bool:
        """Whether what has been drawn can be drawn over."""
        return self.console.is_terminal and not self.console.is_dumb_terminal

    @property
    def width(self) -> int:
        return min(self.console.width, WIDEST)

    def say(self, text: str | Text = "", style: str = "") -> None:
        """Print one line however long, so that a link or a path can be copied."""
        self.console.print(plain(text, style) if isinstance(text, str) else text, soft_wrap=True)

    def prose(self, text: Text) -> None:
        """Print a text that is wrapped on a screen."""
        self.console.print(text, width=self.width, soft_wrap=not self.is_live)

    def note(self, text: str) -> None:
        """Print a dim remark, which is not part of the story."""
        self.prose(plain(text, "dim"))

    def complain(self, text: str) -> None:
        """Print an error to standard error."""
        self._errors.print(plain(text, "red"), soft_wrap=True)

    def table(self, rows: Iterable[Sequence[str]], empty: str = "") -> None:
        """Print rows whose first column stands out, or the note `empty` if there are none."""
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="cyan", overflow="fold")
        for row in rows:
            grid.add_row(*map(plain, row))
        if grid.rows:
            self.console.print(grid, width=self.width)
        elif empty:
            self.note(empty)

    def fields(self, values: Mapping[str, str]) -> None:
        """Print labels and their values, leaving out the empty ones."""
        self.table((label, value) for label, value in values.items() if value)

    def busy(self, doing: str) -> AbstractContextManager[object]:
        """Show a spinner for the length of the block."""
        if not self.is_live:
            return nullcontext()
        return self.console.status(plain(doing, "dim"))

    @contextmanager
    def bar(self, doing: str, total: int) -> Iterator[Callable[[float], None]]:
        """Show a progress bar. The block gets a function to call with how much is done."""
        with Progress(console=self.console, transient=True, disable=not self.is_live) as progress:
            task = progress.add_task(doing, total=total)
            yield lambda done: progress.update(task, completed=done)

    def track(self, items: Sequence[T], doing: str) -> Iterator[T]:
        """Go through the items under a progress bar."""
        with self.bar(doing, len(items)) as advance:
            for number, item in enumerate(items):
                advance(number)
                yield item
