"""Where things are in the state directory, and the lock that keeps it to one process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from bot.cli.file_swap import FileSwap
from bot.errors import StorageError

OWNER_ONLY = 0o700


class StateInUseError(StorageError):
    """Another process holds the state directory's lock."""


class StateDir:
    """The paths within a state directory, or within a backup, which is laid out the same."""

    def __init__(self, root: Path, parent: "StateDir | None" = None) -> None:
        self.root = root
        self._parent = parent
        self.servers = root / "servers"
        self.vectors = root / "vectors"
        self.library = root / "library"
        self.prompts = root / "prompts.yaml"
        self.erasures = root / "erasures"
        self.ledger = root / "spending.db"
        self.reserve = root / "reserve"
        self.heartbeat = root / "heartbeat"

    @property
    def terminal(self) -> "StateDir":
        """The state of `threadbard play`, which is separate so that it can run beside the bot."""
        return StateDir(self.root / "terminal", parent=self)

    @property
    def restoring(self) -> FileSwap:
        """Where a restore gathers its files. The bot's state and the terminal's share it."""
        root = (self._parent or self).root
        return FileSwap(root, workspace=root / "restoring")

    def database(self, guild: int) -> Path:
        return self.servers / f"{guild}.db"

    def databases(self) -> dict[Path, str]:
        """The databases that exist, the terminal's too, each with the name of its schema."""
        found: dict[Path, str] = {}
        for part in self, self.terminal:
            found |= {path: "guild" for path in sorted(part.servers.glob("*.db")) if path.stem.isdecimal()}
            if part.ledger.exists():
                found[part.ledger] = "ledger"
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. Two on one Chroma folder would miss each other's writes without an error."""
        lock = filelock.FileLock(self.root / "lock", thread_local=False)
        try:
            with self._explained():
                self.servers.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
                self.root.chmod(OWNER_ONLY)
                lock.acquire(blocking=False)
                self._clear_killed_restore()
            yield
        finally:
            lock.release()

    def _clear_killed_restore(self) -> None:
        """A running restore holds the bot's lock and the terminal's, so whoever has either one knows that none runs."""
        restoring = self.restoring
        if restoring.workspace.exists():
            with filelock.FileLock(restoring.workspace.with_suffix(".lock")):  # the holder of the other may be at it
                restoring.clean_up()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            holder = "`threadbard play` in another terminal" if self._parent else "Another Threadbard"
            raise StateInUseError(
                f"{holder} is using {self.root}. Stop it first, or choose another THREADBARD_STATE_DIR."
            ) from None
        except OSError as error:
            raise StorageError(f"The state directory {self.root} cannot be used: {error.strerror}.") from None
