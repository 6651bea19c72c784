"""Tells which app wrote a chat, and has its reader read it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from bot.library.formats import limits
from bot.library.formats.chats import agnai, character_ai, discord_exporter, risu, sillytavern, webui
from bot.library.formats.chats.chat import Chat, story_from
from bot.library.formats.json_yaml import Document, JsonLines, looks_like_json, parse_json
from bot.library.formats.story_file import StoryFile
from bot.library.formats.text import decode

_START_BYTES = 4096


@dataclass(frozen=True, slots=True)
class ChatFormat:
    """One app's chats."""

    name: str  # for people, as in "This file is …"
    is_chat: Callable[[Document], bool]  # given the file's first JSON object
    read: Callable[[IO[bytes]], Chat]


def _whole(read: Callable[[Document], Chat]) -> Callable[[IO[bytes]], Chat]:
    """A reader of files, for an app that saves a chat as one JSON document."""

    def read_file(file: IO[bytes]) -> Chat:
        data = file.read(limits.MAX_DOCUMENT_BYTES + 1)
        limits.check_size(len(data), limits.MAX_DOCUMENT_BYTES, "This chat")
        return read(parse_json(decode(data)))

    return read_file


_FORMATS = (
    ChatFormat("a SillyTavern chat", sillytavern.is_first_row, sillytavern.read),
    ChatFormat("an Agnai chat", agnai.is_chat, _whole(agnai.read)),
    ChatFormat("a Character.AI chat", character_ai.is_chat, _whole(character_ai.read)),
    ChatFormat("a DiscordChatExporter log", discord_exporter.is_chat, _whole(discord_exporter.read)),
    ChatFormat("a RisuAI chat", risu.is_chat, _whole(risu.read)),
    ChatFormat("a text-generation-webui chat", webui.is_chat, _whole(webui.read)),
)


def chat_format(file: IO[bytes]) -> ChatFormat | None:
    """None if the file is no chat."""
    file.seek(0)
    if not looks_like_json(file.read(_START_BYTES).decode(errors="replace")):
        return None
    file.seek(0)
    first = next(JsonLines().rows(file))
    if isinstance(first, list):  # only SillyTavern's rows come as a list
        return _FORMATS[0] if sillytavern.is_first_row(first[0]) else None
    return next((format for format in _FORMATS if format.is_chat(first)), None)


def read_chat(file: IO[bytes], format: ChatFormat) -> StoryFile:
    file.seek(0)
    return story_from(format.read(file))
