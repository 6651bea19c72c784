"""Tells what a player says in the story from table talk, which is said to the other players or to a bot."""

import re

TABLE_TALK_OPENERS = (
    "//",
    "／／",
    "((",
    "（（",
    "ooc:",
    "ooc：",
    "[ooc:",
    "[ooc：",
    "(ooc:",
    "(ooc：",
    "（ooc:",
    "（ooc：",
)
PROXY_COMMANDS = ("pk;", "pk!", "tul!")  # PluralKit's and Tupperbox's

# `!r 1d20` or `!check stealth`, but not `!hola amigo!`, `!What?` or `!!! Run`.
_WORD_COMMAND = re.compile(r"![a-z][a-z0-9_]*(?:\s|$)(?!.*[^\W\d][!?]+$)")
# `!Roll d20`, `!2d6`, `.r 1d20` or `?roll 1d20`.
_DICE_COMMAND = re.compile(r"(?:![a-z]{0,12}|[.?$]r(?:oll)?) ?\d{0,4}d\d", re.IGNORECASE)

# No pattern reads past the next opener of its kind, so a long post of brackets is still read only once.
_ASIDE = re.compile(
    r"""
      (?<![(（]) [(（]{2,}+ (?:(?![(（]{2}).)*? [)）]{2,}                         # ((an aside))
    | \[ooc[:：] (?:[^\[\]] | \[[^\[\]]*+\])*+ \]                                 # [OOC: an aside]
    | [(（]ooc[:：] (?:[^()（）] | [(（][^()（）]*+[)）] | (?<=[:;])\)(?=[^()]*+\)))*+ [)）]+  # (ooc: an aside :) too)
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LEFTOVERS = "*_~|>. \t\n"  # what stays of an aside in italics, a spoiler or a quote


def story_text(text: str) -> str:
    """Return the part of a post that belongs to the story, which is empty if it is all table talk."""
    kept = _without_asides(text)
    start = kept.lstrip()
    if not start or start[:5].casefold().startswith(TABLE_TALK_OPENERS + PROXY_COMMANDS):
        return ""
    if _WORD_COMMAND.match(start) or _DICE_COMMAND.match(start):
        return ""
    return kept


def _without_asides(text: str) -> str:
    """Take out every closed aside, and close the gap that it leaves."""
    first, *others = _ASIDE.split(text)
    if not others:
        return text
    parts = [first]
    for part in others:
        if not part[:1].isalnum():
            parts[-1] = parts[-1].rstrip(" ")
        parts.append(part)
    kept = re.sub(r"\n{3,}", "\n\n", "".join(parts)).strip()
    return kept if kept.strip(_LEFTOVERS) else ""
