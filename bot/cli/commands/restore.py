"""`threadbard restore`: the way back from a backup."""

import asyncio
import filecmp
import shutil
from collections.abc import Iterable
from pathlib import Path

from bot.cli.commands.backup import disk_trouble
from bot.cli.commands.reindex import drop_vectors
from bot.cli.display import Display
from bot.cli.manifest import Manifest
from bot.cli.state_dir import StateDir
from bot.cli.stdin import Keyboard
from bot.errors import StorageError, ThreadbardError
from bot.settings import Settings
from bot.storage.backup import check_database
from bot.text import age, counted

SIDE_FILES = ("-wal", "-shm", "-journal")


async def command(settings: Settings, folder: Path, yes: bool = False) -> int:
    state, backup, display = StateDir(settings.state_dir), StateDir(folder), Display()
    with disk_trouble("The restore is not finished, so mend this and run it again"):
        manifest = await asyncio.to_thread(Manifest.verify, folder)
        # Only what the manifest vouches for is restored, and only what is really inside the folder.
        files = [file for file in folder.rglob("*") if file.relative_to(folder).as_posix() in manifest.files]  # noqa: ASYNC240
        databases = {path: schema for path, schema in backup.databases().items() if path in files}
        library = [file for file in files if file.is_relative_to(backup.library)]
        for path in display.track(list(databases), "Checking"):
            try:
                await check_database(path, databases[path])
            except StorageError as error:
                raise StorageError(f"This backup cannot be used, and nothing was restored. {error}") from None

        with state.locked(), state.terminal.locked():
            held = f"{counted(len(databases), 'database')} and {counted(len(library), 'library file')}"
            display.say(f"This backup was made {age(manifest.made_at)}, and holds {held}.")
            for problem in manifest.left_out:
                display.complain(f"It lacks {problem}")
            if (state.databases() or state.library.exists()) and not yes:
                display.say(f"It replaces every story in {state.root}, and the library's files of the same names.")
                if not await Keyboard().confirm("What was played or erased since then is undone for good. Go on?"):
                    raise ThreadbardError("Nothing was restored.")
            await _replace(settings, state, backup, databases, library)
    display.say("Restored. Vectors are rebuilt as the stories go on, or at once by `threadbard reindex`.")
    return 0


async def _replace(
    settings: Settings, state: StateDir, backup: StateDir, databases: Iterable[Path], library: Iterable[Path]
) -> None:
    """The present stories go only once their replacements are on the same disk."""
    staged = StateDir(state.root / "restoring")
    _remove(staged.root)
    try:
        await asyncio.to_thread(_copy, databases, backup, staged)
        for stories in state, staged:  # a Chroma server may hold vectors for the servers of either
            await drop_vectors(settings, stories)
        _remove(state.terminal.vectors)
        await asyncio.to_thread(_copy, library, backup, state)
        _swap(state, staged)
    finally:
        _remove(staged.root)


def _swap(state: StateDir, staged: StateDir) -> None:
    for part in state, state.terminal:
        for side_file in SIDE_FILES:  # SQLite would apply an old log to the new file
            for path in [*part.root.glob(f"*.db{side_file}"), *part.servers.glob(f"*.db{side_file}")]:
                path.unlink()
    obsolete = set(state.databases())
    for path in staged.databases():
        obsolete.discard(path.replace(state.root / path.relative_to(staged.root)))
    for path in obsolete:
        path.unlink()


def _copy(files: Iterable[Path], source: StateDir, target: StateDir) -> None:
    for file in files:
        copy = target.root / file.relative_to(source.root)
        if not (copy.exists() and filecmp.cmp(file, copy, shallow=False)):  # a library may be mounted read-only
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
