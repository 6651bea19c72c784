"""Tells by its fields which tool wrote a document."""

from typing import Any

from bot.errors import BadFileError
from bot.library.entries import Character, Rule
from bot.library.formats import other_apps
from bot.library.formats.cards import read_agnai, read_card, read_older_card
from bot.library.formats.fields import Flag, Loose, Text, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import Document
from bot.library.formats.lorebooks import read_world
from bot.library.formats.text import clean_name
from bot.library.formats.zips import Zip
from bot.records import Persona

_CARD_FIELDS = {"first_mes", "mes_example", "alternate_greetings", "character_book"}
_WORLD_FIELDS = {"lore", "start_message", "scene"}
_LORE_TEXT_FIELDS = {"content", "entry", "text"}


class _Flower(Loose):
    """A Flower Engine character or rule."""

    name: Text = ""
    persona: Text = ""
    prompt: Text = ""
    mature: Flag = False


def read_document(document: Any, charx: Zip | None = None) -> Imported | None:
    """The character, world or rule in parsed JSON or YAML. None where it is in no known format."""
    if isinstance(document, list) and document and all(isinstance(item, dict) for item in document):
        return _read_list(document)
    if not isinstance(document, dict):
        return None
    spec, body = str(document.get("spec", "")), document.get("data")
    if not spec:
        other_apps.refuse_unusable(document)
    if document.get("type") == "marinara_character":
        return other_apps.read_marinara(document)
    if isinstance(body, dict):  # it wins over the copies at the top
        document = document | {key: value for key, value in body.items() if value is not None}
    if spec.startswith("chara_card") and document.keys() & {"name", "description", *_CARD_FIELDS}:
        return read_card(document, "Character Card V3" if spec.endswith("3") else "Character Card V2", charx)
    if document.get("type") == "risu" and isinstance(body, list):
        return _read_book({"entries": body}, "RisuAI lorebook")
    return _read_flat(document, charx)


def _read_list(items: list[Document]) -> Imported | None:
    if {"keys", "value"} <= items[0].keys():
        return other_apps.read_story_cards(items)
    if items[0].keys() & {"key", "keys"}:
        return _read_book({"entries": items}, "lorebook")
    return None


def _read_book(document: Document, format: str, alias: str = "") -> Imported:
    """A book whose entries keep their text under a name that we do not know is refused, not read as empty."""
    found = read_world(document, format, alias)
    entries = document["entries"] or []
    entries = [entry for entry in (entries.values() if isinstance(entries, dict) else entries) if entry]
    if entries and not any(entry.keys() & _LORE_TEXT_FIELDS for entry in entries):
        raise BadFileError(
            "None of this file's `entries` has its text under `content`, `entry` or `text`. "
            "Export it as SillyTavern World Info, and import that."
        )
    return found


def _read_flat(document: Document, charx: Zip | None) -> Imported | None:
    """A document that does not name its format."""
    fields = document.keys()
    alias = clean_name(document["id"]) if isinstance(document.get("id"), str) else ""
    if "entries" in fields and "first_mes" not in fields:
        return _read_book(document, _book_format(document, alias), alias)
    if "sampleChat" in fields or isinstance(document.get("persona"), dict):
        return read_agnai(document)
    if "first_mes" in fields:
        return read_card(document, "Character Card V1", charx)
    if fields & {"char_name", "char_persona"}:
        return read_older_card(document, "Pygmalion character")
    if len(fields & {"name", "context", "greeting"}) > 1:
        return read_older_card(document, "text-generation-webui character")
    if not fields & {"id", "name"}:
        return None
    if fields & _WORLD_FIELDS:
        return read_world(document, "Flower Engine world", alias)
    if fields & {"persona", "prompt"}:
        return _read_flower(document, alias)
    if {"name", "content"} <= fields and not fields & {"key", "keys"}:
        return other_apps.read_system_prompt(document)
    if fields & {"description", "personality", "scenario", *_CARD_FIELDS} and "name" in fields:
        return read_card(document, "Character Card V1", charx)
    if alias and fields <= {"id", "name", "system_prompt"}:
        return read_world(document, "Flower Engine world", alias)
    return None


def _read_flower(document: Document, alias: str) -> Imported:
    found = validated(_Flower, document, "this file")
    if "persona" not in document:
        rule = Rule(name=found.name, prompt=found.prompt, mature=found.mature)
        return Imported(rule, format="YAML rule", alias=alias)
    character = Character(name=found.name, description=found.persona)
    persona = Persona(found.name, found.persona)
    return Imported(character, format="Flower Engine character", persona=persona, alias=alias)


def _book_format(document: Document, alias: str) -> str:
    if str(document.get("spec")).startswith("lorebook"):
        return "V3 lorebook"
    if "lorebookVersion" in document:
        return "NovelAI lorebook"
    if document.get("kind") == "memory":
        return "Agnai memory book"
    if alias:
        return "Flower Engine world"
    return "SillyTavern World Info" if isinstance(document["entries"], dict) else "lorebook"
