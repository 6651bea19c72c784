"""Where things are in the state directory, and the lock that keeps it to one process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from bot.errors import StorageError

OWNER_ONLY = 0o700


class State:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.servers = root / "servers"
        self.vectors = root / "vectors"
        self.library = root / "library"
        self.ledger = root / "spending.db"
        self.heartbeat = root / "heartbeat"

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
                f"Another Threadbard is using {self.root}. Stop it first, or choose another THREADBARD_STATE_DIR."
            ) from None
        except OSError as error:
            raise StorageError(f"The state directory {self.root} cannot be used: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()
