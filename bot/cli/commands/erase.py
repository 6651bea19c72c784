"""`threadbard erase`: the operator's deletion, across servers. It also works while the bot runs."""

import asyncio
import time
from contextlib import AsyncExitStack

from bot.cli.display import Display
from bot.cli.state_dir import StateDir, StateInUseError
from bot.cli.stdin import Keyboard
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.wiring import open_engine
from bot.errors import ThreadbardError, explain
from bot.settings import Settings
from bot.storage.disk_reserve import Reserve
from bot.storage.erasure.log import Erasure, ErasureLog
from bot.storage.erasure.targets import OfMember, OfServer, Tally, Target
from bot.storage.store import Store
from bot.story.engine import Engine
from bot.text import counted

BEYOND_REACH = "Backups, Discord's own messages, and what surviving replies or other members repeat are not erased."
NO_ANSWER = "The running Threadbard has not answered. It has the request, and will erase this when it next starts."
ANSWER_TIMEOUT_SECONDS = 120
ANSWER_POLL_SECONDS = 0.1

Failures = dict[int, str]  # what went wrong, by server; one server's trouble does not stop the others


async def command(settings: Settings, user: int | None = None, guild: int | None = None, yes: bool = False) -> int:
    state, display = StateDir(settings.state_dir), Display()
    target: Target = OfMember(user) if user else OfServer()
    log = ErasureLog(state.erasures)
    async with AsyncExitStack() as stack:
        try:
            opening = open_engine(settings, TerminalFrontend(display), background_work=False)
            engine = await stack.enter_async_context(opening)
        except StateInUseError:
            engine = None
        guilds = [id for id in Store(state.servers).guilds() if user or id == guild]
        tallies, failures = await _count(state, guilds, target, display)
        _show_preview(tallies, display)
        if (tallies or failures) and not yes and not await Keyboard().confirm("Erase this for good?"):
            raise ThreadbardError("Nothing was erased.")

        async with Reserve(state.reserve).lent():
            log.record(Erasure.of(guild, target))  # for the servers that only a backup holds, or holds undamaged
        # Also where nothing was counted: a bare id may be there, or the rest of an erasure that was interrupted.
        guilds = [id for id in guilds if id not in failures]
        if engine:
            failures |= await _erase_here(engine, guilds, target, display)
        else:
            failures |= await _ask_running_bot(log, guilds, target, display)

    for id, tally in tallies.items():
        if id not in failures:
            display.say(f"Erased from server {id}: {tally}.")
    for id, reason in failures.items():
        display.complain(f"Server {id} is not done. {reason}")
    if failures:
        raise ThreadbardError(f"{counted(len(failures), 'server')} may still hold data. Mend that, and run this again.")
    if not tallies:
        whose = f"user {user}" if user else f"server {guild}"
        display.say(f"Nothing of {whose} is stored in {settings.state_dir}.")
    return 0


async def _count(
    state: StateDir, guilds: list[int], target: Target, display: Display
) -> tuple[dict[int, Tally], Failures]:
    """What would go on each server that has any of it. Only reads, and so needs no lock."""
    tallies: dict[int, Tally] = {}
    failures: Failures = {}
    store = Store(state.servers)
    try:
        for id in display.track(guilds, "Counting"):
            try:
                async with store.transaction(id) as db:
                    tally = await db.erasure.preview(target)
                    if tally or await db.erasure.touched(target):
                        tallies[id] = tally
            except Exception as error:
                failures[id] = explain(error)
    finally:
        await store.close()
    return tallies, failures


def _show_preview(tallies: dict[int, Tally], display: Display) -> None:
    for id, tally in tallies.items():
        display.say(f"Server {id}: {tally}.")
    spared = sum(tally.spared for tally in tallies.values())
    if spared:
        entries = counted(spared, "library entry", "library entries")
        display.say(f"Others play with {entries}, which will stay without an author.")
    if tallies:
        display.say(BEYOND_REACH)


async def _erase_here(engine: Engine, guilds: list[int], target: Target, display: Display) -> Failures:
    failures: Failures = {}
    for id in display.track(guilds, "Erasing"):
        try:
            await engine.privacy.erase(id, target)
        except Exception as error:
            failures[id] = explain(error)
    return failures


async def _ask_running_bot(log: ErasureLog, guilds: list[int], target: Target, display: Display) -> Failures:
    """Only the bot can stop its replies and drop its vectors, so leave it a request for each server and wait."""
    waiting = {id: Erasure.of(id, target) for id in guilds}
    for request in waiting.values():
        log.request(request)
    failures: Failures = {}
    last_answer = time.monotonic()
    with display.bar("Waiting for the running bot", len(guilds)) as advance:
        while waiting and time.monotonic() - last_answer < ANSWER_TIMEOUT_SECONDS:
            await asyncio.sleep(ANSWER_POLL_SECONDS)
            for id, request in list(waiting.items()):
                failure = log.take_answer(request)
                if failure is not None:
                    del waiting[id]
                    last_answer = time.monotonic()
                if failure:
                    failures[id] = failure
            advance(len(guilds) - len(waiting))
    return failures | dict.fromkeys(waiting, NO_ANSWER)
