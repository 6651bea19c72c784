"""Finishes what was interrupted, and clears away what has expired."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from bot.errors import explain
from bot.library.catalog import Catalog
from bot.records import Session
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.privacy import Privacy
from bot.story.spending import Spending
from bot.story.transcript.deletions import Deletions

log = logging.getLogger(__name__)

ERASURE_REQUEST_SECONDS = 1
ERASURE_RETRY_SECONDS = 600
SHARED_FILES_SECONDS = 60
REFRESHES_BETWEEN_TIDYING = 60


class Housekeeping:
    """The regular work that no player asks for."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        privacy: Privacy,
        deletions: Deletions,
        spending: Spending,
        background: Background,
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._privacy = privacy
        self._deletions = deletions
        self._spending = spending
        self._background = background

    def guilds(self) -> list[int]:
        """The servers that have a database here."""
        return self._store.guilds()

    async def sessions(self, guild: int) -> list[Session]:
        async with self._store.transaction(guild) as db:
            return await db.sessions.all()

    async def resume_unfinished(self, guild: int) -> list[Session]:
        """Schedule the missing summaries, and return the sessions that have unfinished work of any kind."""
        async with self._store.transaction(guild) as db:
            sessions = await db.sessions.unfinished()
        for session in sessions:
            if session.live_from:
                self._background.schedule(session)
        return sessions

    async def tidy(self) -> None:
        """Clear away what has expired or been deleted. A failure on one server does not stop the others."""
        for guild in self.guilds():
            with _logged(f"Server {guild} could not be tidied."):
                await self._deletions.expire_purges(guild)
                async with self._store.transaction(guild) as db:
                    await db.entries.drop_unused()
                await self._privacy.sweep(guild)
        with _logged("The spending records could not be tidied."):
            await self._spending.tidy()

    async def run(self) -> None:
        """Tidy every hour, and answer the operator's requests for erasure, until cancelled."""
        await asyncio.gather(self._tidy_regularly(), self._answer_erasure_requests())

    async def _answer_erasure_requests(self) -> NoReturn:
        while True:
            try:
                await self._privacy.answer_requests()
            except Exception as error:
                log.error("An erasure that the operator asked for is not done. %s", explain(error))
                await asyncio.sleep(ERASURE_RETRY_SECONDS)
            await asyncio.sleep(ERASURE_REQUEST_SECONDS)

    async def _tidy_regularly(self) -> NoReturn:
        while True:
            await self.tidy()
            for _ in range(REFRESHES_BETWEEN_TIDYING):
                await asyncio.sleep(SHARED_FILES_SECONDS)
                with _logged("The library's files could not be read."):
                    await self._catalog.refresh()


@contextmanager
def _logged(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.error("%s %s", what, explain(error))
