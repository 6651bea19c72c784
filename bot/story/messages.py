"""Messages as values: making one, and changing its text or takes."""

import time
from dataclasses import dataclass, replace
from typing import Self

from bot.llm.tokens import count_tokens
from bot.records import Message, Role, State

FRAMING_TOKENS = 4


@dataclass(frozen=True, slots=True)
class Stamp:
    """A reply as it was when its buttons were drawn."""

    message: int
    take: int
    takes: int

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(message.id, message.take, len(message.takes))


def new_turn(role: Role, speaker: str, text: str, author: int | None = None, state: State = State.LIVE) -> Message:
    return reworded(Message(0, role, speaker, "", author=author, state=state, created_at=time.time()), text)


def reworded(message: Message, text: str) -> Message:
    """Tokens are counted here, once, and never for a prompt."""
    return replace(message, text=text, tokens=count_tokens(f"{message.speaker}: {text}") + FRAMING_TOKENS)


def with_new_take(message: Message, text: str) -> Message:
    return reworded(replace(message, take=len(message.takes), other_takes=message.takes), text)


def with_take(message: Message, take: int) -> Message:
    takes = message.takes
    return reworded(replace(message, take=take, other_takes=takes[:take] + takes[take + 1 :]), takes[take])
