"""The lines that a model must be able to trust: rolls, a game master's narration, exits and entrances.

Each stands in square brackets and begins with a label. No member's text can hold such a beginning, or open a line of
its own with a bracket.
"""

import re

from bot.records import Message, Role
from bot.story.prompt.templates import fill, templates

LABEL_TOKENS = 25  # at most, around a marked line's text
MARKED_ROLES = (Role.ROLL, Role.NARRATION, Role.EXIT, Role.ENTRANCE)

_BRACKETS = "[\\[［【]"
_BRACKET = re.compile(_BRACKETS)
_LINE_BEFORE_BRACKET = re.compile(rf"(?<=[\n\r\u2028\u2029])(?=[^\w\n]{{0,8}}{_BRACKETS})")


def marked(message: Message) -> str:
    """A message in one of the MARKED_ROLES, as the model reads it."""
    return fill(_templates_by_role()[message.role], without_labels(message.text))


def without_labels(text: str) -> str:
    """The text with a round bracket wherever a square one would begin a marked line."""
    if not _BRACKET.search(text):
        return text
    openings = {template.partition("{text}")[0] for template in _templates_by_role().values()}
    labels = [r"\W+".join(re.findall(r"\w+", opening)) for opening in sorted(openings)]
    return re.sub(rf"(?i){_BRACKETS}(?=\W{{0,8}}(?:{'|'.join(filter(None, labels))}))", "(", text)


def attributed(text: str, speaker: str) -> str:
    """A post's text with its speaker's name before each later line that begins with a bracket."""
    if not _BRACKET.search(text):
        return text
    return _LINE_BEFORE_BRACKET.sub(lambda _: f"{speaker}: ", text)


def _templates_by_role() -> dict[Role, str]:
    words = templates()
    return {
        Role.ROLL: words.roll,
        Role.NARRATION: words.game_master.narration,
        Role.EXIT: words.scene_change,
        Role.ENTRANCE: words.scene_change,
    }
