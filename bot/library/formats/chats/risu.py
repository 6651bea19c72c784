"""RisuAI's chat export. The file holds neither the character's name nor the greeting."""

from typing import Any

from pydantic import Field

from bot.library.formats.chats.chat import Chat, LoggedMessage, Messages
from bot.library.formats.fields import Flag, Lenient, Loose, Text, validated
from bot.library.formats.json_yaml import Document
from bot.records import Role

_ALL_BEFORE = "allBefore"  # hides a message and every earlier one


class _RisuMessage(Loose):
    """`role` is `user` or `char`."""

    role: str
    data: Text
    name: Lenient[Text] = ""
    time: Any = None
    disabled: Any = False
    is_comment: Flag = Field(False, alias="isComment")


class _Chat(Loose):
    """What the file holds under `data`."""

    message: Messages[_RisuMessage]
    note: Lenient[Text] = ""
    lore: Any = Field(None, alias="localLore")


def is_chat(document: Document) -> bool:
    return document.get("type") == "risuChat"


def read(document: Document) -> Chat:
    chat = validated(_Chat, document.get("data"), "this RisuAI chat")
    cuts = [index for index, message in enumerate(chat.message) if message.disabled == _ALL_BEFORE]
    last_cut = max(cuts, default=0)
    messages = [
        LoggedMessage(
            role=Role.PLAYER if message.role == "user" else Role.CHARACTER,
            speaker=message.name,
            text=message.data,
            hidden=bool(message.disabled) or index < last_cut,
            aside=message.is_comment,
            date=message.time,
        )
        for index, message in enumerate(chat.message)
    ]
    notice = "This chat has lore of its own, which Threadbard does not use."
    return Chat(messages=messages, note=chat.note, notices=(notice,) if chat.lore else ())
