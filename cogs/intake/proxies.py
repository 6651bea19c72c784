"""Ties a proxy bot's copies to their originals.

PluralKit and Tupperbox repost a member's message through a webhook and delete it. The three events come in any
order, and a copy takes its original's place only once all three have: until the deletion, a match may be chance.
"""

import re
from dataclasses import dataclass, field

import discord
from cachetools import LRUCache, TTLCache

PROXY_APPLICATIONS = {466378653216014359, 431544605209788416}  # PluralKit and Tupperbox
MEMORY_SECONDS = 60
MATCH_SECONDS = 15  # between an original and its copy
COPY_SECONDS = 2.0  # within which a copy is to be expected

_QUOTED_REPLY = re.compile(r"\A(?:>.*\n)+")  # Tupperbox puts it before the text


@dataclass(slots=True)
class Original:
    message: discord.Message
    turn: int | None = None  # in the story, until a copy has taken its place
    deleted: bool = False
    copied: bool = False
    copies: list[discord.Message] = field(default_factory=list)  # that have yet to enter the story


class Proxies:
    def __init__(self) -> None:
        self._originals: TTLCache[int, Original] = TTLCache(2000, MEMORY_SECONDS)
        self._strays: TTLCache[int, discord.Message] = TTLCache(500, MATCH_SECONDS)
        self._habits: LRUCache[tuple[int, int], bool] = LRUCache(2000)  # whose last post in a thread was proxied

    def original(self, message: discord.Message) -> tuple[Original, float]:
        """Note a member's own message. The seconds are how long its reply should wait for a copy."""
        original = self._originals[message.id] = Original(message)
        original.copies = [self._strays.pop(id) for id, stray in list(self._strays.items()) if _is_copy(stray, message)]
        original.copied = bool(original.copies)
        habit = message.channel.id, message.author.id
        was_proxied = self._habits.pop(habit, False)
        return original, COPY_SECONDS if original.copied or was_proxied else 0.0

    def copy(self, message: discord.Message) -> Original | None:
        """Note a webhook's message. One with no original so far is a stray, which a later original can claim."""
        matches = [original for original in self._originals.values() if _is_copy(message, original.message)]
        if not matches:
            self._strays[message.id] = message
            return None
        original = min(matches, key=lambda original: (original.copied, len(original.message.content)))
        original.copies.append(message)
        original.copied = True
        return original

    def deleted(self, id: int) -> Original | None:
        self._strays.pop(id, None)
        if original := self._originals.get(id):
            original.deleted = True
        return original

    def take_copies(self, original: Original | None) -> list[discord.Message]:
        """The copies that are now known to stand for it."""
        if not (original and original.deleted and original.copies):
            return []
        copies, original.copies = original.copies, []
        self._habits[original.message.channel.id, original.message.author.id] = True
        return copies

    def take_stray(self, id: int) -> bool:
        """Whether no original has claimed that copy."""
        return self._strays.pop(id, None) is not None


def _is_copy(copy: discord.Message, original: discord.Message) -> bool:
    if copy.channel.id != original.channel.id:
        return False
    if abs((copy.created_at - original.created_at).total_seconds()) > MATCH_SECONDS:
        return False
    if not (text := _QUOTED_REPLY.sub("", copy.content).strip()):
        return bool(copy.attachments and original.attachments)
    return text in original.content
