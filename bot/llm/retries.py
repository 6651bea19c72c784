"""When a failed call is made again, and after how long."""

import logging
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from bot.llm.failures import AttemptError

log = logging.getLogger(__name__)

T = TypeVar("T")


async def with_retries(model: str, attempt: Callable[[], Awaitable[T]], *, backoff: float, longest_wait: float) -> T:
    """Make the attempt as often as its faults are worth, and then raise the last AttemptError.

    `backoff` is about the wait before the first retry, in seconds. It doubles for the next. A provider that asks for
    more than `longest_wait` is given up on.
    """

    def log_failure(state: RetryCallState) -> None:
        error = _error_of(state)
        details = filter(None, (str(error), f"attempt {state.attempt_number}"))
        log.warning("The model %s %s (%s).", model, error.fault.reason, ", ".join(details))

    def should_stop(state: RetryCallState) -> bool:
        error = _error_of(state)
        return state.attempt_number >= error.fault.attempts or error.retry_after > longest_wait

    def seconds_to_wait(state: RetryCallState) -> float:
        jitter = random.uniform(0.25, 0.75)
        return _error_of(state).retry_after + backoff * 2.0**state.attempt_number * jitter

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(AttemptError),
        after=log_failure,
        stop=should_stop,
        wait=seconds_to_wait,
        reraise=True,
    )
    return await retrying(attempt)


def _error_of(state: RetryCallState) -> AttemptError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, AttemptError)
    return error
