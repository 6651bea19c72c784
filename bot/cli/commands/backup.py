"""`threadbard backup`: a copy of all that cannot be rebuilt, laid out like the state itself."""

import asyncio
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.cli.display import Display
from bot.cli.manifest import Manifest
from bot.cli.state_dir import OWNER_ONLY, StateDir
from bot.errors import StorageError
from bot.library.shared_files import library_files
from bot.settings import Settings
from bot.storage.backup import copy_database
from bot.storage.erasure.log import ErasureLog
from bot.text import counted


async def command(settings: Settings, folder: Path) -> int:
    """Copy the state into the folder. A file that cannot be read is reported, and the others are still saved."""
    state, display = StateDir(settings.state_dir), Display()
    copies: list[Path] = []
    left_out: list[str] = []
    with disk_trouble("The backup is not finished"):
        if state.restoring.is_half_done:
            with state.locked():  # undoes a killed restore, and refuses during a running one
                pass
        began = time.time()
        databases = state.databases()
        erasures = [*ErasureLog(state.erasures).files(), *ErasureLog(state.terminal.erasures).files()]
        own_files = [file for file in [*library_files(state.library, left_out), state.prompts] if file.is_file()]
        if not databases and not own_files:
            raise StorageError(f"There is nothing to back up in {state.root}. Check THREADBARD_STATE_DIR.")
        _make_backup_folder(folder, state)
        for source in display.track([*databases, *own_files, *erasures], "Copying"):
            target = folder / source.relative_to(state.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                if source in databases:
                    await copy_database(source, target, databases[source])
                else:
                    await asyncio.to_thread(shutil.copyfile, source, target)
                copies.append(target)
            except (StorageError, PermissionError) as error:
                left_out.append(f"{source}: {error}")
        await asyncio.to_thread(Manifest.write, folder, copies, left_out, began)
    for problem in left_out:
        display.complain(f"Left out {problem}")
    display.say(f"Backed up {counted(len(copies), 'file')} to {folder}.")
    return 1 if left_out else 0


@contextmanager
def disk_trouble(outcome: str) -> Iterator[None]:
    """Turn a fault of the disk into an error that begins with that outcome."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{outcome}. {error.filename or 'The disk'}: {error.strerror}.") from None


def _make_backup_folder(folder: Path, state: StateDir) -> None:
    if folder.resolve().is_relative_to(state.root.resolve()):
        raise StorageError(f"{folder} is inside the state directory, and would be lost with it. Choose another place.")
    folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    if any(path.name != "lost+found" for path in folder.iterdir()):
        raise StorageError(f"{folder} is not empty, and a backup overwrites nothing. Name a new directory.")
