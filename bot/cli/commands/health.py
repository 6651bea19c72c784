"""`threadbard health`: the running bot touches a file while it is connected, and this looks at the file's age."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from bot.cli.state_dir import StateDir
from bot.errors import ThreadbardError
from bot.settings import Settings

BEAT_SECONDS = 1
FRESH_SECONDS = 15


async def command(settings: Settings) -> int:
    with suppress(OSError):
        if time.time() - StateDir(settings.state_dir).heartbeat.stat().st_mtime < FRESH_SECONDS:
            print("The bot is connected to Discord.")
            return 0
    raise ThreadbardError("The bot is not connected to Discord.")


async def keep_heartbeat(file: Path, is_connected: Callable[[], bool]) -> NoReturn:
    """Touch the file while the bot is connected, and remove it when it is not."""
    try:
        while True:
            _update(file, connected=is_connected())
            await asyncio.sleep(BEAT_SECONDS)
    finally:
        _update(file, connected=False)


def _update(file: Path, *, connected: bool) -> None:
    with suppress(OSError):  # a bot that cannot write is rightly found unhealthy
        if connected:
            file.touch()
        else:
            file.unlink()
