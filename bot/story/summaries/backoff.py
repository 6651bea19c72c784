"""Waits longer and longer before paying again for a summary that the model will not write."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from cachetools import LRUCache

from bot.errors import UnusableAnswerError
from bot.records import Session

FIRST_WAIT = 3600  # seconds; it doubles with each further failure
SESSION_FAILURES = 3  # in a row, after which the fault lies with the model and not with one text

NOTICE = (
    "The model would not summarise a part of this story, so it remembers that part less well. No message is lost. "
    "Its filter may object to something that you can edit. The operator can set "
    "THREADBARD_SUMMARY_MODEL or THREADBARD_FALLBACK_MODEL."
)


@dataclass(frozen=True, slots=True)
class _Wait:
    """How many answers in a row were unusable, and when to try again."""

    failures: int = 0
    until: float = 0.0


class Backoff:
    """Remembers unusable answers for each text, and for its session as a whole. Another model starts afresh.

    A text is known by a number that the caller chooses. An outage is not its concern, since those calls cost nothing.
    """

    def __init__(self, model_of: Callable[[Session], str]) -> None:
        self._model_of = model_of
        self._waits: LRUCache[tuple[str, str, int | None], _Wait] = LRUCache(100_000)
        self._told: LRUCache[tuple[str, str], bool] = LRUCache(10_000)  # False while a failure has yet to be told
        self._started_at = time.time()

    def allows(self, session: Session, text: int | None = None) -> bool:
        """Whether neither the session nor that text has to wait."""
        model = self._model_of(session)
        waits = (self._waits.get((session.id, model, key), _Wait()) for key in (None, text))
        return all(wait.until <= time.time() for wait in waits)

    @asynccontextmanager
    async def attempt(self, session: Session, text: int) -> AsyncIterator[None]:
        """Record how an attempt to summarise that text ends."""
        model = self._model_of(session)
        try:
            yield
        except UnusableAnswerError:
            self._fail((session.id, model, text), waits_from=1)
            self._fail((session.id, model, None), waits_from=SESSION_FAILURES)
            self._told.setdefault((session.id, model), False)
            raise
        for key in (None, text):
            self._waits.pop((session.id, model, key), None)

    def should_tell(self, session: Session) -> bool:
        """True once after a failure. Only a story in play is told, or a restart would wake quiet threads."""
        key = session.id, self._model_of(session)
        is_due = self._told.get(key) is False and session.thread is not None and session.used_at >= self._started_at
        if is_due:
            self._told[key] = True
        return is_due

    def _fail(self, key: tuple[str, str, int | None], waits_from: int) -> None:
        failures = self._waits.get(key, _Wait()).failures + 1
        until = 0.0
        if failures >= waits_from:
            until = time.time() + FIRST_WAIT * 2 ** (failures - waits_from)
        self._waits[key] = _Wait(failures, until)
