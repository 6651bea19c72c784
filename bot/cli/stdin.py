"""Reads lines from standard input."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from bot.errors import ThreadbardError


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class Keyboard:
    """Plain input, as from a pipe. `LineEditor` is the one for a person at a terminal."""

    is_person = False

    async def read(self, prompt: str) -> str | None:
        """The next line, or None when there is no more."""
        print(prompt, end="", flush=True)
        line = await asyncio.to_thread(sys.stdin.buffer.readline)
        enter_was_echoed = line and is_terminal()
        if prompt and not enter_was_echoed:
            print()
        try:
            return line.decode("utf-8-sig").strip() if line else None
        except UnicodeDecodeError:
            raise ThreadbardError("The input is not UTF-8 text. Save it as UTF-8, and try again.") from None

    async def read_turn(self) -> str | None:
        """A player's next line."""
        return await self.read("")

    async def edit(self, text: str) -> str | None:
        """Let the player change a text in place. None if they give up."""
        raise ThreadbardError("Give the new text after the command: a pipe cannot edit in place.")

    async def confirm(self, question: str) -> bool:
        answer = await self.read(f"{question} [y/N] ") or ""
        return answer.casefold() in ("y", "yes")

    def catching_ctrl_c(self, interrupt: Callable[[], object]) -> AbstractContextManager[object]:
        """Have Ctrl-C call `interrupt` during the block. With plain input it stays a signal instead."""
        return nullcontext()
