"""When a session's replies are written: one at a time, by one task, which posts and buttons wake."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import replace

from cachetools import LRUCache

from bot.errors import LimitError, StaleError
from bot.records import Actor, Message, Mode, ReplyKind, Role, Seat, Session
from bot.storage.store import Store, Transaction
from bot.story.messages import ReplyVersion
from bot.story.permissions import Rank, require_message, require_session, runs_story
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import require_present
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.preloader import Preloader
from bot.story.replies.rounds import RoundLines
from bot.story.replies.state import ReplyAttempt, ReplyRequest, ReplyState, ReplyStates
from bot.story.replies.writer import ReplyWriter
from bot.story.spending import Spending
from bot.tasks import Tasks

ANONYMOUS = 0  # answers for a proxied post whose member is unknown
RESTARTS_FOR_POSTS = 2  # after these, a reply is finished, and new posts get the next one
RESTARTS_FOR_CHANGES = 5  # a reply cannot be finished from text that has changed, so after these it is given up

KEPT_CHANGING = "The story kept changing while the reply was being written. Try again once it is as you want it."
MOVED_ON = "The story has moved on since then, so nothing was changed."


async def latest_reply(db: Transaction, session: Session, version: ReplyVersion) -> Message:
    """The story's last message, if it is still that version of that reply. Raises StaleError otherwise."""
    last = await db.messages.last(session.id)
    if not last or last.role is not Role.CHARACTER or last.id != version.message:
        raise StaleError(f"That is no longer the latest message. {MOVED_ON}")
    if ReplyVersion.of(last) != version:
        raise StaleError("Someone has just changed that reply, so nothing was changed. Look at it again.")
    return last


class ReplyQueue:
    """Takes requests for replies, and has those of each session written in turn."""

    def __init__(
        self,
        store: Store,
        loader: StoryLoader,
        reply_states: ReplyStates,
        display: ReplyDisplay,
        writer: ReplyWriter,
        spending: Spending,
        round_lines: RoundLines,
        preloader: Preloader,
    ) -> None:
        self._store = store
        self._loader = loader
        self._reply_states = reply_states
        self._display = display
        self._writer = writer
        self._spending = spending
        self._round_lines = round_lines
        self._preloader = preloader
        self._runners = Tasks()
        self._round_reviews = Tasks()
        # For a reroll's or a retry's direction. That is not part of the story, so it is not stored.
        self._last_requests: LRUCache[str, ReplyRequest] = LRUCache(1000)

    async def answer(self, session: Session, member: int, quiet: float = 0.0, company: Collection[int] = ()) -> None:
        """Ask for the reply to a post, once `quiet` seconds have passed without one and none of `company` is typing."""
        request = ReplyRequest(member)
        try:
            await self._spending.check(session.guild, member)
        except LimitError as error:
            await self._writer.report(session, request, error)
            return
        state = self._reply_states.of(session)
        state.quiet_at, state.company = time.monotonic() + quiet, company
        if state.attempt and state.attempt.yields_to_posts:
            state.attempt.interrupt()
        self._start(state, _merged(state.request, request) if state.request else request)

    def review_round(self, session: Session) -> None:
        """In the background: show whom the round is waiting for, or ask for the reply if its wait has ended."""
        self._round_reviews.start(self._review_round(session))

    async def shows_direction(self, actor: Actor) -> bool:
        """Whether the table is to see how the actor steers a reply. Only those who run a story may do that unseen."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            players = (await db.players.of(session.id)).values()
            has_company = any(player.seat is Seat.PLAYING and player.member != actor.id for player in players)
            return has_company and not await runs_story(db, session, actor.id)

    async def go(self, actor: Actor, direction: str = "", character: str | None = None) -> None:
        """Ask for a reply now, from that character or else from whoever would answer."""
        speaker = None
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            if character:
                speaker = require_present(await self._loader.load(db, session), character).id
        await self._ask(session, ReplyRequest(actor.id, explicit=True, direction=direction.strip(), speaker=speaker))

    async def go_on_from(self, actor: Actor, reference: int) -> None:
        """Ask for a reply to that message, such as a roll, unless one has come since."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            message = await require_message(db, session, reference)
            if await db.messages.last_reply(session.id) > message.id:
                raise StaleError(MOVED_ON)
        await self.go(actor)

    async def rewrite(self, actor: Actor, kind: ReplyKind, version: ReplyVersion) -> None:
        """Reroll or continue the latest reply."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            await latest_reply(db, session, version)
        last_request = self._last_requests.get(session.id)
        direction = last_request.direction if last_request and kind is ReplyKind.REROLL else ""
        await self._ask(session, ReplyRequest(actor.id, kind, explicit=True, version=version, direction=direction))

    async def reroll(self, actor: Actor, direction: str = "") -> None:
        """Reroll the latest reply. A new direction also steers the rerolls of it that follow."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            last = await db.messages.last(session.id)
        if not last or last.role is not Role.CHARACTER:
            raise StaleError("The story does not end with a reply, so there is none to reroll.")
        if direction.strip():
            self._reply_states.of(session).require_idle()
            await self._spending.check(session.guild, actor.id)
            self._last_requests[session.id] = ReplyRequest(actor.id, direction=direction.strip())
        await self.rewrite(actor, ReplyKind.REROLL, ReplyVersion.of(last))

    async def retry(self, actor: Actor, session_id: str, kind: ReplyKind, last_reply: int) -> None:
        """Do again what has failed, unless the story has moved on since `last_reply`."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
            last = await db.messages.last(session.id)
            if session.id != session_id or await db.messages.last_reply(session.id) != last_reply:
                raise StaleError(MOVED_ON)
            draft = await db.drafts.of(session.id)
        if draft and not draft.kind:  # the reply was written, and only the showing failed
            self._reply_states.of(session).require_idle()
            await self.present(session)
        elif kind is ReplyKind.ANSWER:
            failed = self._last_requests.get(session.id, ReplyRequest(actor.id))
            await self._ask(session, replace(failed, member=actor.id, explicit=True))
        elif last:
            await self.rewrite(actor, kind, replace(ReplyVersion.of(last), message=last_reply))

    async def stop(self, actor: Actor, message: int | None = None) -> None:
        """Stop the reply that is being written, and keep its text so far."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.PLAYER)
        attempt = self._reply_states.of(session).attempt
        if not attempt or attempt.written or message not in (None, attempt.message):
            raise StaleError("That reply is no longer being written.")
        attempt.stop()

    async def resume(self, session: Session) -> bool:
        """Take up what the last process left undone in this session. True if it had left a reply half shown."""
        state = self._reply_states.of(session)
        if state.reply_lock.locked():
            return False
        async with state.reply_lock:
            recovered = await self._display.recover(session)
        if session.asked_by is not None and not state.runner:
            await self.answer(session, session.asked_by)
        if session.mode is Mode.ROUNDS:
            self.review_round(session)
        return recovered

    async def present(self, session: Session) -> None:
        """Show the greeting, or the latest reply, in a thread that the session has just entered."""
        self._preloader.start(session)
        state = self._reply_states.of(session)
        async with state.reply_lock:
            await self._display.recover(session)
            await self._display.present(session)

    def forget(self, session: Session, member: int) -> None:
        """Drop an erased member's direction, so that it steers no restart or reroll. The session must be paused."""
        state = self._reply_states.of(session)
        self._last_requests.pop(session.id, None)
        for holder in (state, state.attempt):
            if holder and holder.request and holder.request.member == member:
                holder.request = replace(holder.request, direction="")

    async def idle(self, session: Session) -> None:
        """Return once no reply is due."""
        await self._round_reviews.wait()
        while runner := self._reply_states.of(session).runner:
            await asyncio.wait([runner])
            await self._round_reviews.wait()

    async def close(self) -> None:
        await self._preloader.close()
        await self._round_reviews.close()
        await self._runners.close()

    async def _review_round(self, session: Session) -> None:
        post = await self._round_lines.update(session)
        if post:
            await self.answer(session, post.author or ANONYMOUS)

    async def _ask(self, session: Session, request: ReplyRequest) -> None:
        await self._spending.check(session.guild, request.member)
        state = self._reply_states.of(session)
        state.require_idle()
        state.quiet_at, state.company = 0.0, ()
        self._start(state, request)

    def _start(self, state: ReplyState, request: ReplyRequest) -> None:
        state.request = request
        state.woken.set()
        state.runner = state.runner or self._runners.start(self._run(state))

    async def _run(self, state: ReplyState) -> None:
        """Write replies until none is asked for. Each restart is a paid call, so they are counted."""
        restarts = 0
        try:
            while state.request:
                may_restart = await self._reply_states.wait_for_quiet(state)
                request, state.request = state.request, None
                if request.kind is ReplyKind.ANSWER:
                    self._last_requests[state.session.id] = request
                attempt = ReplyAttempt(request, may_restart=may_restart and restarts < RESTARTS_FOR_POSTS)
                state.attempt = attempt
                await self._write(state, attempt)
                state.attempt = None
                if attempt.interrupted and not attempt.written:
                    if restarts < RESTARTS_FOR_CHANGES:
                        if attempt.prompt is not None:  # without one, the model was not called
                            restarts += 1
                        state.request = _merged(attempt.request, state.request)
                        continue
                    if not state.request:
                        await self._writer.report(state.session, attempt.request, StaleError(KEPT_CHANGING))
                if attempt.has_next_speaker:
                    state.request = replace(state.request or ReplyRequest(request.member), is_follow_up=True)
                restarts = 0
                state.deadline = None
        finally:
            state.runner = state.attempt = None

    async def _write(self, state: ReplyState, attempt: ReplyAttempt) -> None:
        """Write one attempt. A reply ends the round that it answers, unless it fails."""
        if state.session.mode is not Mode.ROUNDS:
            await self._writer.write(state, attempt)
            return
        self._round_reviews.start(self._round_lines.remove(state.session))
        await self._writer.write(state, attempt)
        if not attempt.interrupted:
            self.review_round(state.session)


def _merged(older: ReplyRequest, newer: ReplyRequest | None) -> ReplyRequest:
    """One request for two. An answer stays as it was, direction and all; a reroll gives way to a later post."""
    return older if newer is None or older.kind is ReplyKind.ANSWER else newer
