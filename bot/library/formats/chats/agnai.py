"""Agnai's chat export."""

from typing import Any

from pydantic import AliasChoices, Field

from bot.library.formats.chats.chat import UNUSED_SCENARIO, Chat, LoggedMessage, Messages, real_name
from bot.library.formats.fields import Flag, Lenient, Loose, Text, validated
from bot.library.formats.json_yaml import Document
from bot.records import Role


class _AgnaiMessage(Loose):
    """A player's message has a user id, also when they speak as a character."""

    msg: Text
    name: Lenient[Text] = Field("", validation_alias=AliasChoices("handle", "name"))
    user_id: Any = Field(None, alias="userId")
    created_at: Any = Field(None, alias="createdAt")
    ooc: Flag = False


class _AgnaiExport(Loose):
    """The greeting is among the messages too."""

    messages: Messages[_AgnaiMessage]
    scenario: Lenient[Text] = ""


def is_chat(document: Document) -> bool:
    return {"messages", "sampleChat"} <= document.keys() and "persona" not in document


def read(document: Document) -> Chat:
    export = validated(_AgnaiExport, document, "this Agnai chat")
    messages = [
        LoggedMessage(
            role=Role.PLAYER if message.user_id else Role.CHARACTER,
            speaker=real_name(message.name),
            text=message.msg,
            aside=message.ooc,
            date=message.created_at,
        )
        for message in export.messages
    ]
    return Chat(messages=messages, notices=(UNUSED_SCENARIO,) if export.scenario else ())
