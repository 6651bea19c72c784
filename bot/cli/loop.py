"""Runs a command's coroutine, and stops it in good order when a signal says so."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

GRACE = 6  # seconds to clean up in; Docker kills after ten


def run(work: Coroutine[Any, Any, T]) -> T:
    """A signal cancels the work, and KeyboardInterrupt follows once it has cleaned up or its time is over.

    Unlike `asyncio.run`, this does not wait for threads, which may be in the middle of a download.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    task.add_done_callback(lambda _: loop.stop())

    def stop() -> None:
        if not task.cancelling():
            task.cancel()
            loop.call_later(GRACE, loop.stop)

    before = {number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop)) for number in _stop_signals()}
    try:
        loop.run_forever()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        loop.close()
    if not task.done() or task.cancelled():
        raise KeyboardInterrupt
    return task.result()


def _stop_signals() -> list[signal.Signals]:
    """A closed terminal counts too, except on Windows and under `nohup`."""
    hang_up = getattr(signal, "SIGHUP", None)
    heeded = [hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *heeded]
