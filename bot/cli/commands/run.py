"""`threadbard`: runs the bot."""

import ctypes
import gc
import logging
import platform
import sys
from contextlib import suppress

from bot.cli.commands.health import keep_heartbeat
from bot.cli.environment import load_settings
from bot.cli.state_dir import StateDir
from bot.cli.stdin import is_terminal
from bot.errors import SettingsError
from bot.settings import BUILTIN_MODEL, TRIAL_MODEL, Settings
from bot.tasks import Tasks

log = logging.getLogger(__name__)

GC_THRESHOLD = 20_000  # at the default, one long list sets off a full garbage collection, which stalls everything
OPEN_FILES = 8192  # a reply takes a few sockets, and an open server three descriptors
M_ARENA_MAX = -8  # glibc's number for the option that limits its heaps
HEAPS = 2


async def command(settings: Settings) -> int:
    """Run the bot until it is stopped. Without a token, a terminal gets the guided set-up first."""
    if not settings.discord_token:
        if not is_terminal():
            raise SettingsError(
                "DISCORD_TOKEN is not set. Put it in the environment or in .env, run `threadbard` in a terminal for a "
                "guided set-up, or try `threadbard play`, which needs no token."
            )
        from bot.cli.commands import play
        from bot.cli.setup_wizard import run_wizard

        if not await run_wizard():
            return await play.command(load_settings(verbose=False))
        settings = load_settings(verbose=True)
    _raise_open_file_limit()
    _limit_heaps()
    await _serve(settings)
    return 0


async def _serve(settings: Settings) -> None:
    log.info("Starting, with the state in %s.", settings.state_dir)
    gc.disable()  # loading makes millions of objects that stay, and collecting meanwhile only costs time
    from bot.cli.wiring import open_engine
    from cogs.client import Threadbard

    def on_ready(invite_link: str) -> None:
        print(f"Threadbard is online. Invite it to a server with this link:\n{invite_link}", flush=True)
        if settings.model == BUILTIN_MODEL:
            print(TRIAL_MODEL, flush=True)

    client, tasks = Threadbard(settings), Tasks()
    async with open_engine(settings, client.frontend, warm=True) as engine:
        gc.freeze()
        gc.set_threshold(GC_THRESHOLD)
        gc.enable()
        tasks.start(keep_heartbeat(StateDir(settings.state_dir).heartbeat, lambda: client.is_connected))
        try:
            await client.serve(engine, on_ready)
        finally:
            await tasks.close()


def _limit_heaps() -> None:
    """Save about 100 MiB: by default glibc gives each thread a heap, and each heap keeps free memory."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, HEAPS)


def _raise_open_file_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
