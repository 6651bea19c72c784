"""Lines from standard input, be that a pipe or a person."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from bot.errors import ThreadbardError


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class Keyboard:
    is_person = False  # known to be one

    async def read(self, prompt: str) -> str | None:
        """The next line, or None when there is no more."""
        print(prompt, end="", flush=True)
        line = await asyncio.to_thread(sys.stdin.buffer.readline)
        if prompt and not (line and is_terminal()):
            print()
        try:
            return line.decode("utf-8-sig").strip() if line else None
        except UnicodeDecodeError:
            raise ThreadbardError("The input is not UTF-8 text. Save it as UTF-8, and try again.") from None

    async def turn(self) -> str | None:
        """A player's next line."""
        return await self.read("")

    async def confirm(self, question: str) -> bool:
        return (await self.read(f"{question} [y/N] ") or "").casefold() in ("y", "yes")

    def listening(self, interrupt: Callable[[], object]) -> AbstractContextManager[object]:
        """While it is entered, Ctrl-C calls `interrupt` if a line editor has the keys. Here it stays a signal."""
        return nullcontext()
