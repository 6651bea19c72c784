"""Where things are in the state directory, and the lock that keeps it to one process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from bot.errors import StorageError

OWNER_ONLY = 0o700


class StateDir:
    def __init__(self, root: Path, holder: str = "Another Threadbard") -> None:
        self.root = root
        self._holder = holder
        self.servers = root / "servers"
        self.vectors = root / "vectors"
        self.library = root / "library"
        self.ledger = root / "spending.db"
        self.heartbeat = root / "heartbeat"

    @property
    def terminal(self) -> "StateDir":
        """`threadbard play` has a state of its own, so that it can run beside the bot."""
        return StateDir(self.root / "terminal", "`threadbard play` in another terminal")

    def databases(self) -> dict[Path, str]:
        """The files that exist, the terminal's too, each with the name of its schema."""
        found: dict[Path, str] = {}
        for part in self, self.terminal:
            found |= {path: "guild" for path in sorted(part.servers.glob("*.db")) if path.stem.isdecimal()}
            found |= {part.ledger: "ledger"} if part.ledger.exists() else {}
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Two processes on one Chroma folder would miss each other's writes without an error."""
        lock = filelock.FileLock(self.root / "lock", thread_local=False)
        try:
            self.servers.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            self.root.chmod(OWNER_ONLY)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise StorageError(
                f"{self._holder} is using {self.root}. Stop it first, or choose another THREADBARD_STATE_DIR."
            ) from None
        except OSError as error:
            raise StorageError(f"The state directory {self.root} cannot be used: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()
