"""SillyTavern chats: a header, then one message a line."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated, Any

from pydantic import AliasPath, BeforeValidator, Field

from bot.errors import BadFileError
from bot.library.formats import limits
from bot.library.formats.fields import Flag, Lenient, Loose, Text, validated
from bot.library.formats.json_yaml import Document, json_values, looks_like_json
from bot.library.formats.story_file import Line, StoryFile
from bot.library.formats.text import clean_name
from bot.library.macros import expand
from bot.records import Persona, Role

_HEADER_FIELDS = {"user_name", "character_name", "chat_metadata"}
_PLACEHOLDER_NAMES = {"", "unused", "You", "User"}
_DATE_SPELLINGS = ("%B%d,%Y%I:%M%p", "%Y-%m-%d@%Hh%Mm%Ss%fms", "%Y-%m-%d@%Hh%Mm%Ss")  # with the spaces taken out
_YEARS = range(1970, 3000)


def _unwrapped(value: Any) -> Any:
    return value.get("message", value) if isinstance(value, dict) else value


_Take = Annotated[Text, BeforeValidator(_unwrapped)]  # Chub wraps each text in an object


class _Header(Loose):
    user_name: Lenient[Text] = ""
    character_name: Lenient[Text] = ""
    note: Lenient[Text] = Field("", validation_alias=AliasPath("chat_metadata", "note_prompt"))
    scenario: Lenient[Text] = Field("", validation_alias=AliasPath("chat_metadata", "scenario"))


class _Message(Loose):
    mes: _Take = ""
    name: Lenient[Text] = ""
    is_user: Flag = False
    is_system: Flag = False
    send_date: Any = None
    swipes: Lenient[tuple[_Take, ...]] = ()
    swipe_id: Lenient[int] = -1
    type: Any = Field(None, validation_alias=AliasPath("extra", "type"))


def is_chat(text: str) -> bool:
    if not looks_like_json(text):
        return False
    first = next(json_values(text))
    first = first[0] if isinstance(first, list) else first  # some converters write the lines as one list
    return "mes" in first or (bool(first.keys() & _HEADER_FIELDS) and not first.keys() & {"name", "char_name", "data"})


def read_chat(text: str) -> StoryFile:
    limits.check_count(text.count("\n{"), limits.MAX_MESSAGES, "messages")  # at once, where each has its own line
    header, lines = _Header(), list[Line]()
    rows = chain.from_iterable(value if isinstance(value, list) else [value] for value in json_values(text))
    for row in rows:
        limits.check_count(len(lines) + 1, limits.MAX_MESSAGES, "messages")
        if isinstance(row, dict) and "mes" not in row and row.keys() & _HEADER_FIELDS:
            header = validated(_Header, row, "this chat's header")
        elif isinstance(row, dict) and "mes" in row:
            lines.append(_line(validated(_Message, row, f"message {len(lines) + 1}"), header))
        else:
            raise BadFileError(f"Message {len(lines) + 1} of this chat has no `mes` field. Mend or remove that line.")
    if not lines:
        raise BadFileError("This chat has no messages. Export one that has been played.")
    player = _most_frequent_speaker(lines, Role.PLAYER) or clean_name(header.user_name)
    speakers = (line.speaker for line in lines if line.role is Role.CHARACTER)
    character = _real_name(header.character_name) or next(speakers, "")
    lines[0] = _as_it_was_shown(lines[0], player or "You")
    return StoryFile(
        character_name=character,
        note=header.note,
        personas=(Persona(player),) if _real_name(player) else (),
        lines=tuple(lines),
        notice="This chat has a scenario of its own, which Threadbard does not use." if header.scenario else "",
    )


def _line(message: _Message, header: _Header) -> Line:
    if message.type == "narrator":
        role, usual_name = Role.EVENT, ""
    elif message.is_user:
        role, usual_name = Role.PLAYER, _real_name(header.user_name) or "You"
    else:
        role, usual_name = Role.CHARACTER, _real_name(header.character_name) or "Narrator"
    swipes, take = message.swipes, message.swipe_id
    if not 0 <= take < len(swipes):
        take = swipes.index(message.mes) if message.mes in swipes else len(swipes)
    # `mes` stands in for the chosen swipe, because an edit may have reached only `mes`.
    before, after = ([text for text in side if text.strip()] for side in (swipes[:take], swipes[take + 1 :]))
    return Line(
        role=role,
        speaker=clean_name(message.name) or usual_name,
        text=message.mes,
        take=len(before),
        other_takes=(*before, *after),
        hidden=message.is_system or not message.mes.strip(),
        at=_date(message.send_date),
    )


def _as_it_was_shown(first: Line, player: str) -> Line:
    """SillyTavern can store a greeting with its macros still in it."""
    if first.role is not Role.CHARACTER:
        return first
    text, *others = (
        expand(take, char=first.speaker, user=player, seed="") for take in (first.text, *first.other_takes)
    )
    return first.model_copy(update={"text": text, "other_takes": tuple(others), "hidden": first.hidden or not text})


def _real_name(name: str) -> str:
    return "" if name in _PLACEHOLDER_NAMES else clean_name(name)


def _most_frequent_speaker(lines: Iterable[Line], role: Role) -> str:
    counts = Counter(line.speaker for line in lines if line.role is role)
    return max(counts, key=counts.__getitem__, default="")


def is_plausible(moment: datetime) -> bool:
    return moment.year in _YEARS


def _date(value: Any) -> datetime | None:
    """A date without a zone counts as UTC. An unreadable one costs nothing, since lines give the order."""
    moment = _parse_date(str(value).strip())
    if moment is None or not is_plausible(moment):
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parse_date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    for spelling in _DATE_SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime("".join(text.split()), spelling).replace(tzinfo=UTC)
    return None


def write_chat(story_file: StoryFile, stretch: range) -> bytes:
    lines = story_file.lines[stretch.start : stretch.stop]
    header = {
        "user_name": story_file.personas[0].name if story_file.personas else _most_frequent_speaker(lines, Role.PLAYER),
        "character_name": story_file.character.name if story_file.character else story_file.character_name,
        "chat_metadata": {"note_prompt": story_file.note},
    }
    if lines and lines[0].at:
        header["create_date"] = lines[0].at.strftime("%Y-%m-%d@%Hh%Mm%Ss")
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in (header, *map(_row, lines))).encode()


def _row(line: Line) -> Document:
    row: Document = {
        "name": line.speaker or "System",
        "is_user": line.role is Role.PLAYER,
        "is_system": line.hidden,
        "mes": line.text,
        "extra": {"type": "narrator"} if line.role is Role.EVENT else {},
    }
    if line.at:
        row["send_date"] = round(line.at.timestamp() * 1000)
    if line.other_takes:
        row["swipes"] = [*line.other_takes[: line.take], line.text, *line.other_takes[line.take :]]
        row["swipe_id"] = line.take
    return row
