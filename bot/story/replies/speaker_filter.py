"""Keeps a model's output to the character's own turn."""

import re
from collections.abc import Iterable

from bot.records import Role
from bot.story.prompt.context import Story

_MARKS = "*_ \t"
_SENTENCE_END = re.compile(r"""[.!?…。！？]["'”’»」』)*_]*\Z""")


class SpeakerFilter:
    def __init__(self, story: Story) -> None:
        own = {story.setup.name, story.setup.character.name}
        speakers = {message.speaker for message in story.messages if message.role is Role.PLAYER}
        speakers |= {persona.name for persona in story.personas}
        others = {name for name in speakers if name.casefold() not in map(str.casefold, own)}
        own |= {word for name in own for word in name.split()} - others  # "Dorcas:" for Dorcas Umbel
        self._own_label = re.compile(rf"\A\s*{_label(own)}\s*", re.IGNORECASE)
        self._other_label = re.compile(rf"\n[ \t]*{_label(others)}", re.IGNORECASE)
        self._own_names = [name.casefold() for name in own]
        self._other_names = [name.casefold() for name in others]

    def hear(self, text: str, *, finished: bool) -> tuple[str, bool]:
        """What may be shown of the text so far, and whether the model has gone on to speak for a player."""
        names = self._other_names if "\n" in text.lstrip() else self._own_names + self._other_names
        text = "\n" + self._own_label.sub("", text)
        if label := self._other_label.search(text):
            return text[: label.start()].strip(), True
        shown, _, line = text.rpartition("\n")
        start = line.strip(_MARKS).casefold()
        may_become_label = not finished and any(name.startswith(start) for name in names)
        return (shown if may_become_label else text).strip(), False


def joined(text: str, continuation: str) -> str:
    if not text or not continuation:
        return text or continuation
    return text + ("\n\n" if _SENTENCE_END.search(text) else " ") + continuation


def _label(names: Iterable[str]) -> str:
    """Matches `Name:`, `**Name:**`, `**Name**:` and `Name (softly):`, but leaves the star in `Name: *waves*`."""
    name = "|".join(map(re.escape, names)) or "(?!)"
    return rf"(?P<marks>[*_]{{0,3}})(?:{name})(?: \([^\n]{{1,250}}?\))?(?:(?P=marks) ?[:：]| ?[:：](?P=marks))"
