"""Rate limits, with the headers by which discord.py paces itself. Discord documents only the global one."""

import math
import time
from dataclasses import dataclass

from .errors import Error, Refused


@dataclass(frozen=True)
class Limit:
    calls: int
    seconds: float
    scope: str = "user"  # only this scope is announced before it is hit


RATE_LIMITS = {
    "global": Limit(50, 1, "global"),  # the bot's own calls and its webhooks' are counted apart
    "send": Limit(5, 5),  # a channel or thread
    "edit": Limit(5, 5),  # a channel or thread
    "webhook": Limit(5, 2),  # a webhook, over all its threads
    "old edit": Limit(3, 6, "shared"),  # a thread's messages that are over an hour old
    "rename": Limit(2, 600, "shared"),  # a thread
}
WEBHOOK_CAP = {"webhook sends": Limit(30, 60, "shared")}  # a channel, over all its webhooks and threads


class Buckets:
    def __init__(self, limits):
        self.limits = limits
        self._windows = {}  # by name and key: when it closes, and the calls left

    def spend(self, name, key, headers):
        """Count a call and add to its response's headers, or refuse it."""
        if not (limit := self.limits.get(name)):
            return
        now = time.monotonic()
        closes, left = self._windows.get((name, key), (now, 0))
        if closes <= now:
            closes, left = now + limit.seconds, limit.calls
        self._windows[name, key] = closes, left - 1
        wait = math.ceil((closes - now) * 1000) / 1000
        if limit.scope == "user":
            headers["X-RateLimit-Bucket"] = name
            headers["X-RateLimit-Limit"] = str(limit.calls)
            headers["X-RateLimit-Remaining"] = str(max(left - 1, 0))
            headers["X-RateLimit-Reset"] = f"{time.time() + wait:.3f}"
            headers["X-RateLimit-Reset-After"] = f"{wait:.3f}"
        if left <= 0:
            raise too_fast(name, wait, limit.scope, headers)


def too_fast(name, wait, scope, headers):
    headers["Retry-After"] = str(math.ceil(wait))
    headers["X-RateLimit-Scope"] = scope
    if scope == "global":
        headers["X-RateLimit-Global"] = "true"
    error = Error.TOO_MANY_OLD_EDITS if name == "old edit" else Error.RATE_LIMITED
    return Refused(error, name, retry_after=wait, **{"global": scope == "global"})
