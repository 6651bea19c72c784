"""What the files of an archive hold, as both reading and writing know it."""

from typing import Literal

from pydantic import Field

from bot.library.entries import Frozen
from bot.library.formats.story_file import Span, StoryFile

VERSION = 2
STORED_APART = {"lines", "chapters", "portrait", "notice"}
HOW_TO_JOIN = "To import the whole story, put all its parts into one zip and import that."


class Meta(Frozen):
    """What `meta.json` holds."""

    format: Literal["threadbard"]
    version: int = Field(ge=1)
    total: int = Field(ge=0)  # lines in the whole story
    start: int = Field(ge=0)  # this file holds lines[start:stop]
    stop: int = Field(ge=0)
    previously: str = ""  # the latest summaries from before `start`
    session: StoryFile


class SummaryRow(Span):
    """A chapter or overview, as a row of `messages.jsonl` in the stretch where it ends."""

    type: Literal["summary"]
    position: int  # among the story's chapters


def portrait_name(index: int) -> str:
    """The file for the portrait of the cast member with that index."""
    return f"portrait-{index + 1}.png" if index else "portrait.png"


def can_stand_alone(meta: Meta) -> bool:
    """Whether a part can be imported alone. With a cast, a later one does not tell who was out of the scene."""
    return meta.start == 0 or not meta.session.cast


def describe_part(meta: Meta) -> str:
    return f"This part holds messages {meta.start + 1:,} to {meta.stop:,} of {meta.total:,}."
