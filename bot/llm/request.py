"""What is asked of a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class ChatMessage:
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True, slots=True)
class Request:
    """All turns but the last are expected to open the next request too, and are marked for caches that need it."""

    model: str
    turns: Sequence[ChatMessage]
    max_tokens: int
    temperature: float | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # never blank, and free of reasoning
    cut_off: bool = False  # it ran into `max_tokens`
