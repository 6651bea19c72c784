"""Tells by its fields which tool wrote a document."""

from typing import Any

from bot.library.entries import Character, Rule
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


class _Flower(Loose):
    name: Text = ""
    persona: Text = ""
    prompt: Text = ""
    mature: Flag = False


def read_document(document: Any, charx: Zip | None = None) -> Imported | None:
    """None where it is in no known format."""
    if isinstance(document, list) and document and all(isinstance(item, dict) for item in document):
        return read_world({"entries": document}, "lorebook") if document[0].keys() & {"key", "keys"} else None
    if not isinstance(document, dict):
        return None
    spec, body = str(document.get("spec", "")), document.get("data")
    if isinstance(body, dict):  # it wins over the copies at the top
        document = document | {key: value for key, value in body.items() if value is not None}
    if spec.startswith("chara_card") and document.keys() & {"name", "description", *_CARD_FIELDS}:
        return read_card(document, "Character Card V3" if spec.endswith("3") else "Character Card V2", charx)
    if document.get("type") == "risu" and isinstance(body, list):
        return read_world({"entries": body}, "RisuAI lorebook")
    return _read_flat(document, charx)


def _read_flat(document: Document, charx: Zip | None) -> Imported | None:
    fields = document.keys()
    alias = clean_name(found) if isinstance(found := document.get("id"), str) else ""
    if "entries" in fields and "first_mes" not in fields:
        return read_world(document, _book_format(document, alias), alias)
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
    return Imported(character, None, "Flower Engine character", (), Persona(found.name, found.persona), alias)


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
