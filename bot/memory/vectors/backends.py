"""Where each corpus's collection lives: in a folder of its own, or on a Chroma server. Every call blocks."""

import logging
import shutil
from collections import OrderedDict
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bot.errors import StorageError
from bot.memory.vectors.chroma_client import ChromaClient
from bot.memory.vectors.integrity import has_index_files, is_intact, seal, unseal

if TYPE_CHECKING:
    from chromadb import Collection

log = logging.getLogger(__name__)

OPEN_FOLDERS = 4  # each costs over 10 MiB and ten descriptors, and opening one takes only milliseconds
COLLECTION = "vectors"


class Address(NamedTuple):
    """Names a corpus, in a form that is fit for a path or a collection's name."""

    guild: int
    label: str

    @classmethod
    def of(cls, guild: int, name: str) -> Self:
        return cls(guild, blake2b(name.encode(), digest_size=12).hexdigest())


class FolderBackend:
    """A database for each corpus.

    Chroma holds on to the indexes that it has opened, and keeps deleted vectors in its files. Closing a whole
    database and removing a whole folder are the sure ways around both.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._open: OrderedDict[Address, ChromaClient] = OrderedDict()  # least recently used first
        self._unsealed: set[Address] = set()

    def has(self, address: Address) -> bool:
        return self._path(address).exists()

    def is_sealed(self, address: Address) -> bool:
        """Whether its index is on the disk as it was last written."""
        return is_intact(self._path(address))

    def is_empty(self) -> bool:
        return not any(self._root.glob("*/*"))

    def find(self, address: Address, *, to_write: bool = False) -> "Collection | None":
        if not self.has(address):
            self._close(address)
            return None
        if address not in self._open and not self._reopen(address):
            log.warning("An index of server %s is damaged or unfinished, and will be rebuilt.", address.guild)
            self.drop(address)
            return None
        if to_write:
            self.copy_path(address).unlink(missing_ok=True)
            unseal(self._path(address))
            self._unsealed.add(address)
        return self._use(address).find(COLLECTION)

    def create(self, address: Address, metadata: dict[str, str]) -> "Collection":
        self.drop(address)
        self._path(address).mkdir(parents=True)
        collection = self._use(address).create(COLLECTION, metadata)
        self._unsealed.add(address)
        return collection

    def copy_path(self, address: Address) -> Path:
        """Where a copy of the collection may be saved. It is removed before any change, and with the collection."""
        return self._path(address) / "copy"

    def require_saved(self, address: Address) -> None:
        """Raise, and drop the collection, unless its vectors have reached the disk."""
        if not has_index_files(self._path(address)):
            self.drop(address)
            raise StorageError(
                "Chroma wrote no index files. The operator should choose a THREADBARD_STATE_DIR "
                "whose path has only ASCII characters, and move the state there."
            )

    def seal(self, address: Address) -> None:
        """Checksum the index, so that the next start can trust it."""
        if address in self._unsealed:
            self._unsealed.remove(address)
            with suppress(FileNotFoundError):  # a lost folder is rebuilt
                seal(self._path(address))

    def drop(self, address: Address) -> None:
        self._unsealed.discard(address)
        self._close(address)
        _remove(self._path(address))

    def drop_guild(self, guild: int) -> None:
        for address in [address for address in self._open if address.guild == guild]:
            self.drop(address)
        _remove(self._root / str(guild))

    def close(self) -> None:
        for address in list(self._open):
            self._close(address)

    def _reopen(self, address: Address) -> bool:
        """Open a database from the disk, and tell whether it works."""
        if not self.is_sealed(address):
            return False
        try:
            self._use(address).find(COLLECTION)
        except Exception:
            return False
        return True

    def _use(self, address: Address) -> ChromaClient:
        """The open database. The one that was used longest ago is closed to make room."""
        if address not in self._open:
            if len(self._open) >= OPEN_FOLDERS:
                self._close(next(iter(self._open)))
            self._open[address] = ChromaClient.in_folder(self._path(address))
        self._open.move_to_end(address)
        return self._open[address]

    def _close(self, address: Address) -> None:
        if address in self._open:
            self._open.pop(address).close()
        self.seal(address)

    def _path(self, address: Address) -> Path:
        return self._root / str(address.guild) / address.label


class ServerBackend:
    """A collection for each corpus, on a server that other processes may share."""

    def __init__(self, url: str) -> None:
        self._url = url

    def has(self, address: Address) -> bool:
        return self.find(address) is not None

    def find(self, address: Address, *, to_write: bool = False) -> "Collection | None":
        return self._client.find(_name(*address))

    def create(self, address: Address, metadata: dict[str, str]) -> "Collection":
        self.drop(address)
        return self._client.create(_name(*address), metadata)

    def require_saved(self, address: Address) -> None:
        """The server looks after its own files."""

    def seal(self, address: Address) -> None:
        """The server looks after its own files."""

    def drop(self, address: Address) -> None:
        self._client.delete(_name(*address))

    def drop_guild(self, guild: int) -> None:
        for name in self._client.names():
            if name.startswith(_name(guild, "")):
                self._client.delete(name)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> ChromaClient:
        return ChromaClient.on_server(self._url)


def _name(guild: int, label: str) -> str:
    return f"threadbard-{guild}-{label}"


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
