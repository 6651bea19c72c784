"""A post as a front end hands it to the engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.story.transcript.attachments import Attachment


@dataclass(frozen=True, slots=True)
class Post:
    """A message in a session's thread, from a member or their proxy."""

    id: int
    thread: int
    author: int | None
    name: str
    text: str
    webhook: int | None = None  # a proxy's, whose name then stands instead of the member's persona
    answers: int | None = None  # the id of the post or reply that it answers
    mentions_bot: bool = False
    attachments: Sequence[Attachment] = ()
    hold_seconds: float = 0.0  # for which replies wait, because a proxy is likely to repost it
