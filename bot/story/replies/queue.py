"""When a session's replies are written: one at a time, by one task, which posts and buttons wake."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import replace

from cachetools import LRUCache

from bot.errors import LimitError, StaleError
from bot.records import Actor, Message, Role, Session, Task
from bot.storage.store import Guild, Store
from bot.story.messages import Stamp
from bot.story.permissions import Rank, reach
from bot.story.replies.display import Screens
from bot.story.replies.state import Attempt, Order, Table, Tables
from bot.story.replies.writer import Writer
from bot.story.spending import Spending
from bot.tasks import Tasks

MOVED_ON = "The story has moved on since then, so nothing was changed."


async def latest_reply(db: Guild, session: Session, stamp: Stamp) -> Message:
    last = await db.messages.last(session.id)
    if not last or last.role is not Role.CHARACTER or last.id != stamp.message:
        raise StaleError(f"That is no longer the latest message. {MOVED_ON}")
    if Stamp.of(last) != stamp:
        raise StaleError("Someone has just changed that reply, so nothing was changed. Look at it again.")
    return last


class Replies:
    def __init__(self, store: Store, tables: Tables, screens: Screens, writer: Writer, spending: Spending) -> None:
        self._store = store
        self._tables = tables
        self._screens = screens
        self._writer = writer
        self._spending = spending
        self._runners = Tasks()
        # The latest order's direction, for its reroll or retry. It is not part of the story, so it is not stored.
        self._directions: LRUCache[str, str] = LRUCache(1000)

    async def answer(self, session: Session, member: int, quiet: float = 0.0, company: Collection[int] = ()) -> None:
        """A post wants a reply, once there have been `quiet` seconds without one and none of `company` is typing."""
        order = Order(member)
        try:
            await self._spending.check(session.guild, member)
        except LimitError as error:
            await self._writer.report(session, order, error)
            return
        table = self._tables.of(session)
        table.quiet_at, table.company = time.monotonic() + quiet, company
        if table.attempt and table.attempt.yields_to_posts:
            table.attempt.interrupt()
        self._start(table, _merged(table.order, order) if table.order else order)

    async def go(self, actor: Actor, direction: str = "") -> None:
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.PLAYER)
        await self._order(session, Order(actor.id, explicit=True, direction=direction.strip()))

    async def rewrite(self, actor: Actor, task: Task, stamp: Stamp) -> None:
        """Reroll or continue the latest reply."""
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.PLAYER)
            await latest_reply(db, session, stamp)
        direction = self._directions.get(session.id, "") if task is Task.REROLL else ""
        await self._order(session, Order(actor.id, task, explicit=True, stamp=stamp, direction=direction))

    async def retry(self, actor: Actor, session_id: str, task: Task, last_reply: int) -> None:
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.PLAYER)
            last = await db.messages.last(session.id)
            if session.id != session_id or await db.messages.last_reply(session.id) != last_reply:
                raise StaleError(MOVED_ON)
            draft = await db.drafts.of(session.id)
        if draft and not draft.task:  # the reply was written, and only the showing failed
            self._tables.of(session).require_idle()
            await self.present(session)
        elif task is Task.ANSWER:
            await self._order(session, Order(actor.id, explicit=True, direction=self._directions.get(session.id, "")))
        elif last:
            await self.rewrite(actor, task, replace(Stamp.of(last), message=last_reply))

    async def stop(self, actor: Actor, message: int | None = None) -> None:
        async with self._store.open(actor.guild) as db:
            session = await reach(db, actor, Rank.PLAYER)
        attempt = self._tables.of(session).attempt
        if not attempt or attempt.written or message not in (None, attempt.message):
            raise StaleError("That reply is no longer being written.")
        attempt.stop()

    async def resume(self, session: Session) -> bool:
        """Take up what the last process left undone in this session. True if it had left a reply half shown."""
        table = self._tables.of(session)
        if table.floor.locked():
            return False
        async with table.floor:
            recovered = await self._screens.recover(session)
        if session.asked_by is not None and not table.runner:
            await self.answer(session, session.asked_by)
        return recovered

    async def present(self, session: Session) -> None:
        """Show the greeting, or the latest reply, in a thread that the session has just entered."""
        table = self._tables.of(session)
        async with table.floor:
            await self._screens.recover(session)
            await self._screens.present(session)

    def forget(self, session: Session, member: int) -> None:
        """An erased member's direction steers no reply that starts over or is rerolled. The session is paused."""
        table = self._tables.of(session)
        self._directions.pop(session.id, None)
        for holder in (table, table.attempt):
            if holder and holder.order and holder.order.member == member:
                holder.order = replace(holder.order, direction="")

    async def idle(self, session: Session) -> None:
        """Return once no reply is due."""
        while runner := self._tables.of(session).runner:
            await asyncio.wait([runner])

    async def close(self) -> None:
        await self._runners.close()

    async def _order(self, session: Session, order: Order) -> None:
        await self._spending.check(session.guild, order.member)
        table = self._tables.of(session)
        table.require_idle()
        table.quiet_at, table.company = 0.0, ()
        self._start(table, order)

    def _start(self, table: Table, order: Order) -> None:
        table.order = order
        table.stirred.set()
        table.runner = table.runner or self._runners.start(self._run(table))

    async def _run(self, table: Table) -> None:
        try:
            while table.order:
                patient = await self._tables.lull(table)
                order, table.order = table.order, None
                if order.task is Task.ANSWER:
                    self._directions[table.session.id] = order.direction
                table.attempt = attempt = Attempt(order, patient=patient)
                await self._writer.write(table, attempt)
                table.attempt = None
                if attempt.interrupted and not attempt.written:
                    table.order = _merged(attempt.order, table.order)
                else:
                    table.deadline = None
        finally:
            table.runner = table.attempt = None


def _merged(older: Order, newer: Order | None) -> Order:
    """An order to answer stays as it was, direction and all. A reroll gives way to the post that has come since."""
    return older if newer is None or older.task is Task.ANSWER else newer
