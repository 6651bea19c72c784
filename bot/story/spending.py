"""Daily limits. Every call to a chat model is made through here."""

import math
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from bot.errors import LimitError, ThreadbardError
from bot.llm.models import Models
from bot.llm.request import Completion, Request
from bot.records import Actor, Session, Usage
from bot.settings import Settings
from bot.storage.spending import Call, Ledger
from bot.storage.store import Store
from bot.story.permissions import require_admin
from bot.tasks import Tasks
from bot.text import counted

DAY = 86_400
DEFAULT_SERVER_TOKENS = 5_000_000


@dataclass(frozen=True, slots=True)
class Payer:
    session: Session
    member: int | None = None  # counts as one of their replies
    share: float = 1.0  # of the token limits that this call may go up to


@dataclass(frozen=True, slots=True)
class Allowance:
    """A server's limits for a day, where 0 is none."""

    member_replies: int
    server_tokens: int


@dataclass(frozen=True, slots=True)
class Statement:
    allowance: Allowance
    today: Sequence[Usage]
    month: Sequence[Usage]


@dataclass(slots=True)
class _Day:
    """Counts what is spent together with what running calls may yet spend, so that limits hold among them."""

    number: int
    tokens: Counter[int] = field(default_factory=Counter)
    replies: Counter[tuple[int, int | None]] = field(default_factory=Counter)
    told: set[tuple[int, int]] = field(default_factory=set)


class Spending:
    def __init__(
        self, settings: Settings, ledger: Ledger, store: Store, models: Models, clock: Callable[[], float] = time.time
    ) -> None:
        self._settings = settings
        self._ledger = ledger
        self._store = store
        self._models = models
        self._clock = clock
        self._day = _Day(0)
        self._records = Tasks()

    async def start(self) -> None:
        day = self._today()
        day.tokens.update(await self._ledger.tokens(day.number))
        day.replies.update(await self._ledger.replies(day.number))
        day.told.update(await self._ledger.told(day.number))

    async def complete(
        self, payer: Payer, request: Request, tokens: int, on_text: Callable[[str], object] | None = None
    ) -> Completion:
        """`tokens` is the prompt's size. A call that gives no text costs its tokens, but none of a member's replies."""
        guild, usages, answered = payer.session.guild, list[Usage](), False
        await self.check(guild, payer.member, tokens, payer.share)
        day = self._today()
        reserved = tokens + request.max_tokens
        day.tokens[guild] += reserved
        day.replies[guild, payer.member] += 1
        call = Call(secrets.token_hex(8), day.number, guild, payer.member, tokens)
        self._records.start(self._ledger.begin(call))

        def heard(text: str) -> None:
            nonlocal answered
            answered = True
            if on_text:
                on_text(text)

        try:
            return await self._models.complete(request, heard, usages.append)
        finally:
            day.tokens[guild] += sum(usage.tokens for usage in usages) - reserved
            day.replies[guild, payer.member] -= not answered
            self._records.start(self._settle(call, payer.session, usages, answered))

    async def check(self, guild: int, member: int | None, tokens: int = 1, share: float = 1.0) -> None:
        """It waits for nothing once it has looked at the counts, so its caller can reserve before any other."""
        allowance, day = await self.allowance(guild), self._today()
        if member is not None and 0 < allowance.member_replies <= day.replies[guild, member]:
            raise self._reached(
                f"You have reached your daily limit of {counted(allowance.member_replies, 'reply', 'replies')}"
            )
        if 0 < self._settings.daily_tokens * share < day.tokens.total() + tokens:
            raise self._reached("The bot has reached its daily limit of tokens")
        if 0 < allowance.server_tokens * share < day.tokens[guild] + tokens:
            raise self._reached("This server has reached its daily limit of tokens")

    def should_tell(self, guild: int, member: int) -> bool:
        """True the first time in a day that a member's post meets a limit."""
        day = self._today()
        if (guild, member) in day.told:
            return False
        day.told.add((guild, member))
        self._records.start(self._ledger.mark_told(day.number, guild, member))
        return True

    async def allowance(self, guild: int) -> Allowance:
        async with self._store.transaction(guild) as db:
            chosen, operator = await db.limits.get(), self._settings
        server_tokens = chosen.server_tokens or (operator.daily_tokens and DEFAULT_SERVER_TOKENS)
        return Allowance(
            _tighter(chosen.member_replies, operator.member_daily_replies),
            _tighter(server_tokens, operator.daily_tokens),
        )

    async def set_limits(self, actor: Actor, member_replies: int | None, server_tokens: int | None) -> Allowance:
        """None leaves a limit as it is, and 0 puts it back to its default."""
        require_admin(actor)
        async with self._store.transaction(actor.guild) as db:
            chosen = before = await db.limits.get()
            if member_replies is not None:
                chosen = replace(chosen, member_replies=_within(member_replies, self._settings.member_daily_replies))
            if server_tokens is not None:
                chosen = replace(chosen, server_tokens=_within(server_tokens, self._settings.daily_tokens))
            await db.limits.set(chosen)
        if chosen != before:
            await self._ledger.forget_told(actor.guild)
            self._today().told = {told for told in self._today().told if told[0] != actor.guild}
        return await self.allowance(actor.guild)

    async def statement(self, actor: Actor) -> Statement:
        require_admin(actor)
        await self._records.wait()
        guild, day = actor.guild, self._today().number
        return Statement(
            await self.allowance(guild), await self._ledger.usage(guild, day), await self._ledger.usage(guild, day - 29)
        )

    async def tidy(self) -> None:
        await self._ledger.forget_members(before=self._today().number)

    async def close(self) -> None:
        await self._records.wait()
        await self._ledger.close()

    def _today(self) -> _Day:
        if (number := int(self._clock() // DAY)) > self._day.number:  # a clock that is put back resets nothing
            self._day = _Day(number)
        return self._day

    def _reached(self, what: str) -> LimitError:
        hours, minutes = divmod(math.ceil(((self._day.number + 1) * DAY - self._clock()) / 60), 60)
        return LimitError(f"{what}. It resets at midnight UTC, in {hours} h {minutes} min. Posts are kept meanwhile.")

    async def _settle(self, call: Call, session: Session, usages: Sequence[Usage], answered: bool) -> None:
        await self._ledger.settle(call, usages, answered=answered)
        if usages:
            async with self._store.transaction(session.guild) as db:
                for usage in usages:
                    await db.sessions.charge(session.id, usage)


def _tighter(*limits: int | None) -> int:
    return min(filter(None, limits), default=0)


def _within(limit: int, ceiling: int) -> int | None:
    if limit < 0:
        raise ThreadbardError("A limit cannot be negative. Choose 0 for the default.")
    if 0 < ceiling < limit:
        raise ThreadbardError(f"{limit:,} is above the operator's limit of {ceiling:,}. Choose that or less.")
    return limit or None
