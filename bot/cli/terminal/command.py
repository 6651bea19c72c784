"""How a terminal command is declared.

To add one, write a function in a module of `bot.cli.terminal.commands`:

    @group.command("/roll", "DICE")
    async def roll(game: Game, dice: str) -> None:
        '''Roll, as in 2d6+1.'''

`/help`, completion and the manual then know it. A command without arguments takes the game alone.
"""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from bot.cli.terminal.game import Game
from bot.errors import ThreadbardError

Action = Callable[..., Awaitable[object]]
A = TypeVar("A", bound=Action)


@dataclass(frozen=True, slots=True)
class Command:
    """A slash command of the terminal."""

    name: str  # one or two words, such as "/session new"
    arguments: str  # as the help shows them, with optional ones in brackets
    purpose: str
    action: Action

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()

    async def run(self, game: Game, text: str) -> None:
        """Run it with what was typed after its name."""
        needs_text = self.arguments[:1].isalpha()
        if (text and not self.arguments) or (needs_text and not text):
            raise ThreadbardError(f"Write it as: {self.usage}")
        if self.arguments:
            await self.action(game, text)
        else:
            await self.action(game)


@dataclass(slots=True)
class CommandGroup:
    """The commands under one heading of the help."""

    heading: str
    commands: list[Command] = field(default_factory=list)

    def command(self, name: str, arguments: str = "") -> Callable[[A], A]:
        """Declare the function as a command. The first line of its docstring is its help."""

        def declare(action: A) -> A:
            purpose = (inspect.getdoc(action) or "").partition("\n")[0].removesuffix(".")
            self.add(name, arguments, purpose, action)
            return action

        return declare

    def add(self, name: str, arguments: str, purpose: str, action: Action) -> None:
        self.commands.append(Command(name=name, arguments=arguments, purpose=purpose, action=action))


def split_options(text: str, *names: str) -> tuple[str, dict[str, str]]:
    """Split `Mira world:The Vale` into the words before the first option, and the value of each option."""
    option = re.compile(rf"(?:^|\s)({'|'.join(names)}):", re.IGNORECASE)
    head, *rest = (part.strip() for part in option.split(text))
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return head, {name.lower(): value for name, value in pairs if value}


def turn_number(text: str) -> int:
    """Read a turn's number, with or without the # that `/history` shows."""
    if not re.fullmatch(r"#?[0-9]{1,18}", text):
        raise ThreadbardError("A turn goes by its number. /history shows them.")
    return int(text.removeprefix("#"))
