"""Character.AI's chats, as the CAI Tools browser extension saves them."""

from typing import Any

from pydantic import AliasPath, Field

from bot.library.formats.chats.chat import Chat, LoggedMessage, Messages
from bot.library.formats.fields import Flag, Lenient, Loose, Text, validated
from bot.library.formats.json_yaml import Document
from bot.records import Role


class _CharacterAiMessage(Loose):
    """`src` is who wrote it."""

    text: Text = ""
    is_human: Flag = Field(False, validation_alias=AliasPath("src", "is_human"))
    name: Lenient[Text] = Field("", validation_alias=AliasPath("src", "name"))


class _CharacterAiHistory(Loose):
    """One chat."""

    msgs: Messages[_CharacterAiMessage]


class _CharacterAiExport(Loose):
    """All of a player's chats with one character."""

    histories: list[Any] = Field(validation_alias=AliasPath("histories", "histories"))


def is_chat(document: Document) -> bool:
    return isinstance(document.get("histories"), dict)


def read(document: Document) -> Chat:
    """The longest of the file's chats."""
    histories = validated(_CharacterAiExport, document, "this Character.AI file").histories
    longest = validated(
        _CharacterAiHistory, max(histories, key=_length, default={"msgs": []}), "this Character.AI chat"
    )
    messages = [
        LoggedMessage(role=Role.PLAYER if message.is_human else Role.CHARACTER, speaker=message.name, text=message.text)
        for message in longest.msgs
    ]
    notice = f"The file holds {len(histories):,} chats, and this is the longest."
    return Chat(messages=messages, notices=(notice,) if len(histories) > 1 else ())


def _length(history: Any) -> int:
    if isinstance(history, dict) and isinstance(history.get("msgs"), list):
        return len(history["msgs"])
    return 0
