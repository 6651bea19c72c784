"""A Discord channel, as DiscordChatExporter saves it in JSON."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from bot.library.formats.chats.chat import Chat, LoggedMessage, Messages, most_frequent_speaker
from bot.library.formats.fields import Flag, Lenient, Loose, Text, validated
from bot.library.formats.json_yaml import Document
from bot.records import Role
from bot.table_talk import TABLE_TALK_OPENERS

# The rest are Discord's own notices. The exporter has no names for the answers to commands.
_WRITTEN_TYPES = ("Default", "Reply", "20", "23")
_NAME = AliasChoices(AliasPath("author", "nickname"), AliasPath("author", "name"))


class _DiscordMessage(Loose):
    """A webhook's message counts as a bot's."""

    content: Text
    type: Lenient[Text] = "Default"
    timestamp: Any = None
    name: Lenient[Text] = Field("", validation_alias=_NAME)
    is_bot: Flag = Field(False, validation_alias=AliasPath("author", "isBot"))
    embedded_text: Lenient[Text] = Field("", validation_alias=AliasPath("embeds", 0, "description"))


class _DiscordExport(Loose):
    """The messages are oldest first."""

    messages: Messages[_DiscordMessage]


def is_chat(document: Document) -> bool:
    return {"guild", "channel", "messages"} <= document.keys()


def read(document: Document) -> Chat:
    messages = list(map(_message, validated(_DiscordExport, document, "this Discord log").messages))
    return Chat(
        messages=messages,
        character_name=most_frequent_speaker(messages, Role.CHARACTER),
        shared=True,
        notices=("What bots and webhooks wrote, proxied posts included, counts as replies.",),
    )


def _message(message: _DiscordMessage) -> LoggedMessage:
    text = message.content
    if message.is_bot and not text:
        text = message.embedded_text
    return LoggedMessage(
        role=Role.CHARACTER if message.is_bot else Role.PLAYER,
        speaker=message.name,
        text=text,
        aside=message.type not in _WRITTEN_TYPES or text.lstrip().casefold().startswith(TABLE_TALK_OPENERS),
        date=message.timestamp,
    )
