"""Cuts a reply into parts that each fit one message and render on their own."""

import bisect
from dataclasses import dataclass
from typing import NamedTuple

import regex

from bot.sentences import SENTENCE_END

FENCE = "```"
# Room for closing every kind of markup at once.
ROOM_FOR_CLOSERS = 20
# A cut keeps this far from the end of the text that it was chosen from, where a mark may be incomplete.
MARGIN = 4

TOKEN = regex.compile(r"\\[^\s`]|\\`(?!`)|https?://[^\s*|`]+|```(?:[\w+#-]{0,20}\n)?|``?|\*+|_+|\|\||~~|\n\n")
# From the best place for a cut to the worst. The last is any whole character, accents and emoji joiners included.
BREAKS = tuple(
    regex.compile(pattern)
    for pattern in (
        r"\S(?=[ \t\r]*\n\s*\n)",
        r"\S(?=[ \t\r]*\n)",
        SENTENCE_END,
        r"\S(?=\s)|[，、；]",
        r"\X",
    )
)
VISIBLE = regex.compile(r"[^\s\x1c-\x1f]")
INDENT = regex.compile(r"\n([ \t]{1,40})\Z")

Marks = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Part:
    """`content` shows `text[start:stop]`. The parts of a text cover it with no gap."""

    content: str
    start: int
    stop: int


class Change(NamedTuple):
    """A mark that opens or closes markup, and all that is open after it."""

    start: int
    stop: int
    opens: bool
    marks: Marks


def split(text: str, limit: int, *, growing: bool = False) -> list[Part]:
    """Cut a text into parts. Only the last changes as text is added; while `growing`, its markup is closed too."""
    parts: list[Part] = []
    carried: Marks = ()  # the markup that the part before has left open
    start = 0  # of the next part, with the white space before its content
    begin = _next_content(text, 0, carried)  # of its content
    end = len(text.rstrip())
    while begin < end:
        opening = "".join(carried)
        room = limit - len(opening) - ROOM_FOR_CLOSERS
        window = text[begin : min(begin + room, end)]
        changes = _find_changes(window, carried)
        is_last = end - begin <= room
        cut = len(window) if is_last else _choose_cut(window, changes)
        marks = next((change.marks for change in reversed(changes) if change.stop <= cut), carried)
        # A mark that the finished text never closes is plain text, unless an earlier part took it for markup.
        closing = marks if growing or not is_last else tuple(mark for mark in marks if mark in carried)
        begin = _next_content(text, begin + cut, marks)
        parts.append(Part(opening + window[:cut].rstrip() + _closers(closing), start, begin))
        start, carried = begin, marks
    return parts


def _next_content(text: str, position: int, marks: Marks) -> int:
    """Where the next part's content begins: after white space, except for the indentation of code."""
    visible = VISIBLE.search(text, position)
    if not visible:
        return len(text)
    if marks and marks[-1].startswith(FENCE):
        indent = INDENT.search(text, position, visible.start())
        if indent:
            return indent.start(1)
    return visible.start()


def _closers(marks: Marks) -> str:
    return "".join(f"\n{FENCE}" if mark.startswith(FENCE) else mark for mark in reversed(marks))


def _find_changes(text: str, marks: Marks) -> list[Change]:
    changes = []
    for token in TOKEN.finditer(text):
        start, stop = token.span()
        after = _toggle(marks, token[0], text[start - 1 : start] or " ", text[stop : stop + 1] or " ")
        if after != marks:
            changes.append(Change(start, stop, len(after) > len(marks), after))
            marks = after
    return changes


def _toggle(marks: Marks, token: str, before: str, after: str) -> Marks:
    """The markup that is open after a token which stands between those two characters."""
    if marks and marks[-1].startswith(FENCE):
        return marks[:-1] if token.startswith(FENCE) else marks
    if marks and marks[-1].startswith("`"):
        return marks[:-1] if token in (marks[-1], "\n\n") else marks
    if token.startswith(FENCE):
        return (*marks, f"{token.rstrip()}\n")
    if token.startswith("`"):
        return (*marks, token)
    match token:
        case "*" | "**" | "***":
            opens = not after.isspace() and not (before.isdigit() and after.isdigit())
            closes = not before.isspace() or token == "**"
        case "_" | "__" | "___":
            opens = not before.isalnum() and (after.isalnum() or after in "\"'“‘(*|~")
            closes = not before.isspace() and not after.isalnum()
        case "~~":
            opens, closes = not before.isalnum() and not after.isspace(), True
        case "||":
            opens = closes = True
        case _:
            return marks
    for mark in filter(None, (token[:2], token[2:])):
        if mark in marks and closes:
            marks = tuple(other for other in marks if other != mark)
        elif mark not in marks and opens:
            marks = (*marks, mark)
    return marks


def _choose_cut(window: str, changes: list[Change]) -> int:
    """The last of the best breaks in the window's second half that leaves no mark broken or empty."""
    highest = len(window.rstrip()) - MARGIN
    if highest < len(window) // 2:
        return len(window.rstrip())
    barred = {position for change in changes for position in _cuts_barred_by(window, change)}
    for pattern in BREAKS:
        ends = [found.end() for found in pattern.finditer(window)]
        for cut in reversed(ends[bisect.bisect(ends, highest // 2) : bisect.bisect(ends, highest)]):
            if cut not in barred and window[cut - 1] != "\\":
                return cut
    return highest


def _cuts_barred_by(window: str, change: Change) -> range:
    """The cuts that would fall inside a mark, or between it and the text that it encloses."""
    if change.opens:
        return range(change.start + 1, len(window) - len(window[change.stop :].lstrip()) + 1)
    return range(len(window[: change.start].rstrip()), change.stop)
