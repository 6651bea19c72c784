"""The files that are offered on every server: the starters, and the operator's `library/`."""

import logging
import os
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot.errors import BadFileError
from bot.library.formats.limits import MAX_FILE_BYTES, check_size
from bot.library.formats.read import Imported, read_entry
from bot.paths import data_dir
from bot.records import Kind

log = logging.getLogger(__name__)

NARRATOR = "Narrator"

_FOLDER_KINDS = {f"{kind}s": kind for kind in Kind}
# What file managers, editors, archivers and unfinished downloads leave behind.
_CLUTTER = re.compile(
    r"[.~].*|thumbs\.db|desktop\.ini|icon\r|__macosx|@eadir|.*(~|zone\.identifier|\.(bak|tmp|swp|part|crdownload))",
    re.IGNORECASE,
)


def starter_folders() -> list[Path]:
    return [data_dir() / name for name in _FOLDER_KINDS]


@dataclass(frozen=True, slots=True)
class _CachedFile:
    """What a file held, or why it was refused, when it had this size and modification time."""

    version: tuple[int, int] | None
    result: Imported | str


@dataclass(frozen=True, slots=True)
class _Contents:
    """All that the folders held at the last refresh."""

    entries: dict[Kind, tuple[Imported, ...]] = field(default_factory=dict)
    named: dict[tuple[Kind, str], Imported] = field(default_factory=dict)
    problems: tuple[str, ...] = ()


class SharedFiles:
    """The entries in some folders, as of the last refresh. Of two with one kind and name, the later folder's wins."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = tuple(folders)
        self._refreshing = threading.Lock()
        self._cached_files: dict[Path, _CachedFile] = {}
        self._contents = _Contents()  # replaced whole, so that readers need no lock

    @property
    def problems(self) -> list[str]:
        return list(self._contents.problems)

    def entries(self, kind: Kind) -> Sequence[Imported]:
        return self._contents.entries.get(kind, ())

    def find(self, kind: Kind, name: str) -> Imported | None:
        """Find an entry by its name or Flower Engine id, in any letter case."""
        return self._contents.named.get(_key(kind, name))

    def refresh(self) -> None:
        """Catch up with the folders, reading only the files that have changed. It blocks."""
        with self._refreshing:
            cached_files: dict[Path, _CachedFile] = {}
            found: list[Imported] = []
            problems: list[str] = []
            for folder in self._folders:
                sources: dict[tuple[Kind, str], Path] = {}
                for path in library_files(folder, problems):
                    cached_files[path] = self._read(path, folder)
                    result = cached_files[path].result
                    if isinstance(result, str):
                        problems.append(f"{path}: {result}")
                        continue
                    first = sources.setdefault(_key(result.entry.kind, result.entry.name), path)
                    if first != path:
                        problems.append(f"{path}: {first} holds a {result.entry.kind} of the same name. Rename one.")
                    else:
                        found.append(result)
            for problem in problems:
                if problem not in self._contents.problems:
                    log.warning("Skipped %s", problem)
            self._cached_files = cached_files
            self._contents = _arrange(found, problems)

    def _read(self, path: Path, folder: Path) -> _CachedFile:
        try:
            status = path.stat()
            version = (status.st_size, status.st_mtime_ns)
            known = self._cached_files.get(path)
            if known and known.version == version:
                return known
            if not path.is_file():
                return _CachedFile(version, "It is not an ordinary file.")
            check_size(status.st_size, MAX_FILE_BYTES, "This file")
            return _CachedFile(version, read_entry(path.read_bytes(), path.name, _expected_kind(path, folder)))
        except BadFileError as error:
            return _CachedFile(version, str(error))
        except OSError as error:  # with no version, it is tried again: mending permissions leaves the mtime alone
            return _CachedFile(None, _unreadable(error))


def library_files(folder: Path, problems: list[str]) -> Iterator[Path]:
    """Every file below a folder, without clutter. Folders that cannot be read are added to `problems`."""

    def report(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            problems.append(f"{error.filename}: {_unreadable(error)}")

    visited: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # links can form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = _wanted(folders)
        yield from (Path(parent, name) for name in _wanted(names))


def _wanted(names: list[str]) -> list[str]:
    return sorted(name for name in names if not _CLUTTER.fullmatch(name))


def _unreadable(error: OSError) -> str:
    return f"It cannot be read: {error.strerror}."


def _expected_kind(path: Path, folder: Path) -> Kind | None:
    """The kind that the nearest enclosing folder is named after."""
    names = (name.lower() for name in reversed((folder.name, *path.parent.relative_to(folder).parts)))
    return next((_FOLDER_KINDS[name] for name in names if name in _FOLDER_KINDS), None)


def _key(kind: Kind, name: str) -> tuple[Kind, str]:
    return kind, name.strip().casefold()


def _arrange(found: list[Imported], problems: list[str]) -> _Contents:
    names = {_key(item.entry.kind, item.entry.name): item for item in found}
    # An id leads to whatever now bears its entry's name, and never hides a name.
    aliases = {
        _key(item.entry.kind, item.alias): names[_key(item.entry.kind, item.entry.name)] for item in found if item.alias
    }
    entries = {kind: tuple(names[key] for key in sorted(names) if key[0] is kind) for kind in Kind}
    return _Contents(entries=entries, named=aliases | names, problems=tuple(problems))
