"""Backyard AI's archives (`.byaf`): a zip of one character and its scenarios, which becomes a card."""

import posixpath
import re
from dataclasses import replace
from typing import Any

from pydantic import AliasPath, Field

from bot.library.formats import limits
from bot.library.formats.cards import read_card, zipped_portrait
from bot.library.formats.fields import Lenient, Loose, Model, Text, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import parse_json
from bot.library.formats.text import decode
from bot.library.formats.zips import Zip

_MOST_SCENARIOS = 100
_NAME_MACRO = re.compile(r"#?(?<!\{)\{(character|user)\}(?!\})", re.IGNORECASE)  # `#` opens a sample line


class _Manifest(Loose):
    """`manifest.json`, which gives the paths of the other files."""

    character: str = Field(validation_alias=AliasPath("characters", 0))
    scenarios: tuple[str, ...] = Field((), max_length=_MOST_SCENARIOS)
    author: Lenient[Text] = Field("", validation_alias=AliasPath("author", "name"))


class _LoreItem(Loose):
    """`key` may hold several keys, with commas between them."""

    key: Text = ""
    value: Text = ""


class _Character(Loose):
    """`name` is what the story calls them, and `displayName` their full name."""

    name: Text = ""
    full_name: Text = Field("", alias="displayName")
    persona: Text = ""
    lore: tuple[_LoreItem, ...] = Field((), alias="loreItems", max_length=limits.MAX_LORE_ENTRIES)
    image: Lenient[str] = Field("", validation_alias=AliasPath("images", 0, "path"))


class _Example(Loose):
    """A sample of the character's talk."""

    text: Text = ""


class _Scenario(Loose):
    """One opening, and the chat that was played from it."""

    narrative: Text = ""
    instructions: Text = Field("", alias="formattingInstructions")
    greeting: Text = Field("", validation_alias=AliasPath("firstMessages", 0, "text"))
    examples: tuple[_Example, ...] = Field((), alias="exampleMessages", max_length=limits.MAX_LIST_ITEMS)
    messages: Any = None


def is_backyard(folder: Zip) -> bool:
    return "manifest.json" in folder.files and any(name.startswith("characters/") for name in folder.files)


def read_backyard(folder: Zip) -> Imported:
    """The first scenario gives the setting, and each scenario a greeting."""
    reader = _Reader(folder)
    manifest = reader.read(_Manifest, "manifest.json")
    character = reader.read(_Character, manifest.character)
    scenarios = [reader.read(_Scenario, path) for path in manifest.scenarios] or [_Scenario()]
    first = scenarios[0]
    card = {
        "name": character.name or character.full_name,
        "description": _with_card_macros(character.persona),
        "scenario": _with_card_macros(first.narrative),
        "system_prompt": _with_card_macros(first.instructions),
        "alternate_greetings": list(dict.fromkeys(_with_card_macros(scenario.greeting) for scenario in scenarios)),
        "mes_example": "\n".join(f"<START>\n{_with_card_macros(example.text)}" for example in first.examples),
        "character_book": [
            {"keys": _with_card_macros(item.key), "content": _with_card_macros(item.value)} for item in character.lore
        ],
        "creator": manifest.author,
    }
    found = read_card(card, "Backyard AI archive")
    ignored = list(found.ignored)
    if any(scenario.narrative != first.narrative for scenario in scenarios):
        ignored.append("the settings of scenarios after the first")
    if any(scenario.messages for scenario in scenarios):
        ignored.append("saved chats")
    image = posixpath.join(posixpath.dirname(manifest.character), character.image)
    return replace(found, portrait=zipped_portrait(folder, image), ignored=tuple(ignored))


class _Reader:
    """Reads an archive's JSON files, which together may hold as much as one document."""

    def __init__(self, folder: Zip) -> None:
        self._folder = folder
        self._size = 0
        self._commas = 0

    def read(self, model: type[Model], name: str) -> Model:
        data = self._folder.read(name, limits.MAX_DOCUMENT_BYTES)
        self._size += len(data)
        self._commas += data.count(b",")
        limits.check_size(self._size, limits.MAX_DOCUMENT_BYTES, "The text in this archive")
        limits.check_count(self._commas, limits.MAX_JSON_VALUES, "values in this archive")
        return validated(model, parse_json(decode(data)), f"`{name[-80:]}`")


def _with_card_macros(text: str) -> str:
    return _NAME_MACRO.sub(lambda macro: "{{user}}" if macro[1].lower() == "user" else "{{char}}", text)
