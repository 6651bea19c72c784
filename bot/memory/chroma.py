"""Where the collections live: in folders of this machine, or on a Chroma server. Every call blocks."""

import shutil
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from chromadb import Collection, Settings
    from chromadb.api.client import Client

OPEN_FOLDERS = 8  # each holds its index in memory, with ten descriptors; opening one takes a few milliseconds
SERVER_TIMEOUT = 5


class Address(NamedTuple):
    """Which corpus, in a form that is fit for a path or a collection's name."""

    guild: int
    label: str

    @classmethod
    def of(cls, guild: int, name: str) -> "Address":
        return cls(guild, blake2b(name.encode(), digest_size=12).hexdigest())


class Folders:
    """A database for each corpus.

    Chroma never lets go of an index that it has opened, and keeps deleted vectors in its files. Closing a whole
    database, and removing a whole folder, are the sure ways around both.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._open: dict[Address, tuple[Client, Collection]] = {}  # least recently used first

    def find(self, address: Address) -> "Collection | None":
        path = self._path(address)
        if not (path / "chroma.sqlite3").exists():
            return None
        if address not in self._open:
            for oldest in list(self._open)[: 1 - OPEN_FOLDERS]:
                self._close(oldest)
            client = _open_folder(path)
            try:
                self._open[address] = client, client.get_collection("vectors", embedding_function=None)
            except BaseException:
                client.close()
                raise
        self._open[address] = self._open.pop(address)
        return self._open[address][1]

    def create(self, address: Address, embedder: str) -> "Collection":
        self.drop(address)
        with _open_folder(self._path(address)) as client:
            _create(client, "vectors", embedder)
        collection = self.find(address)
        assert collection is not None
        return collection

    def drop(self, address: Address) -> None:
        self._close(address)
        with suppress(FileNotFoundError):
            shutil.rmtree(self._path(address))

    def drop_guild(self, guild: int) -> None:
        for address in [address for address in self._open if address.guild == guild]:
            self._close(address)
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root / str(guild))

    def close(self) -> None:
        for address in list(self._open):
            self._close(address)

    def _close(self, address: Address) -> None:
        if address in self._open:
            self._open.pop(address)[0].close()

    def _path(self, address: Address) -> Path:
        return self._root / str(address.guild) / address.label


class Server:
    """A collection for each corpus, on a server that other processes may share."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: Client | None = None

    def find(self, address: Address) -> "Collection | None":
        from chromadb.errors import NotFoundError

        try:
            return self._connect().get_collection(_name(*address), embedding_function=None)
        except NotFoundError:
            return None

    def create(self, address: Address, embedder: str) -> "Collection":
        self.drop(address)
        return _create(self._connect(), _name(*address), embedder)

    def drop(self, address: Address) -> None:
        if collection := self.find(address):
            self._connect().delete_collection(collection.name)

    def drop_guild(self, guild: int) -> None:
        for collection in self._connect().list_collections():
            if collection.name.startswith(_name(guild, "")):
                self._connect().delete_collection(collection.name)

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def _connect(self) -> "Client":
        from chromadb.api.client import Client

        if self._client is None:
            settings = _settings(
                chroma_api_impl="chromadb.api.fastapi.FastAPI",
                chroma_server_host=self._url.rstrip("/"),
                chroma_server_http_port=8000,  # required, but the URL overrides it
            )
            self._client = Client(settings=settings)
        return self._client


def _name(guild: int, label: str) -> str:
    return f"threadbard-{guild}-{label}"


def _create(client: "Client", name: str, embedder: str) -> "Collection":
    # With a higher threshold, a reopened index can miss its newest vectors.
    configuration: Any = {"hnsw": {"space": "cosine", "sync_threshold": 1}}
    return client.create_collection(
        name, configuration=configuration, metadata={"embedder": embedder}, embedding_function=None
    )


def _open_folder(path: Path) -> "Client":
    from chromadb.api.client import Client

    return Client(settings=_settings(is_persistent=True, persist_directory=str(path)))


def _settings(**values: Any) -> "Settings":
    from chromadb import Settings

    values |= {"anonymized_telemetry": False, "_env_file": None}
    return Settings(**values)
