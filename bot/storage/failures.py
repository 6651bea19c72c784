"""What can go wrong with a database, in words that follow its name."""

import sqlite3

from bot.errors import StorageError

DAMAGED = "is damaged. Nothing has been reset; the operator can bring it back from a backup."
NEWER = "was written by a newer Threadbard and is left as it is. The operator should upgrade."
UNWRITABLE = "cannot be written. The operator should check the disk and the state directory's permissions."
FULL = "cannot grow, because the disk is full. Delete a session, or ask the operator to free some space."
BUSY = "is held by another program. Try again in a moment."
REASONS_BY_CODE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_IOERR: UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: UNWRITABLE,
    sqlite3.SQLITE_READONLY: UNWRITABLE,
}


class DamagedError(StorageError):
    """A database cannot be read."""


class UnwritableError(StorageError):
    """The disk is full, or takes no writes."""
