"""Ties a proxy bot's copies to their originals.

PluralKit and Tupperbox repost a member's message (the original) through a webhook (the copy), and delete it. The three
events come in any order. A copy takes its original's place only once all three have come, because until the deletion
a match may be chance. A copy that no original matches is a stray.
"""

import re
import time
from dataclasses import dataclass
from typing import Self

import discord
from cachetools import TTLCache

from bot.table_talk import PROXY_COMMANDS
from cogs.intake.message_text import EMOJI, MENTION, own_content

PROXY_APPLICATIONS = {466378653216014359, 431544605209788416}  # PluralKit and Tupperbox
MEMORY_SECONDS = 60
MATCH_SECONDS = 15  # at most, between a copy and the original or command that caused it
STEP_SECONDS = 5.0  # for which each of a proxy's steps, the copy and the deletion, is waited for
ORIGINAL_SECONDS = 2.0  # for which a copy waits for an original that has not arrived

_REPROXY_COMMAND = re.compile(r"pk[;!]\s*(reproxy|rp|crimes?)\b", re.IGNORECASE)
_LINK_WRAPPING = re.compile("[<>\u200b]")


@dataclass(frozen=True, slots=True)
class Wording:
    """A text without what a proxy may change in it: PluralKit moves a leading mention, and wraps links in `<>`."""

    words: str
    mentions: frozenset[str]

    @classmethod
    def of(cls, message: discord.Message) -> Self:
        text = own_content(message)
        mentions = frozenset(id for _, id in MENTION.findall(text))
        text = MENTION.sub(" ", text)
        text = EMOJI.sub(r"\1", text)
        text = _LINK_WRAPPING.sub("", text)
        return cls(words=" ".join(text.split()), mentions=mentions)


@dataclass(slots=True)
class Original:
    """A member's own message, which a proxy may replace."""

    message: discord.Message
    uncopied: Wording | None  # what no copy has accounted for yet
    stored_as: int | None = None  # its id in the story, until a copy has taken its place
    deleted: bool = False
    copy_expected_until: float = 0.0

    def account_for(self, copy: Wording) -> None:
        """Strike out a copy's words, so that they match no second copy. A copy without words accounts for all."""
        if self.uncopied and copy.words:
            words = self.uncopied.words.replace(copy.words, "\n", 1)
            self.uncopied = Wording(words=words, mentions=self.uncopied.mentions)
        else:
            self.uncopied = None


@dataclass(slots=True)
class Copy:
    """A proxy's message that has yet to enter the story."""

    message: discord.Message
    wording: Wording  # as it was first posted

    def matches(self, original: Original) -> bool:
        if not original.uncopied or not _are_close(self.message, original.message):
            return False
        if not self.wording.mentions <= original.uncopied.mentions:
            return False
        if self.wording.words:
            return self.wording.words in original.uncopied.words
        both_have_files = self.message.attachments and original.message.attachments
        return bool(self.wording.mentions or both_have_files)


class Proxies:
    """The last minute's originals, copies and commands to reproxy."""

    def __init__(self) -> None:
        self._originals: TTLCache[int, Original] = TTLCache(2000, MEMORY_SECONDS)
        self._likely_proxied: TTLCache[int, Original] = TTLCache(2000, MEMORY_SECONDS)  # among those
        self._copies: TTLCache[int, Copy] = TTLCache(500, MEMORY_SECONDS)
        self._reproxy_commands: TTLCache[int, discord.Message] = TTLCache(500, MEMORY_SECONDS)  # by thread

    def add_original(self, message: discord.Message, *, last_was_proxied: bool) -> float:
        """Note a member's own message. Return the seconds for which replies should wait for a copy of it."""
        if _REPROXY_COMMAND.match(message.content):
            self._reproxy_commands[message.channel.id] = message
        if message.content.lower().startswith(PROXY_COMMANDS):  # these are deleted too, but never copied
            return 0.0
        original = Original(message=message, uncopied=Wording.of(message))
        has_copy = any(copy.matches(original) for copy in self._copies.values())
        seconds = 0.0
        if has_copy or last_was_proxied or self._expects_earlier_copy(message):
            seconds = STEP_SECONDS
            self._likely_proxied[message.id] = original
        original.copy_expected_until = time.monotonic() + seconds
        self._originals[message.id] = original
        return seconds

    def add_copy(self, message: discord.Message) -> int | None:
        """Note a proxy's message. Return the id of the original that is likely to be deleted for it."""
        copy = Copy(message=message, wording=Wording.of(message))
        self._copies[message.id] = copy
        standing = (original.message.id for original in self._originals_of(copy) if not original.deleted)
        return max(standing, default=None)

    def note_edit(self, message: discord.Message) -> None:
        """Follow an edit: a member who has forgotten their proxy's tag can edit it in."""
        if message.id in self._copies:
            self._copies[message.id].message = message
        elif message.id in self._originals:
            original = self._originals[message.id]
            original.message = message
            original.uncopied = Wording.of(message)

    def note_stored(self, id: int, stored_as: int) -> None:
        """Remember which of the story's messages an original has become."""
        original = self._originals.get(id)
        if original:
            original.stored_as = stored_as

    def note_deletion(self, id: int) -> None:
        self._copies.pop(id, None)
        original = self._originals.get(id)
        if original:
            original.deleted = True

    def pop_pairs(self, thread: int) -> list[tuple[Original, discord.Message]]:
        """Take out the copies whose original has been deleted. Tupperbox can make several copies of one."""
        pairs = []
        for copy in self._copies_in(thread):
            deleted = [original for original in self._originals_of(copy) if original.deleted]
            if deleted:
                self._copies.pop(copy.message.id, None)
                deleted[0].account_for(copy.wording)
                pairs.append((deleted[0], copy.message))
        return pairs

    def is_waiting(self, id: int) -> bool:
        """Whether that copy has yet to enter the story."""
        return id in self._copies

    def pop_stray(self, id: int) -> discord.Message | None:
        """Take out that copy, as it reads now, if no original matches it."""
        copy = self._copies.get(id)
        if not copy or self._originals_of(copy):
            return None
        self._copies.pop(id, None)
        return copy.message

    def reproxied_by(self, message: discord.Message) -> int | None:
        """Return the member who asked, just before that copy, for a post of theirs under another name."""
        command = self._reproxy_commands.get(message.channel.id)
        if command and command.id < message.id and _are_close(message, command):
            return command.author.id
        return None

    def possible_reproxies(self, thread: int) -> list[discord.Message]:
        """Return the copies that may replace an older copy: the strays, and any that follow a command to reproxy."""
        return [
            copy.message
            for copy in self._copies_in(thread)
            if self.reproxied_by(copy.message) or not self._originals_of(copy)
        ]

    def note_reproxy(self, message: discord.Message) -> None:
        """Forget a copy that has replaced an older one, and the command that asked for it."""
        self._copies.pop(message.id, None)
        if self.reproxied_by(message):
            self._reproxy_commands.pop(message.channel.id, None)

    def _copies_in(self, thread: int) -> list[Copy]:
        return [copy for _, copy in sorted(self._copies.items()) if copy.message.channel.id == thread]

    def _originals_of(self, copy: Copy) -> list[Original]:
        return [original for original in self._originals.values() if copy.matches(original)]

    def _expects_earlier_copy(self, message: discord.Message) -> bool:
        """Whether the copy of an earlier post by the same member, in the same thread, is still to come."""
        now = time.monotonic()
        return any(
            original.message.author == message.author and original.message.channel.id == message.channel.id
            for original in self._likely_proxied.values()
            if original.copy_expected_until > now and not original.deleted
        )


def _are_close(copy: discord.Message, other: discord.Message) -> bool:
    """Whether the other message was written in the copy's thread, and at about the same time."""
    apart = copy.created_at - (other.edited_at or other.created_at)
    return copy.channel.id == other.channel.id and abs(apart.total_seconds()) <= MATCH_SECONDS
