"""A chat as its app kept it, and the story that it becomes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, FailFast

from bot.errors import BadFileError
from bot.library.formats import limits
from bot.library.formats.chats.dates import read_date
from bot.library.formats.story_file import Line, SavedCastMember, Span, StoryFile
from bot.library.formats.text import clean_name
from bot.library.formats.validation import check_takes
from bot.library.macros import expand
from bot.llm.reasoning import strip_reasoning
from bot.records import FIRST_CAST_MEMBER, NO_CHARACTER, CastRole, Persona, Role
from bot.text import counted

UNUSED_SCENARIO = "This chat has a scenario of its own, which Threadbard does not use."

_PLACEHOLDER_NAMES = {"", "unused", "You", "User"}
_SHORTEST_HIDDEN_PAST = 10  # messages; a few hidden ones were more likely hidden to be forgotten
_MOST_NAMED = 50  # characters of a group chat that are looked for in the library

T = TypeVar("T")


def _counted(value: Any) -> Any:
    if isinstance(value, list):
        limits.check_count(len(value), limits.MAX_DOCUMENT_MESSAGES, "messages for a chat of this kind")
    return value


# The messages of a chat that is one JSON document. They are counted before they are read.
Messages = Annotated[tuple[T, ...], FailFast(), BeforeValidator(_counted)]


@dataclass(frozen=True, slots=True)
class LoggedMessage:
    """One message. Where the app names no speaker, the session's character or the importer stands in."""

    role: Role
    text: str
    speaker: str = ""
    earlier_takes: tuple[str, ...] = ()
    later_takes: tuple[str, ...] = ()
    hidden: bool = False  # the app kept it from its model
    aside: bool = False  # never part of the story: a comment, table talk or the app's own notice
    date: Any = None
    summary: str = ""  # the app's own, of the story up to here
    about: str = ""  # the character whose exit or entrance it tells
    joins_as: CastRole | None = None  # if that entrance is their first
    whisper_to: str | None = None  # the one character who hears it


@dataclass(frozen=True, slots=True)
class Chat:
    """What a reader found in a file."""

    messages: Sequence[LoggedMessage]
    character_name: str = ""  # by default, the first character who speaks
    player_name: str = ""  # for when no message names the player
    shared: bool = False  # several people played, and the importer may be none of them
    note: str = ""
    notices: tuple[str, ...] = ()  # for whoever imports it


def story_from(chat: Chat) -> StoryFile:
    """Raises BadFileError if the chat is empty or beyond a limit."""
    _check(chat)
    messages = list(chat.messages)
    notices = list(chat.notices)

    past = _hidden_past(messages)
    messages[:past] = [replace(message, hidden=False) for message in messages[:past]]
    if past:
        notices.append(f"The first {past:,} messages were hidden. They stay out of the prompt, but are remembered.")
    if _insert_summary(messages, past):
        notices.append("The chat's own summary stands in the story, where it was written.")

    cast = _cast(messages, real_name(chat.character_name))
    ids = {saved.name: saved.id for saved in cast}
    lines = [_line(message, ids) for message in messages]
    player = most_frequent_speaker(lines, Role.PLAYER) or clean_name(chat.player_name)
    lines[0] = _as_it_was_shown(lines[0], player or "You")
    hidden = sum(line.hidden for line in lines)
    if hidden:
        notices.append(f"Hidden from the model: {hidden:,} of {counted(len(lines), 'message')}.")

    speakers = (line.speaker for line in lines if line.role is Role.CHARACTER and line.speaker)
    return StoryFile(
        character_name=real_name(chat.character_name) or next(speakers, ""),
        cast=cast,
        note=chat.note,
        personas=(Persona(player),) if real_name(player) and not chat.shared else (),
        chapters=(Span(first=0, last=past - 1),) if past else (),
        lines=tuple(lines),
        notice=" ".join(notices),
    )


def real_name(name: str) -> str:
    """Empty for a name that an app writes when it knows none."""
    return "" if name in _PLACEHOLDER_NAMES else clean_name(name)


def most_frequent_speaker(messages: Iterable[Line | LoggedMessage], role: Role) -> str:
    counts = Counter(message.speaker for message in messages if message.role is role)
    return max(counts, key=counts.__getitem__, default="")


def _check(chat: Chat) -> None:
    if not chat.messages:
        raise BadFileError("This chat has no messages. Export one that has been played.")
    limits.check_length(len(chat.note), limits.MAX_NOTE_LENGTH, "This chat's author's note")
    for number, message in enumerate(chat.messages, 1):
        check_takes(number, (*message.earlier_takes, message.text, *message.later_takes))


def _hidden_past(messages: Sequence[LoggedMessage]) -> int:
    """How many messages at the start were hidden only to save room. The greeting may have been left in sight."""
    in_sight = (index for index, message in enumerate(messages) if index and not (message.hidden or message.aside))
    end = next(in_sight, 0)
    hidden = sum(message.hidden and not message.aside for message in messages[:end])
    return end if hidden >= _SHORTEST_HIDDEN_PAST else 0


def _insert_summary(messages: list[LoggedMessage], earliest: int) -> bool:
    """Put the app's latest summary among the messages, so that a fork from before it does not know it."""
    indexes = [index for index, message in enumerate(messages) if message.summary.strip()]
    if not indexes:
        return False
    summary = messages[indexes[-1]].summary.strip()[: limits.MAX_NOTE_LENGTH]
    index = min(max(indexes[-1] + 1, earliest), len(messages) - 1)  # the last message stays the last
    messages.insert(index, LoggedMessage(role=Role.EVENT, text=f"The story so far: {summary}"))
    return True


def _cast(messages: Sequence[LoggedMessage], leading: str) -> tuple[SavedCastMember, ...]:
    """A group chat's characters: the `leading` one, and then the most talkative. A chat with one has no cast."""
    spoken = (one.speaker for one in messages if one.role is Role.CHARACTER and not (one.aside or one.hidden))
    marked = {name: None for message in messages for name in (message.about, message.whisper_to) if name}
    counts = Counter(spoken) + Counter(list(marked))
    names = list(dict.fromkeys(filter(None, (clean_name(name) for name, _ in counts.most_common(_MOST_NAMED)))))
    if len(names) < 2 and not marked:
        return ()
    names.sort(key=lambda name: name != leading)
    joins = {
        clean_name(message.about): {"role": message.joins_as, "joined": index}
        for index, message in enumerate(messages)
        if message.joins_as
    }
    # None has the id of a lone character, who stands in if the library has none of them.
    cast = [SavedCastMember(id=id, name=name) for id, name in enumerate(names, FIRST_CAST_MEMBER + 1)]
    return tuple(saved.model_copy(update=joins.get(saved.name)) for saved in cast)


def _line(message: LoggedMessage, cast_ids: Mapping[str, int]) -> Line:
    def cast_id(name: str) -> int:
        return cast_ids.get(clean_name(name), NO_CHARACTER)

    def told(text: str) -> str:
        """Without a model's reasoning, and otherwise exactly as it was."""
        if message.role is not Role.CHARACTER:
            return text
        stripped = strip_reasoning(text)
        return text if stripped == text.strip() else stripped

    text = told(message.text)
    earlier = [take for take in map(told, message.earlier_takes) if take.strip()]
    later = [take for take in map(told, message.later_takes) if take.strip()]
    return Line(
        role=message.role,
        speaker=clean_name(message.speaker),
        text=text,
        take=len(earlier),
        other_takes=(*earlier, *later),
        hidden=message.hidden or message.aside or not text.strip(),
        about=cast_id(message.about) if message.role in (Role.EXIT, Role.ENTRANCE) else None,
        whisper_to=None if message.whisper_to is None else cast_id(message.whisper_to),
        at=read_date(message.date),
    )


def _as_it_was_shown(first: Line, player: str) -> Line:
    """An app can store a greeting with its macros still in it."""
    if first.role is not Role.CHARACTER:
        return first
    character = first.speaker or "Narrator"
    takes = [expand(take, char=character, user=player, seed="") for take in (first.text, *first.other_takes)]
    check_takes(1, takes)
    text, *others = takes
    return first.model_copy(update={"text": text, "other_takes": tuple(others), "hidden": first.hidden or not text})
