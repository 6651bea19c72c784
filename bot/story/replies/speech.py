"""Tells what the words after `Name:` are: that person's speech or action, or the narrator's words about them."""

import re
from collections.abc import Sequence

from bot.sentences import ends_sentence

_SPEECH_START = re.compile(r"""[*_]*(?:["“„«「『—]|I[ '’])""")
_FIRST_PERSON = re.compile(r"\b(?:I[ '’](?!\W)|(?i:me|my|we|our|let['’]s)\b)|[我私僕俺]")
_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)
# How people say "you" to each other, and a narrator seldom does.
_CONVERSATION = re.compile(
    r"\b(?:(?:thank|are|who|with) you|you(?:['’](?:re|ll|d)| must| should| look| seem| know| can['’]t| don['’]t)"
    r"|you (?:are|were) (?!\w+ed\b|hit\b|now\b))",
    re.IGNORECASE,
)
# How a game master asks for dice.
_CALL_FOR_DICE = re.compile(
    r"(?:please )?(?:roll (?:for|initiative|damage|to hit|again)\b"
    r"|(?:roll|make|give me) (?:\w+ ){1,4}(?:check|save|saving throw|roll)\b)",
    re.IGNORECASE,
)
_EXCLAMATION = re.compile(r"[!?！？]")
_ACTION = re.compile(r"[*_][^*_]")
_FIGURES = re.compile(
    r"\d ?/ ?\d|\d ?%|\b\d*d\d+\b|[█▓▰■❤♥] ?[\d█▓▰■░▱□❤♥\ufe0f]|\s\|\s"
    r"|\d ?(?:hp|mp|xp|gp|hit points|damage)\b|\b(?:hp|mp|xp|ac|health|level|initiative)\W{0,3}\d",
    re.IGNORECASE,
)
_NUMBER_FIRST = re.compile(r"\W*\d")
_CONDITION = re.compile(
    r"\W*(?:(?:\w+ly )?(?:healthy|unharmed|unhurt|wounded|injured|bloodied|bleeding|poisoned|stunned|prone|unconscious"
    r"|dead|dying|exhausted|frightened|restrained|grappled|blinded|charmed|hidden|invisible|stable)|full health)"
    r"(?:\W*\Z|\s*[,;(]| (?:and|but|by|for|until)\b)",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"[-•+*] ")
_HEADING = re.compile(r"#{1,6} .+|(\*\*|__).+\1:?|\[.+\]|【.+】|.{1,60}[:：]")
_PANEL_ROW = re.compile(r"[^:：]{1,40}[:：][*_]* *(?P<value>\S.*)")


def is_speech(words: str, *, above: str, below: Sequence[str], emphasised: bool, finished: bool) -> bool | None:
    """Whether the words after a name are that person's own. None while too little has been written to tell.

    `above` is the line before the name, and `below` holds the lines after the words.
    """
    while not words and below:  # the name has a line to itself
        words, below = below[0].strip(), below[1:]
    if _SPEECH_START.match(words):
        return True
    if not finished and not below:
        return None
    if _is_status(words) or _is_address(words, emphasised=emphasised):
        return False
    if not _is_fragment(words):
        return True
    if _HEADING.fullmatch(above.strip()) or _is_panel_row(above):
        return False
    if not finished and len(below) == 1:
        return None
    return not (below and _is_panel_row(below[0]))


def has_figures(words: str) -> bool:
    """Whether they hold something like `9/22 HP`, and nobody says them."""
    return bool(_FIGURES.search(words)) and not _is_spoken(words)


def _is_status(words: str) -> bool:
    """Whether they give figures, a condition or a list."""
    if _is_spoken(words):
        return False
    if _FIGURES.search(words) or _NUMBER_FIRST.match(words) or _CONDITION.match(words) or _LIST_ITEM.match(words):
        return True
    return _is_fragment(words) and (any(map(str.isdigit, words)) or words.count(",") > 1)


def _is_address(words: str, *, emphasised: bool) -> bool:
    """Whether the narrator turns to that person, as in `**Kestrel:** your arrow hits`.

    A model that plays a player copies the plain labels of the prompt, so an emphasised label gets more trust.
    """
    if _CALL_FOR_DICE.match(words):
        return True
    if _FIRST_PERSON.search(words) or _CONVERSATION.search(words):
        return False
    if emphasised or words[:1].islower():
        return bool(_SECOND_PERSON.search(words))
    return bool(_SECOND_PERSON.match(words)) and not _EXCLAMATION.search(words)


def _is_fragment(words: str) -> bool:
    """Whether they are neither a sentence nor an action, so that only the lines around can tell what they are."""
    return bool(words) and not (ends_sentence(words) or _ACTION.match(words) or _is_spoken(words))


def _is_panel_row(line: str) -> bool:
    """Whether the line could stand in a status panel, as `Weather: rain` could."""
    row = _PANEL_ROW.fullmatch(line.strip())
    return row is not None and (_is_fragment(row["value"]) or _is_status(row["value"]))


def _is_spoken(words: str) -> bool:
    return bool(_SPEECH_START.match(words) or _FIRST_PERSON.search(words)) or words.endswith(("?", "？"))
