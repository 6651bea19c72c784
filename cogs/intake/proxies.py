"""Ties a proxy bot's copies to their originals.

PluralKit and Tupperbox repost a member's message through a webhook and delete it. The three events come in any
order, and a copy takes its original's place only once all three have: until the deletion, a match may be chance.
"""

from dataclasses import dataclass

import discord
from cachetools import LRUCache, TTLCache

from cogs.intake.message_text import content_of

PROXY_APPLICATIONS = {466378653216014359, 431544605209788416}  # PluralKit and Tupperbox
COMMANDS = ("pk;", "pk!", "tul!")  # said to those two, not to the table
MEMORY_SECONDS = 60
MATCH_SECONDS = 15  # between an original and its copy
COPY_SECONDS = 2.0  # within which a copy is to be expected


@dataclass(slots=True)
class Original:
    message: discord.Message
    rest: str | None  # the text that no copy has accounted for; None once one has accounted for the files
    turn: int | None = None  # in the story, until a copy has taken its place
    deleted: bool = False


@dataclass(slots=True)
class Copy:
    message: discord.Message
    text: str  # as it was first posted

    def fits(self, original: Original) -> bool:
        own, other = self.message, original.message
        apart = abs((own.created_at - (other.edited_at or other.created_at)).total_seconds())
        if own.channel.id != other.channel.id or apart > MATCH_SECONDS or original.rest is None:
            return False
        return self.text in original.rest if self.text else bool(own.attachments and other.attachments)


class Proxies:
    def __init__(self) -> None:
        self._originals: TTLCache[int, Original] = TTLCache(2000, MEMORY_SECONDS)
        self._copies: TTLCache[int, Copy] = TTLCache(500, MEMORY_SECONDS)  # that have yet to enter the story
        self._habits: LRUCache[tuple[int, int], bool] = LRUCache(2000)  # whose last post in a thread was proxied

    def original(self, message: discord.Message) -> tuple[Original, float]:
        """Note a member's own message. The seconds are how long its reply should wait for a copy."""
        original = self._originals[message.id] = Original(message, message.content)
        was_proxied = self._habits.pop((message.channel.id, message.author.id), False)
        return original, COPY_SECONDS if was_proxied or any(c.fits(original) for c in self._copies.values()) else 0.0

    def copy(self, message: discord.Message) -> None:
        self._copies[message.id] = Copy(message, content_of(message).strip())

    def edited(self, message: discord.Message) -> None:
        """A member who has forgotten their proxy's tag can edit it in."""
        if copy := self._copies.get(message.id):
            copy.message = message
        elif original := self._originals.get(message.id):
            original.message, original.rest = message, message.content

    def deleted(self, id: int) -> None:
        self._copies.pop(id, None)
        if original := self._originals.get(id):
            original.deleted = True

    def take_pairs(self, thread: int) -> list[tuple[Original, discord.Message]]:
        """The copies that are now known to stand for an original. Tupperbox can make several of one."""
        pairs = []
        for id, copy in sorted(self._copies.items()):
            fitting = (o for o in self._originals.values() if o.deleted and copy.fits(o))
            if copy.message.channel.id == thread and (original := next(fitting, None)):
                del self._copies[id]
                original.rest = (original.rest or "").replace(copy.text, "\n", 1) if copy.text else None
                self._habits[thread, original.message.author.id] = True
                pairs.append((original, copy.message))
        return pairs

    def is_waiting(self, id: int) -> bool:
        return id in self._copies

    def take_stray(self, id: int) -> discord.Message | None:
        """That copy as it reads now, if no original can claim it."""
        copy = self._copies.get(id)
        if not copy or any(map(copy.fits, self._originals.values())):
            return None
        return self._copies.pop(id).message
