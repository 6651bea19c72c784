"""What this process knows of one corpus's vectors."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field

from cachetools import LRUCache

from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import Matrix

KEPT_QUERIES = 24  # a sentence is searched for again in the next two turns, and in rerolls


@dataclass
class VectorState:
    """Shared by the searches and the indexing of one corpus."""

    address: Address
    forked_from: Address | None = None  # a corpus whose vectors can be copied
    indexing: asyncio.Lock = field(default_factory=asyncio.Lock)
    indexed_version: Hashable = field(default_factory=object)  # the last that all vectors were made for
    backlog: int = 0  # the texts that the running indexing has yet to embed
    needs_check: bool = True  # false once a search since the last indexing has had all that it asked for
    erased: bool = False
    queries: LRUCache[str, Matrix] = field(default_factory=lambda: LRUCache(KEPT_QUERIES))  # their vectors, by text
