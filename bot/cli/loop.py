"""Runs a command's coroutine, and stops it in good order when a signal says so."""

import asyncio
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

GRACE = 8  # seconds to clean up in; Docker kills after ten
STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def run(work: Coroutine[Any, Any, T]) -> T:
    """A signal cancels the work, and KeyboardInterrupt follows once it has cleaned up or its time is over.

    Unlike `asyncio.run`, this does not wait for threads, which may be in the middle of a download.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def stop() -> None:
        if not task.cancelling():
            task.cancel()
            loop.call_later(GRACE, loop.stop)

    try:
        with handling(STOP_SIGNALS, stop, loop):
            task.add_done_callback(lambda _: loop.stop())
            loop.run_forever()
    finally:
        loop.close()
    if not task.done() or task.cancelled():
        raise KeyboardInterrupt
    return task.result()


@contextmanager
def handling(
    numbers: list[signal.Signals], react: Callable[[], object], loop: asyncio.AbstractEventLoop
) -> Iterator[None]:
    """Calls `react` on the loop for each of those signals. Under `nohup`, a hang-up stays ignored."""
    before = {number: signal.getsignal(number) for number in numbers}
    for number, handler in before.items():
        if handler != signal.SIG_IGN or number.name != "SIGHUP":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(react))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
