"""Dates and times as macros write them, in the formats of Moment.js that SillyTavern uses."""

import re
from datetime import UTC, datetime, timedelta

# The macros that take no format, and the one that each stands for.
FORMATS = {"time": "LT", "date": "LL", "weekday": "dddd", "isotime": "HH:mm", "isodate": "YYYY-MM-DD"}

_TEMPLATES = {
    "YYYY": "{now:%Y}",
    "YY": "{now:%y}",
    "MMMM": "{now:%B}",
    "MMM": "{now:%b}",
    "MM": "{now:%m}",
    "M": "{now.month}",
    "DD": "{now:%d}",
    "Do": "{now.day}{ordinal}",
    "D": "{now.day}",
    "dddd": "{now:%A}",
    "ddd": "{now:%a}",
    "HH": "{now:%H}",
    "H": "{now.hour}",
    "hh": "{now:%I}",
    "h": "{hour}",
    "mm": "{now:%M}",
    "ss": "{now:%S}",
    "A": "{now:%p}",
    "a": "{half}",
    "LT": "{hour}:{now:%M %p}",
    "LL": "{now:%B} {now.day}, {now:%Y}",
    "L": "{now:%m/%d/%Y}",
}
_TOKEN = re.compile(r"\[(?P<literal>[^\]]*)\]|" + "|".join(_TEMPLATES))
_ORDINALS = {1: "st", 21: "st", 31: "st", 2: "nd", 22: "nd", 3: "rd", 23: "rd"}
_FORMAT_LENGTH = 100


def formatted(now: datetime, format: str) -> str:
    """Write a time in that format. Text in square brackets is written as it is."""
    values = {
        "now": now,
        "hour": now.hour % 12 or 12,
        "half": f"{now:%p}".lower(),
        "ordinal": _ORDINALS.get(now.day, "th"),
    }

    def written(token: re.Match[str]) -> str:
        return _TEMPLATES[token[0]].format(**values) if token[0] in _TEMPLATES else token["literal"]

    return _TOKEN.sub(written, format[:_FORMAT_LENGTH])


def time_at_offset(now: datetime, hours: str) -> str:
    """The time of day that many hours from UTC, as in `+2`. Empty if that is no offset."""
    if not re.fullmatch("[-+]?[0-9]{1,2}", hours):
        return ""
    return formatted(now.astimezone(UTC) + timedelta(hours=int(hours)), FORMATS["time"])
