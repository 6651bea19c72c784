"""`threadbard restore`: brings back a backup, or one server of it. What was erased since stays erased."""

import asyncio
import filecmp
import shutil
from dataclasses import dataclass
from pathlib import Path

from bot.cli.commands.backup import disk_trouble
from bot.cli.commands.reindex import drop_vectors
from bot.cli.display import Display
from bot.cli.manifest import Manifest
from bot.cli.state_dir import StateDir
from bot.cli.stdin import Keyboard
from bot.errors import NotFoundError, StorageError, ThreadbardError
from bot.settings import Settings
from bot.storage.backup import check_database, count_additions, with_side_files
from bot.storage.erasure.log import ErasureLog
from bot.storage.erasure.targets import Tally
from bot.storage.store import Store
from bot.text import age, counted


@dataclass(frozen=True, slots=True)
class Selection:
    """What a restore takes from the backup. The paths are relative, and the same in the backup and the state."""

    databases: dict[Path, str]  # each with the name of its schema
    own_files: list[Path]  # the operator's library and prompts
    guild: int | None  # if it is one server alone


async def command(settings: Settings, folder: Path, guild: int | None = None, yes: bool = False) -> int:
    state, backup, display = StateDir(settings.state_dir), StateDir(folder), Display()
    with disk_trouble("Nothing was restored"):
        manifest = Manifest.read(folder)
        selection = _select(backup, manifest, guild)
        await _check(backup, manifest, selection, display)
        with state.locked(), state.terminal.locked():
            display.say(f"This backup was made {age(manifest.made_at)}.")
            if not guild:
                for problem in manifest.left_out:
                    display.complain(f"It lacks {problem}")
            losses = await _losses(state, backup, selection)
            for loss in losses:
                display.say(loss)
            if losses and not yes and not await Keyboard().confirm("This cannot be undone. Go on?"):
                raise ThreadbardError("Nothing was restored.")
            try:
                erasures = await _stage(state, backup, selection, manifest.made_at)
                await _replace(settings, state, selection)
            finally:
                state.restoring.clean_up()
    if erasures:
        display.say(f"Repeated {counted(erasures, 'erasure')} made since the backup.")
    held = f"{counted(len(selection.databases), 'database')} and {counted(len(selection.own_files), 'other file')}"
    display.say(f"Restored {f'server {guild}' if guild else held}.")
    display.say("Vectors are rebuilt as the stories go on, or at once by `threadbard reindex`.")
    return 0


def _select(backup: StateDir, manifest: Manifest, guild: int | None) -> Selection:
    """Only files that the manifest lists are restored, and only those that are really inside the backup's folder."""
    layout = StateDir(Path())
    names = [Path(name) for name in manifest.files]
    if guild:
        for name in layout.database(guild), layout.terminal.database(guild):
            if name in names:
                return Selection(databases={name: "guild"}, own_files=[], guild=guild)
        raise NotFoundError(f"This backup does not hold server {guild}. Nothing was restored.")
    databases = {path.relative_to(backup.root): schema for path, schema in backup.databases().items()}
    own_files = [path.relative_to(backup.root) for path in [*backup.library.rglob("*"), backup.prompts]]
    return Selection(
        databases={name: schema for name, schema in databases.items() if name in names},
        own_files=[name for name in own_files if name in names],
        guild=None,
    )


async def _check(backup: StateDir, manifest: Manifest, selection: Selection, display: Display) -> None:
    """One server can be restored from a backup whose other files are damaged."""
    names = [name.as_posix() for name in selection.databases] if selection.guild else list(manifest.files)
    await asyncio.to_thread(manifest.verify, backup.root, names)
    for name in display.track(list(selection.databases), "Checking"):
        try:
            await check_database(backup.root / name, selection.databases[name])
        except StorageError as error:
            raise StorageError(f"This backup cannot be used, and nothing was restored. {error}") from None


def _replaced(state: StateDir, selection: Selection) -> dict[Path, str]:
    """The present databases that the restore replaces or removes."""
    return {
        path: schema
        for path, schema in state.databases().items()
        if not selection.guild or path.relative_to(state.root) in selection.databases
    }


def _changed_files(state: StateDir, backup: StateDir, selection: Selection) -> list[Path]:
    """The operator's own files that the state lacks, or has otherwise. The rest may be mounted read-only."""
    return [
        name
        for name in selection.own_files
        if not ((state.root / name).exists() and filecmp.cmp(backup.root / name, state.root / name, shallow=False))
    ]


async def _losses(state: StateDir, backup: StateDir, selection: Selection) -> list[str]:
    """A sentence for each server and file that the restore takes back."""
    losses = []
    for path, schema in _replaced(state, selection).items():
        if schema == "guild":
            name = path.relative_to(state.root)
            subject = "The terminal" if path.is_relative_to(state.terminal.root) else f"Server {path.stem}"
            earlier = backup.root / name if name in selection.databases else None
            losses.append(f"{subject} {await _loss(path, earlier)}.")
    for name in _changed_files(state, backup, selection):
        if (state.root / name).exists():
            losses.append(f"{name.as_posix()} is overwritten.")
    return losses


async def _loss(present: Path, earlier: Path | None) -> str:
    try:
        added = await count_additions(present, earlier)
    except StorageError:
        if not earlier:
            return "cannot be read and is not in the backup, so its file is deleted"
        return "cannot be read, and loses whatever was played since"
    lost = Tally(sessions=added.sessions, messages=added.messages, entries=added.entries)
    if not earlier:
        return f"is not in the backup, and is deleted with {lost}"
    if not lost:
        return "has no newer messages, and loses only what was edited or set since"
    return f"loses {lost}, and what was edited or set since"


async def _stage(state: StateDir, backup: StateDir, selection: Selection, made_at: float) -> int:
    """Copy the files to the state's disk, and erase from them what was erased since. Returns how many erasures."""
    swap = state.restoring
    for name in [*selection.databases, *_changed_files(state, backup, selection)]:
        await asyncio.to_thread(swap.stage, backup.root / name, name)
    staged = StateDir(swap.staged)
    repeated = 0
    for present, saved, new in (state, backup, staged), (state.terminal, backup.terminal, staged.terminal):
        log = ErasureLog(present.erasures)
        log.adopt(ErasureLog(saved.erasures))  # on a new disk, for the day when an older backup is restored
        repeated += await _repeat_erasures(log, made_at, new)
    return repeated


async def _repeat_erasures(log: ErasureLog, since: float, staged: StateDir) -> int:
    erasures = log.since(since)
    repeated = 0
    store = Store(staged.servers)
    try:
        for guild in store.guilds():
            targets = [erasure.target for erasure in erasures if erasure.guild in (guild, None)]
            if targets:
                await store.delete_partial(guild)
                for target in targets:
                    async with store.transaction(guild) as db:
                        repeated += bool(await db.erasure.preview(target))
                        await db.erasure.erase(target)
                    await store.delete_partial(guild)
                await store.vacuum(guild)
    finally:
        await store.close()
    return repeated


async def _replace(settings: Settings, state: StateDir, selection: Selection) -> None:
    """Vectors go first. They can be rebuilt, and no erasure would find those of a session that is gone."""
    staged = StateDir(state.restoring.staged)
    if not selection.guild:
        for stories in state, staged:  # a Chroma server may hold vectors for the servers of either
            await drop_vectors(settings, stories)
    elif staged.database(selection.guild).exists():
        await drop_vectors(settings, state, selection.guild)
    restores_terminal = not selection.guild or staged.terminal.database(selection.guild).exists()
    if restores_terminal and state.terminal.vectors.exists():
        shutil.rmtree(state.terminal.vectors)

    # SQLite would apply an old write-ahead log to the new file, also one whose own database has gone.
    databases = {*_replaced(state, selection), *(state.root / name for name in selection.databases)}
    await asyncio.to_thread(state.restoring.commit, [file for path in databases for file in with_side_files(path)])
