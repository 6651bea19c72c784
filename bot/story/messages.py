"""Messages as values: making one, and changing its text or takes."""

import time
from dataclasses import dataclass, replace
from typing import Self

from bot.llm.tokens import count_tokens
from bot.records import Message, MessageState, Role

FRAMING_TOKENS = 4


@dataclass(frozen=True, slots=True)
class ReplyVersion:
    """A reply as it was when its buttons were drawn."""

    message: int
    take: int
    takes: int

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(message.id, message.take, len(message.takes))


def new_message(
    role: Role, speaker: str, text: str, author: int | None = None, state: MessageState = MessageState.LIVE
) -> Message:
    return with_text(
        Message(id=0, role=role, speaker=speaker, text="", author=author, state=state, created_at=time.time()), text
    )


def with_text(message: Message, text: str) -> Message:
    """The message with that text. Its tokens are counted here, once, so that no prompt has to count them."""
    return replace(message, text=text, tokens=count_tokens(f"{message.speaker}: {text}") + FRAMING_TOKENS)


def with_new_take(message: Message, speaker: str, text: str) -> Message:
    """Add a take, which may be by another character than those before it."""
    speakers = (*_take_speakers(message), speaker)
    message = replace(
        message,
        speaker=speaker,
        take=len(message.takes),
        other_takes=message.takes,
        take_speakers=speakers if len(set(speakers)) > 1 else (),
    )
    return with_text(message, text)


def with_take(message: Message, take: int) -> Message:
    """Switch to another take, under the name that it was written for."""
    takes = message.takes
    speaker = _take_speakers(message)[take]
    message = replace(message, speaker=speaker, take=take, other_takes=takes[:take] + takes[take + 1 :])
    return with_text(message, takes[take])


def _take_speakers(message: Message) -> tuple[str, ...]:
    return message.take_speakers or (message.speaker,) * len(message.takes)
