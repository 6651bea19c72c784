"""Character cards: V1 to V3, and the older dialects that hold the same things under other names."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from bot.errors import BadFileError
from bot.library.entries import Character
from bot.library.formats import limits
from bot.library.formats.fields import Flag, Lenient, Loose, Prose, Text, Texts, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import Document
from bot.library.formats.lore_entries import split_keys, without_bulk
from bot.library.formats.lorebooks import Book, character_book
from bot.library.formats.pictures import portrait_from, portrait_from_uri
from bot.library.formats.text import clean_name
from bot.library.formats.validation import check_entry
from bot.library.formats.zips import Zip

REMOTE_PORTRAIT = "a portrait kept at a web address"

_NARRATOR_EXTENSION = "threadbard/narrator"  # other apps keep extensions, but drop fields that they do not know
_V1_FIELDS = ("name", "description", "personality", "scenario", "first_mes", "mes_example")
_OLDER_NAMES = {
    "char_name": "name",
    "char_persona": "description",
    "context": "description",
    "world_scenario": "scenario",
    "char_greeting": "first_mes",
    "greeting": "first_mes",
    "example_dialogue": "mes_example",
    "sampleChat": "mes_example",
    "alternateGreetings": "alternate_greetings",
    "systemPrompt": "system_prompt",
    "postHistoryInstructions": "post_history_instructions",
    "characterBook": "character_book",
    "characterVersion": "character_version",
}
_IGNORED_EXTENSIONS = {
    "regex scripts": ("regex_scripts", "customScripts"),
    "scripts and triggers": ("triggerscript", "TavernHelper_scripts", "tavern_helper", "virtualscript"),
    "extra pictures and sounds": ("additionalAssets", "emotions", "expressions"),
    "custom HTML": ("backgroundHTML",),
}


class _Asset(Loose):
    """A picture or sound of a V3 card."""

    type: Lenient[str] = ""
    name: Lenient[str] = ""
    uri: Lenient[str] = ""


class _DepthPrompt(Loose):
    """SillyTavern's note that stands `depth` messages from the end of the chat."""

    prompt: Text = ""
    depth: Lenient[int] = 4
    role: Lenient[str] = "system"


def _as_book(value: Any) -> Any:
    return {"entries": value} if isinstance(value, list) else value or {}


class _Card(Loose):
    """The fields of a card that we read."""

    name: Text = ""
    nickname: Lenient[Text] = ""
    narrator: Flag = False
    description: Prose = ""
    personality: Prose = ""
    scenario: Prose = ""
    first_mes: Text = ""
    alternate_greetings: Texts = ()
    group_only_greetings: Lenient[Texts] = ()
    mes_example: Prose = ""
    system_prompt: Text = ""
    post_history_instructions: Text = ""
    character_book: Annotated[Book, BeforeValidator(_as_book)] = Book()
    creator_notes: Lenient[Text] = ""
    creatorcomment: Lenient[Text] = ""
    creator_notes_multilingual: Lenient[dict[str, Text]] = Field(default_factory=dict)
    creator: Lenient[Text] = ""
    tags: Lenient[Annotated[Texts, BeforeValidator(split_keys)]] = ()
    extensions: Lenient[Document] = Field(default_factory=dict)
    assets: Lenient[tuple[_Asset, ...]] = ()
    avatar: Lenient[str] = ""


# Any other field of a card is kept as it is. These two are read in part, and kept too.
_READ_FIELDS = {*_Card.model_fields, *_OLDER_NAMES, "spec", "spec_version", "data"} - {
    "creator_notes_multilingual",
    "group_only_greetings",
}
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def read_card(document: Document, format: str, charx: Zip | None = None) -> Imported:
    """A V1, V2 or V3 card, whose `data` has been lifted to the top. `charx` is the zip that it came in."""
    for field in ("alternate_greetings", "group_only_greetings", "tags", "extensions"):
        if isinstance(items := document.get(field), (list, dict)):
            limits.check_count(len(items), limits.MAX_LIST_ITEMS, f"items in this card's `{field}`")
    card = validated(_Card, document, "this card")
    entries, ignored = card.character_book.read()
    unused = {field: value for field, value in document.items() if field not in _READ_FIELDS and value not in _EMPTY}
    limits.check_count(len(unused), limits.MAX_LIST_ITEMS, "fields in this card")
    extensions, unused_fields = without_bulk(card.extensions), without_bulk(unused)
    if len(extensions) + len(unused_fields) < len(card.extensions) + len(unused):
        ignored.append("bulky data for other apps, which an export will not include")
    depth = _depth_prompt(extensions.pop("depth_prompt", None))
    if depth.prompt and depth != _DepthPrompt(prompt=depth.prompt):
        extensions["depth_prompt"] = depth.model_dump(exclude={"prompt"})  # so that an export gives it back
    marked_narrator = extensions.pop(_NARRATOR_EXTENSION, None) is True
    character = Character(
        name=card.name,
        nickname=clean_name(card.nickname),
        narrator=card.narrator or marked_narrator,
        description=card.description,
        personality=card.personality,
        scenario=card.scenario,
        greetings=tuple(text for text in (card.first_mes, *card.alternate_greetings) if text.strip()),
        examples=card.mes_example,
        system_prompt=card.system_prompt,
        post_history=card.post_history_instructions,
        depth_prompt=depth.prompt,
        entries=entries,
        creator_notes=card.creator_notes or card.creatorcomment or card.creator_notes_multilingual.get("en", ""),
        creator=clean_name(card.creator),
        tags=tuple(map(clean_name, card.tags[: limits.MAX_LIST_ITEMS])),
        extensions=extensions,
        unused_fields=unused_fields,
        unused_book_fields=_book_fields(card),
    )
    check_entry(character)  # before the portrait, which is costly to read
    icons = sorted((asset for asset in card.assets if asset.type == "icon"), key=lambda asset: asset.name != "main")
    uri = icons[0].uri if icons else card.avatar
    if uri.startswith(("http:", "https:")):
        ignored.append(REMOTE_PORTRAIT)
    if charx and "module.risum" in charx.files:
        ignored.append("a RisuAI module")
    return Imported(character, _portrait(uri, charx), format, (*ignored, *_ignored_features(card)))


def _book_fields(card: _Card) -> Document:
    """What a card's lorebook says of itself, where an export would not say the same anyway."""
    if not card.character_book.entries:
        return {}
    usual = character_book(Character(name=card.name))
    fields = card.character_book.unused_fields()
    return {name: value for name, value in fields.items() if (name, value) not in usual.items()}


def _depth_prompt(value: Any) -> _DepthPrompt:
    return validated(_DepthPrompt, value if isinstance(value, dict) else {"prompt": value}, "this card's depth prompt")


def read_older_card(document: Document, format: str) -> Imported:
    """A card that has the same fields under other names. What is particular to its app is left out."""
    known = {field: value for field, value in document.items() if field in (*_Card.model_fields, "character_version")}
    renamed = {new: document[old] for old, new in _OLDER_NAMES.items() if document.get(old)}
    return read_card(known | renamed, format)


class _AgnaiPersona(Loose):
    """Lists of traits, by label."""

    attributes: dict[str, Texts] = Field(default_factory=dict)


def read_agnai(document: Document) -> Imported:
    """Agnai describes a character by labelled lists; its `description` is a note for people."""
    persona = document.get("persona")
    if isinstance(persona, dict):
        attributes = validated(_AgnaiPersona, persona, "this card's persona").attributes
        persona = "\n".join(
            "\n".join(values) if label == "text" else f"{label}: {', '.join(values)}"
            for label, values in attributes.items()
            if values
        )
    moved = {"description": persona, "creator_notes": document.get("description")}
    if document.get("insert"):
        moved["extensions"] = {"depth_prompt": document["insert"]}
    return read_older_card(document | moved, "Agnai character")


def _portrait(uri: str, charx: Zip | None) -> bytes | None:
    scheme, _, path = uri.partition("://")
    if charx is None or scheme not in ("embeded", "embedded"):  # the specification spells it with one d
        return portrait_from_uri(uri)
    return zipped_portrait(charx, path)


def zipped_portrait(folder: Zip, path: str) -> bytes | None:
    """None where the picture is missing, unreadable or too large."""
    try:
        return portrait_from(folder.read(path, limits.MAX_PICTURE_BYTES))
    except BadFileError:
        return None


def _ignored_features(card: _Card) -> list[str]:
    # Sites and tools keep their settings one level down, each under its own name.
    groups = [card.extensions, *(value for value in card.extensions.values() if isinstance(value, dict))]
    present = {
        feature: any(group.get(name) for group in groups for name in names)
        for feature, names in _IGNORED_EXTENSIONS.items()
    }
    present["extra pictures and sounds"] |= len(card.assets) > 1 or any(asset.type != "icon" for asset in card.assets)
    present["greetings for group chats"] = bool(card.group_only_greetings)
    present["a linked lorebook that is not in the file (import it as a world)"] = bool(
        card.extensions.get("world") and not card.character_book.entries
    )
    return [feature for feature, found in present.items() if found]


def card_document(character: Character, version: int) -> Document:
    """A V2 or V3 card, with the V1 fields repeated at the top for older tools."""
    extensions = dict(character.extensions)
    if character.depth_prompt:
        place = extensions["depth_prompt"] if isinstance(extensions.get("depth_prompt"), dict) else {}
        extensions["depth_prompt"] = _DepthPrompt(prompt=character.depth_prompt).model_dump() | place
    if character.narrator:
        extensions[_NARRATOR_EXTENSION] = True
    data: Document = {"character_version": "", "group_only_greetings": []} | character.unused_fields
    data |= character.model_dump(include=set(_Card.model_fields) - {"narrator"})
    data |= {
        "first_mes": character.greetings[0] if character.greetings else "",
        "alternate_greetings": character.greetings[1:],
        "mes_example": character.examples,
        "post_history_instructions": character.post_history,
        "extensions": extensions,
    }
    if character.entries:
        data["character_book"] = character_book(character)
    header = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0"}
    return header | {field: data[field] for field in _V1_FIELDS} | {"data": data}
