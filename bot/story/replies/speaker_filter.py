"""Keeps a model's output to the character's own turn."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import regex

from bot.story.replies import speech

LONGEST_LABEL = 400  # characters: a name, a remark in brackets, and markup

_AROUND_NAME = "*_:： \t"
_FENCES = ("```", "~~~")
# What follows a name in a nickname or a proxy's name: a system tag, pronouns or an emoji.
_TAG = regex.compile(r"(?<=\w)\s*(?:[|｜/,·•(\[{<【「（\p{So}]|\s[-\p{Pd}~]\s).*")
_EPITHET = re.compile(r" (?:of|the|from) .*")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’-]+")
_TITLE = re.compile(
    r"the|an|and|mr|mrs|ms|miss|dr|doctor|sir|dame|lord|lady|king|queen|prince|princess|master|captain|professor"
    r"|brother|sister|father|mother|aunt|uncle|saint|old|young|little|big",
    re.IGNORECASE,
)


class Filtered(NamedTuple):
    """What may be shown of a reply, and whether the rest was cut."""

    text: str
    is_cut: bool


class SpeakerFilter:
    """Ends a reply where the model goes on to speak or act for someone else.

    `own` holds the speaker's names, and `others` the names that the reply must not speak for. Short forms count too,
    unless both sides share them.
    """

    def __init__(self, own: Collection[str], others: Collection[str]) -> None:
        own_short, other_short = _short_names(own), _short_names(others)
        own_names = {*own, *_without(own_short, [*others, *other_short])}
        other_names = _without(others, own) | _without(other_short, [*own, *own_short])
        self._own_label = re.compile(rf"\s*{_label(own_names)}\s*", re.IGNORECASE)
        self._other_label = re.compile(rf"[ \t]*{_label(other_names)}", re.IGNORECASE)
        self._own_names = {name.casefold() for name in own_names}
        self._other_names = {name.casefold() for name in other_names}

    def apply(self, text: str, *, finished: bool) -> Filtered:
        """Filter the text so far. A line that is in doubt is held back until enough of it has been written."""
        lines = self._without_own_label(text).split("\n")
        is_fenced = False
        above = ""
        for index, line in enumerate(lines):
            if _is_fence(line):
                is_fenced = not is_fenced
            label = self._other_label.match(line)
            if label and not is_fenced:
                is_speech = speech.is_speech(
                    line[label.end() :].strip(),
                    above=above,
                    below=lines[index + 1 :],
                    emphasised=bool(label["marks"]),
                    finished=finished,
                )
                if is_speech is not False:
                    return Filtered(_text(lines[:index]), is_cut=bool(is_speech))
            above = line.strip() or above
        if not finished and self._may_become_label(lines):
            lines.pop()
        return Filtered(_text(lines), is_cut=False)

    def _without_own_label(self, text: str) -> str:
        label = self._own_label.match(text)
        if label and not speech.has_figures(text[label.end() :].partition("\n")[0]):
            return text[label.end() :]
        return text.lstrip()

    def _may_become_label(self, lines: Sequence[str]) -> bool:
        if len(lines[-1]) > LONGEST_LABEL:
            return False
        names = self._other_names
        if len(lines) == 1:
            names = names | self._own_names
        start = lines[-1].strip(_AROUND_NAME).casefold()
        return any(name.startswith(start) or (start.startswith(f"{name} (") and ":" not in start) for name in names)


def _is_fence(line: str) -> bool:
    """Whether the line opens or closes a code block, and not both."""
    line = line.lstrip()
    return line.startswith(_FENCES) and line[:3] not in line.lstrip("`~")


def _text(lines: Iterable[str]) -> str:
    return "\n".join(lines).strip()


def _short_names(names: Iterable[str]) -> set[str]:
    """`Odo` for Brother Odo, and `Vesper` for `Vesper | Moths`."""
    short = set()
    for name in names:
        untagged = _TAG.sub("", name)
        short.add(untagged)
        short.update(word for word in _WORD.findall(_EPITHET.sub("", untagged)) if not _TITLE.fullmatch(word))
    return short


def _without(names: Iterable[str], taken: Iterable[str]) -> set[str]:
    folded = {name.casefold() for name in taken}
    return {name for name in names if name.casefold() not in folded}


def _label(names: Iterable[str]) -> str:
    """Matches `Name:`, `**Name:**`, `**Name**:` and `Name (softly):`, but leaves the star in `Name: *waves*`."""
    name = "|".join(map(re.escape, filter(None, names))) or "(?!)"
    return rf"(?P<marks>[*_]{{0,3}})(?:{name})(?: \([^\n]{{1,250}}?\))?(?:(?P=marks) ?[:：]| ?[:：](?P=marks))"
