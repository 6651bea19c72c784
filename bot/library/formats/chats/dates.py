"""The date of a message, however its app spells it."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from bot.library.formats.validation import is_plausible

_SPELLINGS = ("%B%d,%Y%I:%M%p", "%Y-%m-%d@%Hh%Mm%Ss%fms", "%Y-%m-%d@%Hh%Mm%Ss")  # with the spaces taken out
_LARGEST_IN_SECONDS = 1e11  # a larger number counts milliseconds


def read_date(value: Any) -> datetime | None:
    """A date without a zone counts as UTC. An unreadable one is None, which costs nothing: lines give the order."""
    if not isinstance(value, (str, int, float)):
        return None
    moment = _parse(str(value).strip())
    if moment is None or not is_plausible(moment):
        return None
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment if is_plausible(moment) else None


def _parse(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > _LARGEST_IN_SECONDS else number, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime("".join(text.split()), spelling).replace(tzinfo=UTC)
    return None
