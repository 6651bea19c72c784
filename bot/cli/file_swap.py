"""Replaces several files as one step: after a fault or a kill, either all are new or all are as they were."""

import filecmp
import json
import shutil
from collections.abc import Collection
from pathlib import Path


class FileSwap:
    """New files are gathered in `staged`, laid out like `root`. The old ones are kept until all are in place."""

    def __init__(self, root: Path, workspace: Path) -> None:
        self._root = root
        self.workspace = workspace
        self.staged = workspace / "new"
        self._kept = workspace / "old"
        self._journal = workspace / "journal.json"  # exists while the files are half swapped

    @property
    def is_half_done(self) -> bool:
        return self._journal.exists()

    def stage(self, source: Path, name: Path) -> None:
        """Copy in the file that is to get that path below the root."""
        _copy(source, self.staged / name)

    def commit(self, obsolete: Collection[Path]) -> None:
        """Put the staged files in place, and remove the obsolete ones, which must be on the root's own disk."""
        new = [path.relative_to(self.staged) for path in self.staged.rglob("*") if path.is_file()]
        old = [path.relative_to(self._root) for path in obsolete if path.exists()]
        added = [name for name in new if not (self._root / name).exists()]
        for name in set(new) - set(old) - set(added):  # copied, as the library may be a disk of its own
            _copy(self._root / name, self._kept / name)

        draft = self._journal.with_suffix(".new")
        draft.write_text(json.dumps([name.as_posix() for name in added]))
        draft.replace(self._journal)
        for name in old:
            _move(self._root / name, self._kept / name)
        for name in new:
            _move(self.staged / name, self._root / name)
        self._journal.unlink()

    def clean_up(self) -> None:
        """Undo a swap that is half done, and remove the workspace with all the text in it."""
        if self.is_half_done:
            for added in json.loads(self._journal.read_text()):
                (self._root / added).unlink(missing_ok=True)
            for kept in list(self._kept.rglob("*")):
                if kept.is_file():
                    _put_back(kept, self._root / kept.relative_to(self._kept))
            self._journal.unlink()
        if self.workspace.exists():
            shutil.rmtree(self.workspace)


def _put_back(kept: Path, path: Path) -> None:
    """A file that was never replaced is left alone, since it may be the one that cannot be written."""
    if not (path.is_file() and filecmp.cmp(kept, path, shallow=False)):
        _move(kept, path)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
