"""Deletion for good, and a member's copy of their own data."""

import asyncio
import base64
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.errors import ForbiddenError, NotFoundError, StaleError, StorageError, ThreadbardError, explain
from bot.library.catalog import Catalog
from bot.memory.recall import Memory
from bot.records import Actor, Session
from bot.remedies import Remedy
from bot.storage.disk_reserve import Reserve
from bot.storage.erasure.log import Erasure, ErasureLog
from bot.storage.erasure.targets import OfChannel, OfMember, OfServer, OfSessions, Tally, Target
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.permissions import Rank, require_admin, require_session
from bot.story.replies.queue import ReplyQueue
from bot.story.replies.state import ReplyStates
from bot.story.transcript.on_change import OnChange
from bot.tasks import in_file_thread

__all__ = ["OfChannel", "OfMember", "OfServer", "OfSessions", "Plan", "Privacy", "Tally", "Target"]

LEAST_PRUNE_DAYS = 7
HOLDS_OTHERS = "This session holds other members' posts, so only a moderator can delete it."


@dataclass(frozen=True, slots=True)
class Plan:
    """An erasure that its caller is allowed, and what it would take."""

    guild: int
    target: Target
    tally: Tally
    sessions: Sequence[Session]  # that it deletes or changes


class Privacy:
    """Plans and carries out erasures, and exports a member's data."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        memory: Memory,
        reply_states: ReplyStates,
        replies: ReplyQueue,
        background: Background,
        on_change: OnChange,
        erasure_log: ErasureLog,
        reserve: Reserve,
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._memory = memory
        self._reply_states = reply_states
        self._replies = replies
        self._background = background
        self._on_change = on_change
        self._erasure_log = erasure_log
        self._reserve = reserve

    async def plan_session(self, actor: Actor, id: str | None) -> Plan:
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.OWNER, id)
        target = OfSessions((session.id,), sole_author=None if actor.moderator else actor.id)
        plan = await self.plan(actor.guild, target)
        if not plan.sessions:
            raise ForbiddenError(HOLDS_OTHERS, Remedy.ERASE_OWN_POSTS)
        return plan

    async def plan_own(self, actor: Actor) -> Plan:
        return await self.plan(actor.guild, OfMember(actor.id))

    async def plan_as_admin(self, actor: Actor, target: Target) -> Plan:
        require_admin(actor)
        if isinstance(target, OfSessions):
            target = replace(target, ids=tuple(id.strip().lower() for id in target.ids))
        plan = await self.plan(actor.guild, target)
        if isinstance(target, OfSessions) and not plan.sessions:
            raise NotFoundError("No session with that id was found on this server.", Remedy.LIST_SERVER_SESSIONS)
        return plan

    async def plan_prune(self, actor: Actor, days: int) -> Plan:
        require_admin(actor)
        if days < LEAST_PRUNE_DAYS:
            raise ThreadbardError(
                f"Only sessions that have been unused for {LEAST_PRUNE_DAYS} days or more can be pruned."
            )
        since = time.time() - days * 86_400
        async with self._store.snapshot(actor.guild) as db:
            ids = tuple(session.id for session in await db.sessions.all() if session.used_at < since)
        return await self.plan(actor.guild, OfSessions(ids, since))

    async def plan(self, guild: int, target: Target) -> Plan:
        """Count what an erasure would take. It checks no rights, so only the operator calls it directly."""
        async with self._store.snapshot(guild) as db:
            sessions = await db.sessions.among(await db.erasure.touched(target))
            return Plan(guild=guild, target=target, tally=await db.erasure.preview(target), sessions=sessions)

    async def erase(self, guild: int, target: Target) -> Plan:
        """Carry out a plan's target, and say what went."""
        async with self._reserve.lent():
            return await self._erase(guild, target)

    async def answer_requests(self) -> None:
        """Make the erasures that `threadbard erase` has asked for from another process."""
        for request in await asyncio.to_thread(self._erasure_log.requests):
            failure = ""
            async with self._reserve.lent():
                try:
                    if request.guild in self._store.guilds():
                        await self._erase(request.guild, request.target)
                except Exception as error:
                    failure = explain(error)
                await asyncio.to_thread(self._erasure_log.answer, request, failure)

    async def sweep(self, guild: int) -> None:
        """Get what has been deleted off the disk. Until that is done, tombstones say so, also after a crash."""
        await self._store.delete_partial(guild)
        async with self._store.transaction(guild) as db:
            tombstones = await db.erasure.tombstones()
        if tombstones:
            corpora = set(filter(None, tombstones.values()))
            try:
                await self._memory.erase(guild, corpora)
            finally:  # the text must go even while a Chroma server is down
                await self._store.vacuum(guild)
            async with self._store.transaction(guild) as db:
                await db.erasure.clear_tombstones(max(tombstones))
            await self._rebuild(guild, corpora)

    async def export(self, actor: Actor) -> bytes:
        async with self._store.snapshot(actor.guild) as db:
            data = await db.erasure.data_of(actor.id)
        for entry in data["library"]:
            entry["portrait"] = entry["portrait"] and base64.b64encode(entry["portrait"]).decode()
        about = {"member": str(actor.id), "server": str(actor.guild)}
        return await in_file_thread(lambda: json.dumps(about | data, ensure_ascii=False, indent=1).encode())

    async def _erase(self, guild: int, target: Target) -> Plan:
        """Delete the rows in one transaction and log the erasure. `sweep` then clears the disk."""
        async with self._store.bulk_work(guild), self._store.snapshot(guild) as before:
            sessions = await before.sessions.among(await before.erasure.touched(target))
            ids = [session.id for session in sessions]
            async with self._reply_states.paused(sessions):
                await self._background.cancel(ids)
                async with self._store.transaction(guild) as db:
                    await before.move_to_now()
                    await db.erasure.erase(target)
                    self._catalog.forget(guild)
                    survivors = {session.id for session in await db.sessions.among(ids)}
                    unfinished = {session.id for session in await db.sessions.unfinished()}
                    if isinstance(target, OfSessions) and target.sole_author and await db.sessions.among(target.ids):
                        raise StaleError(HOLDS_OTHERS, Remedy.ERASE_OWN_POSTS)
                    erased = target
                    if isinstance(target, OfSessions):
                        erased = OfSessions(tuple(id for id in ids if id not in survivors))
                    record = Erasure.of(guild, erased)
                    await asyncio.to_thread(self._erasure_log.record, record)
                # The first record is for a crash. The later time is for a backup that began before the commit.
                await asyncio.to_thread(self._erasure_log.record, record.model_copy(update={"at": time.time()}))
                if isinstance(target, OfMember):
                    for session in sessions:
                        self._replies.forget(session, target.id)
            tally = await before.erasure.preview(target)
        for session in sessions:
            if session.id in survivors:
                await self._on_change.follow_up(session)
        try:
            await self.sweep(guild)
        except StorageError as error:
            raise StorageError(f"It is deleted, but not yet off the disk. I will keep trying. {error}") from error
        await self._rebuild(guild, survivors & unfinished)
        return Plan(guild=guild, target=target, tally=tally, sessions=sessions)

    async def _rebuild(self, guild: int, ids: Iterable[str]) -> None:
        """Schedule new summaries and vectors for those of these sessions that still exist."""
        async with self._store.transaction(guild) as db:
            sessions = await db.sessions.among(ids)
        for session in sessions:
            if session.live_from:
                self._background.schedule(session)
