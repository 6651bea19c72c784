"""A story that has been measured against a model's window."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.library.lore.book import Lorebook
from bot.records import Message
from bot.story.prompt.chapter_tree import count_fitting
from bot.story.prompt.conversation import weight
from bot.story.prompt.story import Story
from bot.story.prompt.system import Frame

COMPACT_AT = 0.9  # of the room
TRIM_TO = 0.5  # a large step, so that the prompt's start changes seldom even with no summariser


@dataclass(frozen=True, slots=True)
class Layout:
    """A story, the frame of its prompt, and the room that this leaves for its live messages."""

    story: Story
    frame: Frame
    lorebook: Lorebook
    window: int
    reply_tokens: int
    room: int  # for the live messages, beside this reply's direction

    @property
    def live_tokens(self) -> int:
        return sum(map(weight, self.story.messages))

    @property
    def tokens(self) -> int:
        return self.frame.tokens + min(self.live_tokens, self.room)

    @property
    def overflows(self) -> bool:
        return self.live_tokens > self.room

    @property
    def lore_room(self) -> int:
        """For the lore that is chosen each turn: its share, and the room that the live messages have yet to take."""
        return self.frame.lore_share + max(int(COMPACT_AT * self.room) - self.live_tokens, 0)

    def is_crowded(self, adding: int = 0) -> bool:
        """Whether it is time to compact, with so many more tokens."""
        return self.live_tokens + adding >= COMPACT_AT * self.room

    def verbatim(self, fewest: int = 1) -> Sequence[Message]:
        """The live messages, or the last of them if they do not all fit."""
        messages = self.story.messages
        if not self.overflows:
            return messages
        weights = list(map(weight, messages))
        to_answer = min(len(self.story.to_answer), count_fitting(weights, self.room))
        return messages[-max(count_fitting(weights, self.room * TRIM_TO), to_answer, fewest) :]
