"""Phrases that several commands share."""

import time

from bot.text import counted

TRIAL_MODEL = "The built-in model is small, and only for trying things out. For real play, set THREADBARD_MODEL."
UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


def age(moment: float) -> str:
    seconds = time.time() - moment
    spans = (f"{counted(int(seconds // length), unit)} ago" for unit, length in UNITS.items() if seconds >= length)
    return next(spans, "just now")
