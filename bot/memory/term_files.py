"""Keeps each corpus's terms in a file beside its vectors, so that a restart or a fork stems nothing again."""

import logging
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

import numpy as np
import Stemmer  # type: ignore[import-not-found]

from bot.errors import StorageError
from bot.memory.keywords.terms import VERSION, KnownTerms
from bot.memory.vectors.backends import Address
from bot.memory.worker import Worker

log = logging.getLogger(__name__)

SUFFIX = ".terms"
_STEMMED_BY = f"{VERSION} {Stemmer.version()}"


class TermFiles:
    """A file holds hashes and no text, and is always rewritten whole. Calls take effect in the order they are made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._worker = Worker("term-files")

    async def load(self, address: Address) -> KnownTerms:
        """No terms, if the file is missing, damaged or from another stemmer."""
        try:
            return await self._worker.run(_read, self._path(address))
        except Exception:
            return KnownTerms()

    async def save(self, address: Address, known: KnownTerms) -> None:
        """A failure is only logged, as it costs no more than some time after the next restart."""
        try:
            await self._worker.run(_write, self._path(address), known)
        except OSError as error:
            log.warning("The keywords of a story of server %s were not saved: %s", address.guild, error.strerror)

    async def erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        """Remove the files of those corpora, or all of the server's."""
        try:
            await self._worker.run(self._erase, guild, addresses)
        except OSError as error:
            raise StorageError("I could not erase a memory index. The operator should check the disk.") from error

    def close(self) -> None:
        self._worker.close()

    def _erase(self, guild: int, addresses: Collection[Address] | None) -> None:
        if addresses is None:
            paths = list((self._folder / str(guild)).glob(f"*{SUFFIX}"))
        else:
            paths = [self._path(address) for address in addresses]
        for path in paths:
            path.unlink(missing_ok=True)

    def _path(self, address: Address) -> Path:
        return self._folder / str(address.guild) / f"{address.label}{SUFFIX}"


def _read(path: Path) -> KnownTerms:
    with path.open("rb") as file, np.load(file) as saved:  # a ZIP file, whose checksums show a write that was cut off
        if saved["stemmed_by"] != _STEMMED_BY:
            return KnownTerms()
        packed = saved["terms"].tobytes()
        terms = (packed[start:stop] for start, stop in pairwise([0, *saved["stops"].tolist()]))
        digests = saved["digests"].astype(str).tolist()
        return KnownTerms(str(saved["language"]), dict(zip(digests, terms, strict=True)))


def _write(path: Path, known: KnownTerms) -> None:
    path.unlink(missing_ok=True)
    if not known.by_digest:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.savez(
            file,
            stemmed_by=_STEMMED_BY,
            language=known.language,
            digests=np.array(list(known.by_digest), np.bytes_),
            stops=np.cumsum([len(terms) for terms in known.by_digest.values()]),
            terms=np.frombuffer(b"".join(known.by_digest.values()), np.uint8),
        )
