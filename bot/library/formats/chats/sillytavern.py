"""SillyTavern chats: a header, then one message a line."""

import json
from collections.abc import Iterator
from typing import IO, Annotated, Any

from pydantic import AliasPath, BeforeValidator, Field

from bot.errors import BadFileError
from bot.library.formats import limits
from bot.library.formats.chats.chat import UNUSED_SCENARIO, Chat, LoggedMessage, most_frequent_speaker, real_name
from bot.library.formats.fields import Flag, Lenient, Loose, Text, as_text, validated
from bot.library.formats.json_yaml import Document, JsonLines
from bot.library.formats.story_file import Line, StoryFile
from bot.library.formats.validation import check_takes
from bot.records import CastRole, Role

_HEADER_FIELDS = {"user_name", "character_name", "chat_metadata"}
_MOST_HEADERS = 1_000  # people join chats by laying their files end to end
_SCENE_ROLES = (Role.EXIT, Role.ENTRANCE)


def _unwrapped(value: Any) -> Any:
    """Chub wraps each text in an object."""
    return value.get("message", value) if isinstance(value, dict) else value


_Take = Annotated[Text, BeforeValidator(_unwrapped)]


class _Header(Loose):
    """A chat's first line."""

    user_name: Lenient[Text] = ""
    character_name: Lenient[Text] = ""
    note: Lenient[Text] = Field("", validation_alias=AliasPath("chat_metadata", "note_prompt"))
    scenario: Lenient[Text] = Field("", validation_alias=AliasPath("chat_metadata", "scenario"))


class _CastMark(Loose):
    """What an export keeps of who witnessed a message, by name. SillyTavern stores it, and does not act on it."""

    exit: str | None = None
    entrance: str | None = None
    joins_as: CastRole | None = None
    whisper_to: str | None = None


class _SillyTavernMessage(Loose):
    """Any other line. `mes` is the chosen one of the `swipes`."""

    mes: _Take = ""
    name: Lenient[Text] = ""
    is_user: Flag = False
    is_system: Flag = False
    send_date: Any = None
    swipes: Lenient[tuple[_Take, ...]] = ()
    swipe_id: Lenient[int] = -1
    type: Any = Field(None, validation_alias=AliasPath("extra", "type"))
    summary: Lenient[Text] = Field("", validation_alias=AliasPath("extra", "memory"))
    mark: Lenient[_CastMark | None] = Field(None, validation_alias=AliasPath("extra", "threadbard"))


_NO_MARK = _CastMark()


def is_first_row(row: Document) -> bool:
    is_header = bool(row.keys() & _HEADER_FIELDS) and not row.keys() & {"name", "char_name", "data"}
    return is_header or "mes" in row


def read(file: IO[bytes]) -> Chat:
    """The file is read twice, and kept only the second time, so that refusing a large one takes little memory."""
    _check(file)
    header = _Header()
    messages = []
    for row in _rows(file):
        if "mes" in row:
            messages.append(_message(validated(_SillyTavernMessage, row, "a message"), header))
        else:
            header = validated(_Header, row, "this chat's header")
    return Chat(
        messages=messages,
        character_name=header.character_name,
        player_name=real_name(header.user_name),
        note=header.note,
        notices=(UNUSED_SCENARIO,) if header.scenario else (),
    )


def _rows(file: IO[bytes]) -> Iterator[Any]:
    file.seek(0)
    for value in JsonLines().rows(file):
        if isinstance(value, list):  # some converters write the lines as one list
            yield from value
        else:
            yield value


def _check(file: IO[bytes]) -> None:
    """Refuse what cannot be read or is too large. This builds no records, which is what takes the time."""
    messages = headers = 0
    for row in _rows(file):
        if isinstance(row, dict) and "mes" in row:
            messages += 1
            limits.check_count(messages, limits.MAX_MESSAGES - 1, "messages")  # its summary may become one
            _check_message(row, messages)
        elif isinstance(row, dict) and row.keys() & _HEADER_FIELDS:
            headers += 1
            limits.check_count(headers, _MOST_HEADERS, "headers in this chat")
            note = validated(_Header, row, "this chat's header").note
            limits.check_length(len(note), limits.MAX_NOTE_LENGTH, "This chat's author's note")
        else:
            raise BadFileError(f"Message {messages + 1} of this chat has no `mes` field. Mend or remove that line.")


def _check_message(row: Document, number: int) -> None:
    text = _unwrapped(row["mes"])
    if not isinstance(text, str) and not isinstance(text := as_text(text), str):
        raise BadFileError(f"I cannot read `mes` in message {number}, which is no text. Mend that, or export it again.")
    check_takes(number, [text])
    if isinstance(row.get("swipes"), list):
        check_takes(number, [swipe if isinstance(swipe, str) else str(swipe) for swipe in row["swipes"]])


def _message(message: _SillyTavernMessage, header: _Header) -> LoggedMessage:
    mark = message.mark or _NO_MARK
    if mark.exit is not None:
        role, usual_name = Role.EXIT, ""
    elif mark.entrance is not None:
        role, usual_name = Role.ENTRANCE, ""
    elif message.type == "narrator":
        role, usual_name = Role.EVENT, ""
    elif message.is_user:
        role, usual_name = Role.PLAYER, real_name(header.user_name)
    else:
        role, usual_name = Role.CHARACTER, real_name(header.character_name)
    swipes, chosen = message.swipes, message.swipe_id
    if not 0 <= chosen < len(swipes):
        chosen = swipes.index(message.mes) if message.mes in swipes else len(swipes)
    return LoggedMessage(
        role=role,
        speaker="" if role in _SCENE_ROLES else message.name.strip() or usual_name,
        text=message.mes,  # and not the chosen swipe, which an edit may have missed
        earlier_takes=swipes[:chosen],
        later_takes=swipes[chosen + 1 :],
        hidden=message.is_system,
        aside=message.is_system and bool(message.type) and message.type != "narrator",
        date=message.send_date,
        summary=message.summary,
        about=mark.exit or mark.entrance or "",
        joins_as=mark.joins_as if role is Role.ENTRANCE else None,
        whisper_to=mark.whisper_to,
    )


def write_chat(story_file: StoryFile, stretch: range) -> bytes:
    """The lines in `stretch`, with their takes, who witnessed them, and the author's note."""
    lines = story_file.lines[stretch.start : stretch.stop]
    header = {
        "user_name": story_file.personas[0].name if story_file.personas else most_frequent_speaker(lines, Role.PLAYER),
        "character_name": story_file.character.name if story_file.character else story_file.character_name,
        "chat_metadata": {"note_prompt": story_file.note},
    }
    if lines and lines[0].at:
        header["create_date"] = lines[0].at.strftime("%Y-%m-%d@%Hh%Mm%Ss")
    rows = map(_row, lines, _marks(story_file, stretch))
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in (header, *rows)).encode()


def _marks(story_file: StoryFile, stretch: range) -> Iterator[Document]:
    """The fields of a `_CastMark` for each line. One who has left the cast has no name."""
    names = story_file.cast_names
    joins = {saved.joined: saved.role for saved in story_file.cast}
    for index in stretch:
        line = story_file.lines[index]
        mark: Document = {}
        if line.role in _SCENE_ROLES:
            mark[line.role] = names.get(line.about or 0, "")
        if line.role is Role.ENTRANCE and index in joins:
            mark["joins_as"] = joins[index]
        if line.whisper_to is not None and len(names) > 1:
            mark["whisper_to"] = names.get(line.whisper_to, "")
        yield mark


def _row(line: Line, mark: Document) -> Document:
    row: Document = {
        "name": line.speaker or "System",
        "is_user": line.role in (Role.PLAYER, Role.FIGURE),
        "is_system": line.hidden,
        "mes": line.text,
        "extra": {} if line.role.is_spoken else {"type": "narrator"},
    }
    if mark:
        row["extra"]["threadbard"] = mark
    if line.at:
        row["send_date"] = round(line.at.timestamp() * 1000)
    if line.other_takes:
        row["swipes"] = [*line.other_takes[: line.take], line.text, *line.other_takes[line.take :]]
        row["swipe_id"] = line.take
    return row
