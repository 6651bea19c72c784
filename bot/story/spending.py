"""Checks and books what is spent. Every call to a chat model or a hosted embedding model is made through here."""

import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from bot.errors import ModelError
from bot.llm.models import Models
from bot.llm.request import Completion, Request
from bot.llm.tokens import count_tokens, updated_rate
from bot.records import Actor, Session, Usage
from bot.settings import Settings
from bot.storage.limits import ChosenLimits
from bot.storage.spending import Call, Day, Ledger
from bot.storage.store import Store
from bot.story.daily_limits import (
    DAY,
    DEFAULT_SERVER_TOKENS,
    DailyLimits,
    checked_limit,
    limit_error,
    limit_reached,
    process_share,
    tightest,
)
from bot.story.permissions import require_admin
from bot.tasks import Tasks

# Set by a task that indexes a backlog. Its calls arrive by way of the memory package, which knows nothing of limits.
indexing_backlog = ContextVar("indexing_backlog", default=False)


@dataclass(frozen=True, slots=True)
class Payer:
    """Whose limits a call counts against."""

    session: Session
    member: int | None = None  # it counts as one of their replies
    backlog: bool = False  # it catches up on old text, such as an import


@dataclass(frozen=True, slots=True)
class UsageReport:
    """What `/admin usage` shows."""

    limits: DailyLimits
    today: Sequence[Usage]
    month: Sequence[Usage]


@dataclass(slots=True)
class _Outcome:
    """What a running call has used so far, and whether it has given any text."""

    usages: list[Usage] = field(default_factory=list)
    answered: bool = False


class Spending:
    """Checks the limits before each call, and books what the call used."""

    def __init__(
        self, settings: Settings, ledger: Ledger, store: Store, models: Models, clock: Callable[[], float] = time.time
    ) -> None:
        self._settings = settings
        self._ledger = ledger
        self._store = store
        self._models = models
        self._clock = clock
        self._day = Day(0)  # includes what running calls may yet spend, so that limits hold among them
        self._bot_tokens = process_share(settings)
        self._chosen: dict[int, ChosenLimits] = {}  # by server
        self._records = Tasks()

    async def start(self) -> None:
        self._day = await self._ledger.day(self._today().number)

    async def complete(
        self, payer: Payer, request: Request, tokens: int, on_text: Callable[[str], object] | None = None
    ) -> Completion:
        """Ask a chat model, or raise LimitError. `tokens` is the prompt's size."""
        call = self._call(payer.session.guild, payer.member, tokens, backlog=payer.backlog)
        async with self._booked(call, request.max_tokens, payer.session) as outcome:

            def heard(text: str) -> None:
                outcome.answered = True
                if on_text:
                    on_text(text)

            completion = await self._models.complete(request, heard, outcome.usages.append)
        if outcome.usages and not request.has_pictures:
            self._learn_token_rate(payer.session, tokens, outcome.usages[-1])
        return completion

    async def embed(self, guild: int, model: str, texts: Sequence[str]) -> list[list[float]]:
        """Ask an embedding model, or raise LimitError. The tokens are booked by our own count."""
        tokens = sum(map(count_tokens, texts))
        call = self._call(guild, None, tokens, backlog=indexing_backlog.get())
        async with self._booked(call, answer_tokens=0, session=None) as outcome:
            outcome.usages.append(Usage(model, tokens))  # beforehand, as a call that is cancelled is billed too
            try:
                return await self._models.embed(model, texts)
            except ModelError:
                outcome.usages.clear()
                raise

    async def check(self, guild: int, member: int | None) -> None:
        """Raise LimitError if that member, their server or the bot has nothing left today."""
        self._require_room(self._call(guild, member, tokens=1), await self.limits(guild), answer_tokens=0)

    def should_tell(self, guild: int, member: int) -> bool:
        """True the first time in a day that a member's post meets a limit."""
        day = self._today()
        if (guild, member) in day.told:
            return False
        day.told.add((guild, member))
        self._records.start(self._ledger.mark_told(day.number, guild, member))
        return True

    async def limits(self, guild: int) -> DailyLimits:
        """A server's limits. What its admins have chosen is cached, since every call asks."""
        chosen = self._chosen.get(guild)
        if chosen is None:
            async with self._store.transaction(guild) as db:
                chosen = self._chosen[guild] = await db.limits.get()
        default_tokens = DEFAULT_SERVER_TOKENS if self._bot_tokens else 0
        return DailyLimits(
            member_replies=tightest(chosen.member_replies, self._settings.member_daily_replies),
            server_tokens=tightest(chosen.server_tokens or default_tokens, self._bot_tokens),
        )

    async def set_limits(self, actor: Actor, member_replies: int | None, server_tokens: int | None) -> DailyLimits:
        """Set a server's limits. None leaves one as it is, and 0 puts it back to its default."""
        require_admin(actor)
        async with self._store.transaction(actor.guild) as db:
            chosen = before = await db.limits.get()
            if member_replies is not None:
                chosen = replace(
                    chosen, member_replies=checked_limit(member_replies, self._settings.member_daily_replies)
                )
            if server_tokens is not None:
                chosen = replace(chosen, server_tokens=checked_limit(server_tokens, self._bot_tokens))
            await db.limits.set(chosen)
            self._chosen.pop(actor.guild, None)
        if chosen != before:
            await self._ledger.forget_told(actor.guild)
            self._today().told = {told for told in self._today().told if told[0] != actor.guild}
        return await self.limits(actor.guild)

    async def usage_report(self, actor: Actor) -> UsageReport:
        require_admin(actor)
        await self._records.wait()
        guild, day = actor.guild, self._today().number
        return UsageReport(
            limits=await self.limits(guild),
            today=await self._ledger.usage(guild, since=day),
            month=await self._ledger.usage(guild, since=day - 29),
        )

    async def tidy(self) -> None:
        await self._ledger.forget_members(before=self._today().number)

    async def close(self) -> None:
        await self._records.wait()
        await self._ledger.close()

    def _today(self) -> Day:
        number = int(self._clock() // DAY)
        if number > self._day.number:  # a clock that is put back resets nothing
            self._day = Day(number)
        return self._day

    def _call(self, guild: int, member: int | None, tokens: int, *, backlog: bool = False) -> Call:
        day = self._today().number
        return Call(id=secrets.token_hex(8), day=day, guild=guild, member=member, tokens=tokens, backlog=backlog)

    @asynccontextmanager
    async def _booked(self, call: Call, answer_tokens: int, session: Session | None) -> AsyncIterator[_Outcome]:
        """Reserve the most that a call can use, and book what it did use, however it ends."""
        day = self._today()
        self._require_room(call, await self.limits(call.guild), answer_tokens)
        reserved = call.tokens + answer_tokens
        _count(day, call, tokens=reserved, replies=1)  # nothing is awaited since the check, so no call slips between
        self._records.start(self._ledger.begin(call))
        outcome = _Outcome()
        try:
            yield outcome
        finally:
            _count(day, call, tokens=-reserved, replies=-1)
            _count(day, call, tokens=sum(usage.tokens for usage in outcome.usages), replies=int(outcome.answered))
            if outcome.usages and not outcome.answered:
                day.unanswered[call.guild, call.member] += 1
            self._record(call, session, outcome)

    def _require_room(self, call: Call, limits: DailyLimits, answer_tokens: int) -> None:
        day = self._today()
        reached = limit_reached(day, call, limits, bot_tokens=self._bot_tokens, answer_tokens=answer_tokens)
        if reached:
            raise limit_error(reached, day, self._clock())

    def _learn_token_rate(self, session: Session, counted: int, usage: Usage) -> None:
        """Keep how the session's own model counts its text, so that the next prompt fits."""
        rate = updated_rate(session.token_rate, counted, usage.prompt_tokens)
        if rate != session.token_rate and usage.model == (session.setup.model or self._settings.model):
            self._store.defer(session.guild, lambda db: db.sessions.set_token_rate(session.id, rate))

    def _record(self, call: Call, session: Session | None, outcome: _Outcome) -> None:
        """Book a call in the ledger, and add it to the total that its session shows."""
        self._records.start(self._ledger.finish(call, outcome.usages, answered=outcome.answered))
        if session and outcome.usages:
            self._store.defer(session.guild, lambda db: db.sessions.charge(session.id, outcome.usages))


def _count(day: Day, call: Call, *, tokens: int, replies: int) -> None:
    day.tokens[call.guild] += tokens
    day.replies[call.guild, call.member] += replies
    if call.backlog:
        day.backlog_tokens[call.guild] += tokens
