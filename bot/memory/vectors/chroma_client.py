"""A Chroma database, embedded or on a server. Every call blocks, and the first imports chromadb."""

import locale
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from chromadb import Collection

SERVER_TIMEOUT_SECONDS = 5


class ChromaClient:
    """Replaces Chroma's own client, which has no timeout and goes on caching a database that failed to open."""

    def __init__(self, **values: Any) -> None:
        from chromadb.api import ServerAPI
        from chromadb.config import Settings, System

        values |= {"anonymized_telemetry": False, "_env_file": None}
        self._system = System(Settings(**values))
        self._api: Any = self._system.instance(ServerAPI)  # type: ignore[type-abstract]
        self._system.start()

    @classmethod
    def in_folder(cls, path: Path) -> Self:
        if sys.platform == "win32" and not str(path.absolute()).isascii():
            # Chroma hands the C library its paths in UTF-8, which Windows otherwise reads in a legacy code page.
            locale.setlocale(locale.LC_CTYPE, ".UTF-8")
        return cls(chroma_api_impl="chromadb.api.rust.RustBindingsAPI", is_persistent=True, persist_directory=str(path))

    @classmethod
    def on_server(cls, url: str) -> Self:
        # A port is required, although the URL's own is the one used.
        client = cls(
            chroma_api_impl="chromadb.api.fastapi.FastAPI",
            chroma_server_host=url.rstrip("/"),
            chroma_server_http_port=8000,
        )
        client._api._session.timeout = SERVER_TIMEOUT_SECONDS
        return client

    def names(self) -> list[str]:
        return [collection.name for collection in self._api.list_collections()]

    def find(self, name: str) -> "Collection | None":
        from chromadb.errors import NotFoundError

        try:
            return self._collection(self._api.get_collection(name))
        except NotFoundError:
            return None

    def create(self, name: str, metadata: dict[str, str]) -> "Collection":
        # With a higher threshold, a reopened index can miss its newest vectors.
        configuration = {"hnsw": {"space": "cosine", "sync_threshold": 1}}
        return self._collection(self._api.create_collection(name, configuration=configuration, metadata=metadata))

    def delete(self, name: str) -> None:
        if self.find(name):
            self._api.delete_collection(name)

    def close(self) -> None:
        self._system.stop()
        session = getattr(self._api, "_session", None)  # only a server's client has one
        if session:
            session.close()

    def _collection(self, model: Any) -> "Collection":
        from chromadb import Collection

        return Collection(self._api, model, embedding_function=None)  # Chroma's own would download a model


def is_damage(error: Exception) -> bool:
    """Whether Chroma was reached and found fault with the collection or with the vectors' shape."""
    from chromadb.errors import InternalError, InvalidArgumentError

    return isinstance(error, InternalError | InvalidArgumentError)
