"""`threadbard doctor`: tries each part, and says how to mend it. It takes no lock, so the bot may be running."""

import asyncio
from collections.abc import Awaitable

from rich.text import Text

from bot.cli import probes
from bot.cli.display import Display, plain
from bot.cli.state_dir import StateDir
from bot.errors import StorageError, ThreadbardError, explain
from bot.library.shared_files import SharedFiles
from bot.records import Kind
from bot.settings import BUILTIN_MODEL, TRIAL_MODEL, Settings
from bot.storage.backup import check_database
from bot.story.prompt.templates import read_templates
from bot.text import counted
from cogs.application import invite_link, look_up


class Report:
    """Prints a line for each finding, and counts the faults."""

    def __init__(self, display: Display) -> None:
        self.faults = 0
        self._display = display

    async def check(self, part: str, probe: Awaitable[str]) -> bool:
        """Run a probe, print its finding, and tell whether it passed."""
        try:
            with self._display.busy(f"Checking: {part}"):
                finding = await probe
        except Exception as error:
            self.fault(part, explain(error))
            return False
        self.fine(part, finding)
        return True

    def fine(self, part: str, finding: str) -> None:
        self._display.say(Text.assemble(("ok    ", "green"), (f"{part}: ", "bold"), plain(finding)))

    def fault(self, part: str, advice: str) -> None:
        self.faults += 1
        self._display.say(Text.assemble(("FAIL  ", "bold red"), (f"{part}: ", "bold"), plain(advice)))


async def command(settings: Settings) -> int:
    display = Display()
    report, state = Report(display), StateDir(settings.state_dir)
    await report.check("Discord", _try_token(settings, report))
    for model in settings.writing_models:
        await report.check("Model", probes.try_model(settings, model))
    if settings.vision_model:
        await report.check("Pictures", probes.try_vision_model(settings, settings.vision_model))
    await report.check("Embedder", probes.try_embedder(settings))
    if settings.chroma_url:
        await report.check("Chroma", probes.try_chroma_server(settings))
    usable = await report.check("State", asyncio.to_thread(probes.try_directory, settings))
    if usable and not settings.chroma_url:
        await report.check("Chroma", probes.try_index_files(settings))
    await report.check("Databases", _try_databases(state, report))
    await report.check("Library", _try_library(state, report))
    await report.check("Prompts", asyncio.to_thread(_try_prompts, state))
    if settings.model == BUILTIN_MODEL:
        display.note(TRIAL_MODEL)
    display.say(f"\n{counted(report.faults, 'thing')} to mend." if report.faults else "\nAll is well.")
    return 1 if report.faults else 0


async def _try_token(settings: Settings, report: Report) -> str:
    if not settings.discord_token:
        raise ThreadbardError("DISCORD_TOKEN is not set. Run `threadbard` to set it up; `threadbard play` needs none.")
    application = await look_up(settings.discord_token.get_secret_value())
    report.fine("Token", f"It belongs to {application.name}.")
    for fault in application.faults:
        report.fault("Application", fault)
    application.require_intent()
    return f"Message Content Intent is on. Invite the bot with {invite_link(application.id)}"


async def _try_databases(state: StateDir, report: Report) -> str:
    databases = state.databases()
    if not databases:
        return "There are none yet."
    sound = 0
    for path, schema in databases.items():
        try:
            await check_database(path, schema)
            sound += 1
        except StorageError as error:
            report.fault(str(path.relative_to(state.root)), str(error))
    return f"{sound:,} of {len(databases):,} passed the integrity check."


async def _try_library(state: StateDir, report: Report) -> str:
    shared_files = SharedFiles([state.library])
    await asyncio.to_thread(shared_files.refresh)
    for problem in shared_files.problems:
        report.fault("Library file", problem)
    entries = sum(len(shared_files.entries(kind)) for kind in Kind)
    return f"{state.library} offers {counted(entries, 'entry', 'entries')}."


def _try_prompts(state: StateDir) -> str:
    read_templates(state.prompts)
    return f"{state.prompts} is in use." if state.prompts.exists() else "The wording is the bot's own."
