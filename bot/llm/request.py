"""What is asked of a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.llm.tokens import count_tokens

PICTURE_TOKENS = 800  # about what providers charge for a picture of 768 pixels a side


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """One message of a prompt."""

    role: Literal["system", "user", "assistant"]
    text: str
    pictures: Sequence[bytes] = ()  # JPEG files, in a user's message only

    def estimate_tokens(self) -> int:
        return count_tokens(self.text) + PICTURE_TOKENS * len(self.pictures)


@dataclass(frozen=True, slots=True)
class Request:
    """A prompt for a model.

    All turns but the last are expected to open the next request too, so they are marked for caches that need it.
    """

    model: str
    turns: Sequence[ChatMessage]
    max_tokens: int
    temperature: float | None = None
    restates_prompt: bool = False  # as a summary does, so that repeating the prompt's words must cost nothing

    @property
    def has_pictures(self) -> bool:
        return any(turn.pictures for turn in self.turns)

    def estimate_prompt_tokens(self) -> int:
        return sum(turn.estimate_tokens() for turn in self.turns)


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's answer."""

    text: str  # never blank, and free of reasoning
    cut_off: bool = False  # it ran into `max_tokens`
