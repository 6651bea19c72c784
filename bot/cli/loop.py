"""Runs a command's coroutine, and stops it in good order when a signal says so."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

CLEAN_UP_SECONDS = 6  # Docker kills after ten


def run(work: Coroutine[Any, Any, T]) -> T:
    """Run the work. A signal cancels it, and raises KeyboardInterrupt once it has cleaned up or its time is over.

    Unlike `asyncio.run`, this does not wait for threads, which may be in the middle of a download.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    task.add_done_callback(lambda _: loop.stop())

    def stop() -> None:
        if not task.cancelling():
            task.cancel()
            loop.call_later(CLEAN_UP_SECONDS, loop.stop)

    def on_signal(*_: object) -> None:
        loop.call_soon_threadsafe(stop)

    previous_handlers = {number: signal.signal(number, on_signal) for number in _stop_signals()}
    try:
        loop.run_forever()
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        loop.close()
    if not task.done() or task.cancelled():
        raise KeyboardInterrupt
    return task.result()


def _stop_signals() -> list[signal.Signals]:
    """The signals that stop a command. A closed terminal is one, except on Windows and under `nohup`."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signals.append(signal.SIGHUP)
    return signals
