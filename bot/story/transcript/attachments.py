"""Keeps a picture's description in its post's text, so that all which reads, copies or erases text covers it too.

A front end gives a post's text with a label for each file. In the stored text, a description has its label's place.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from bot.records import Message
from bot.storage.attachments import StoredAttachment
from bot.storage.store import Transaction
from bot.story.messages import with_text


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that a post comes with."""

    key: int  # the front end's id for it
    label: str  # what stands for it in the post's text
    size: int  # in bytes
    is_picture: bool
    read: Callable[[], Awaitable[bytes | None]]  # gives None if it cannot be fetched


def with_labels(text: str, stored: Sequence[StoredAttachment]) -> str:
    """A stored text as the front end gave it."""
    return _swap_in_order(text, ((each.description or each.label, each.label) for each in stored))


def with_descriptions(text: str, stored: Sequence[StoredAttachment]) -> str:
    """A front end's text as it is stored."""
    return _swap_in_order(text, ((each.label, each.description or each.label) for each in stored))


def after_edit(stored: Sequence[StoredAttachment], attachments: Sequence[Attachment]) -> list[StoredAttachment]:
    """The attachments that an edit has left. It can take files away, but add none."""
    keys = {attachment.key for attachment in attachments}
    return [each for each in stored if each.key in keys]


def after_copy(stored: Sequence[StoredAttachment], attachments: Sequence[Attachment]) -> list[StoredAttachment]:
    """The attachments under the keys of a proxy's copy.

    A proxy uploads the same files in the same order. If their number differs, all count as new.
    """
    if len(stored) != len(attachments):
        return [StoredAttachment(key=attachment.key, label=attachment.label) for attachment in attachments]
    return [replace(old, key=new.key, label=new.label) for old, new in zip(stored, attachments, strict=True)]


async def save_with_attachments(
    db: Transaction, post: Message, text: str, stored: Sequence[StoredAttachment]
) -> Message:
    """Give a stored post a front end's `text`, with the descriptions put in, and exactly those attachments."""
    post = with_text(post, with_descriptions(text, stored))
    await db.messages.save(post)
    revision = await db.derived.revision()
    await db.attachments.replace(post.id, [replace(each, revision=revision) for each in stored])
    return post


def _swap_in_order(text: str, swaps: Iterable[tuple[str, str]]) -> str:
    """Replace each old part with its new one, in order, since several files can have one name."""
    done = ""
    for old, new in swaps:
        before, found, after = text.partition(old)
        if found:
            done += before + new
            text = after
    return done + text
