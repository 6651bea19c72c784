"""Phrases that several commands share."""

import time
from typing import TYPE_CHECKING

from bot.text import counted, listing

if TYPE_CHECKING:
    from bot.story.privacy import Tally

TRIAL_MODEL = "The built-in model is small, and only for trying things out. For real play, set THREADBARD_MODEL."
UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


def age(moment: float) -> str:
    seconds = time.time() - moment
    spans = (f"{counted(int(seconds // length), unit)} ago" for unit, length in UNITS.items() if seconds >= length)
    return next(spans, "just now")


def contents(tally: "Tally") -> str:
    counts = [
        (tally.sessions, "session", ""),
        (tally.messages, "message", ""),
        (tally.summaries, "summary", "summaries"),
        (tally.pins, "pin", ""),
        (tally.personas, "persona", ""),
        (tally.selections, "selection", ""),
        (tally.entries, "library entry", "library entries"),
    ]
    return listing([counted(*count) for count in counts if count[0]]) or "no text"
