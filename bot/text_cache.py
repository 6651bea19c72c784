"""Remembers what was worked out from a text, without keeping the text, which may be erased from its story."""

from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class TextCache(Generic[Result]):
    """Results by their text's hash. It starts afresh when it is full, and any thread may use it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[int, Result] = {}

    def get(self, text: str, work_out: Callable[[str], Result]) -> Result:
        result = self._results.get(hash(text))
        if result is None:
            if len(self._results) >= self._size:
                self._results.clear()
            result = self._results[hash(text)] = work_out(text)
        return result
