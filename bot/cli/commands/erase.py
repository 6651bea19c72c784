"""`threadbard erase`: the operator's deletion, across servers."""

from collections.abc import Awaitable, Callable

from bot.cli.display import Display
from bot.cli.stdin import Keyboard
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.wiring import open_engine
from bot.errors import ThreadbardError, explain
from bot.settings import Settings
from bot.story.privacy import OfMember, OfServer, Plan, Target
from bot.text import counted

BEYOND_REACH = "Backups, Discord's own messages, and what surviving replies or other members repeat are not erased."


async def command(settings: Settings, user: int | None = None, guild: int | None = None, yes: bool = False) -> int:
    display = Display()
    target: Target = OfMember(user) if user else OfServer()
    failures: dict[int, str] = {}

    async def everywhere(action: Callable[[int, Target], Awaitable[Plan]], guilds: list[int], doing: str) -> list[Plan]:
        """The plans that take anything. One server's trouble does not keep the others from their turn."""
        plans = []
        for id in display.track([id for id in guilds if id not in failures], doing):
            try:
                plans.append(await action(id, target))
            except Exception as error:
                failures[id] = explain(error)
        return [plan for plan in plans if plan.tally or plan.sessions]

    async with open_engine(settings, TerminalFrontend(display), background_work=False) as engine:
        guilds = [id for id in engine.housekeeping.guilds() if user or id == guild]
        plans = await everywhere(engine.privacy.plan, guilds, "Counting")
        for plan in plans:
            display.say(f"Server {plan.guild}: {plan.tally}.")
        if spared := sum(plan.tally.spared for plan in plans):
            entries = counted(spared, "library entry", "library entries")
            display.say(f"Others play with {entries}, which will stay without an author.")
        if plans:
            display.say(BEYOND_REACH)
            if not yes and not await Keyboard().confirm("Erase this for good?"):
                raise ThreadbardError("Nothing was erased.")
        # Also where nothing was counted: a bare id may be there, or the rest of an erasure that was interrupted.
        erased = await everywhere(engine.privacy.erase, guilds, "Erasing")

    for plan in erased:
        display.say(f"Erased from server {plan.guild}: {plan.tally}.")
    for id, reason in failures.items():
        display.complain(f"Server {id} is not done. {reason}")
    if failures:
        raise ThreadbardError(f"{counted(len(failures), 'server')} may still hold data. Mend that, and run this again.")
    if not erased:
        display.say(f"Nothing of {f'user {user}' if user else f'server {guild}'} is stored in {settings.state_dir}.")
    return 0
