"""What commands print. Text is never read as markup, and cannot carry escape codes to the terminal."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

T = TypeVar("T")

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
WIDEST = 100  # columns; longer lines are hard to read


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROLS.sub("", text), style)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit from wherever it is, with nothing cleaned up."""
        self.quiet = True


class Display:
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
        """One line however long, so that a link or a path can be copied."""
        self.console.print(plain(text, style) if isinstance(text, str) else text, soft_wrap=True)

    def prose(self, text: Text) -> None:
        self.console.print(text, width=self.width, soft_wrap=not self.is_live)

    def note(self, text: str) -> None:
        self.prose(plain(text, "dim"))

    def complain(self, text: str) -> None:
        self._errors.print(plain(text, "red"), soft_wrap=True)

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        """The first column stands out."""
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="cyan", overflow="fold")
        for row in rows:
            grid.add_row(*map(plain, row))
        self.console.print(grid, width=self.width)

    def busy(self, doing: str) -> AbstractContextManager[object]:
        return self.console.status(plain(doing, "dim")) if self.is_live else nullcontext()

    @contextmanager
    def bar(self, doing: str, total: int) -> Iterator[Callable[[float], None]]:
        """Gives a function that takes how much is done."""
        with Progress(console=self.console, transient=True, disable=not self.is_live) as progress:
            task = progress.add_task(doing, total=total)
            yield lambda done: progress.update(task, completed=done)

    def track(self, items: Sequence[T], doing: str) -> Iterator[T]:
        with self.bar(doing, len(items)) as advance:
            for number, item in enumerate(items):
                advance(number)
                yield item
