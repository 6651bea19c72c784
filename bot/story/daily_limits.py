"""The daily limits of a member, a server and the bot, and whether a call is within them. All of it is pure."""

import math
from dataclasses import dataclass

from bot.errors import LimitError, ThreadbardError
from bot.settings import Settings
from bot.storage.spending import Call, Day
from bot.text import counted

DAY = 86_400
DEFAULT_SERVER_TOKENS = 5_000_000
UNANSWERED_PER_REPLY = 3  # so many paid calls that give no text count as one of a member's replies
BACKLOG_SHARE = 0.25  # of a limit of tokens, for all backlogs together
BACKLOG_STOPS_AT = 0.8  # of a limit of tokens: the last of the day is kept for play


@dataclass(frozen=True, slots=True)
class DailyLimits:
    """A server's limits for a day, where 0 is none."""

    member_replies: int
    server_tokens: int


def limit_reached(day: Day, call: Call, limits: DailyLimits, *, bot_tokens: int, answer_tokens: int) -> str | None:
    """Say which limit the call would go beyond, if any."""
    if call.member is not None:
        key = call.guild, call.member
        replies = day.replies[key] + day.unanswered[key] // UNANSWERED_PER_REPLY
        if 0 < limits.member_replies <= replies:
            limit_text = counted(limits.member_replies, "reply", "replies")
            return f"You have reached your daily limit of {limit_text}"
    for who, limit, spent, on_backlogs in (
        ("The bot", bot_tokens, day.tokens.total(), day.backlog_tokens.total()),
        ("This server", limits.server_tokens, day.tokens[call.guild], day.backlog_tokens[call.guild]),
    ):
        if 0 < limit < spent + call.tokens:
            return f"{who} has reached its daily limit of tokens"
        if limit and call.backlog:
            room = min(limit * BACKLOG_SHARE - on_backlogs, limit * BACKLOG_STOPS_AT - spent)
            if call.tokens + answer_tokens > room:
                return f"{who} has reached its daily limit for catching up on imported stories"
    return None


def limit_error(reached: str, day: Day, now: float) -> LimitError:
    """The error that says which limit was reached, and when it resets."""
    seconds_left = (day.number + 1) * DAY - now
    hours, minutes = divmod(math.ceil(seconds_left / 60), 60)
    return LimitError(f"{reached}. It resets at midnight UTC, in {hours} h {minutes} min. Posts are kept meanwhile.")


def process_share(settings: Settings) -> int:
    """This process's part of the bot's daily tokens. Processes share no counts, so each takes its shards' share."""
    if not settings.shard_ids or not settings.shard_count:
        return settings.daily_tokens
    return math.ceil(settings.daily_tokens * len(set(settings.shard_ids)) / settings.shard_count)


def tightest(*limits: int | None) -> int:
    """The lowest of the limits that are set, or 0 if none is."""
    return min(filter(None, limits), default=0)


def checked_limit(limit: int, ceiling: int) -> int | None:
    """An admin's limit as it is stored, unless it is above the operator's. None stands for the default."""
    if limit < 0:
        raise ThreadbardError("A limit cannot be negative. Choose 0 for the default.")
    if 0 < ceiling < limit:
        raise ThreadbardError(f"{limit:,} is above the operator's limit of {ceiling:,}. Choose that or less.")
    return limit or None
