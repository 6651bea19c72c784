"""text-generation-webui's chat history: pairs of a post and its reply, without names."""

from pydantic import AliasChoices, Field

from bot.library.formats.chats.chat import Chat, LoggedMessage, Messages
from bot.library.formats.fields import Loose, Text, validated
from bot.library.formats.json_yaml import Document
from bot.records import Role

_NO_POST = "<|BEGIN-VISIBLE-CHAT|>"  # stands before the greeting


class _WebUiHistory(Loose):
    """The file has each pair twice. Its `visible` copy is escaped for a web page, so it is passed over."""

    pairs: Messages[tuple[Text, Text]] = Field(validation_alias=AliasChoices("internal", "data"))


def is_chat(document: Document) -> bool:
    return {"internal", "visible"} <= document.keys() or {"data", "data_visible"} <= document.keys()


def read(document: Document) -> Chat:
    messages = []
    for post, reply in validated(_WebUiHistory, document, "this text-generation-webui chat").pairs:
        if post and post != _NO_POST:
            messages.append(LoggedMessage(role=Role.PLAYER, text=post))
        if reply:
            messages.append(LoggedMessage(role=Role.CHARACTER, text=reply))
    return Chat(messages=messages)
