"""Reads one lore entry, in any tool's spelling."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_core import to_json

from bot.library.entries import CharacterFilter, Logic, LoreEntry, Position
from bot.library.formats import limits
from bot.library.formats.fields import Flag, Lenient, Loose, Number, Text, Texts, validated
from bot.library.formats.json_yaml import Document
from bot.library.formats.lore_settings import DECORATORS, EXTENSION_NAMES, settings_of

_WIDE_COMMAS = "，、､،"
_LISTED_KEY = re.compile(  # a regex may hold commas
    rf"\s*(/(?:\\.|[^/\\]){{1,500}}/[a-z]*(?=\s*(?:[,{_WIDE_COMMAS}]|$))|(?:\{{\{{[^{{}}]*+\}}\}}|[^,{_WIDE_COMMAS}])+)"
)
_WIDE_COMMA = re.compile(f"[{_WIDE_COMMAS}]")
_DECORATOR = re.compile(r"\s*@@(@?)(\w+)(.*)\n?")
_MOST_DECORATORS = 30  # of one entry; more than there are kinds of them
_EMPTY: tuple[Any, ...] = (None, "", [])

# Each setting's name in World Info, and all its names. The first that has a value counts.
_SPELLINGS = {name: (extension, name) for name, extension in EXTENSION_NAMES.items()} | {
    "uid": ("uid", "id"),
    "content": ("content", "entry", "text"),
    "comment": ("comment", "name", "displayName", "title"),
    "key": ("keys", "key", "keywords"),
    "keysecondary": ("secondary_keys", "keysecondary", "secondkey", "secondaryKeys"),
    "selective": ("selective",),
    "selectiveLogic": ("selectiveLogic", "logic"),
    "enabled": ("enabled",),
    "disable": ("disable", "disabled"),
    "constant": ("constant", "alwaysActive", "forceActivation"),
    "order": ("insertion_order", "order", "insertorder", "weight", "priority"),
    "matchWholeWords": ("match_whole_words", "matchWholeWords", "whole_words"),
    "probability": ("probability", "activationPercent"),
}
_KNOWN = {spelling for spellings in _SPELLINGS.values() for spelling in spellings} | {"extensions"}
# These have a meaning of their own in a card, beside the setting that they can stand in for.
_SECOND_MEANINGS = {"name": "comment", "priority": "order"}
# These are exported as they are now, and not as they came, because a member can change them.
_EDITABLE = {"content", "comment", "key", "constant", "enabled", "disable", "order"}
_CARD_POSITIONS = {"before_char": 0, "after_char": 1, "": 1}

_IGNORED_SETTINGS = {
    "vector matching of lore entries": "vectorized",
    "lore automations": "automationId",
    "lore that is exempt from the budget": "ignoreBudget",
    "lore limited to kinds of reply": "triggers",
}
_ASSISTANT_ROLE = 2


def split_keys(value: Any) -> Any:
    """Keys given as one text are separated by commas. Wide commas separate them within a list too."""
    if isinstance(value, str):
        return _LISTED_KEY.findall(value)
    if not isinstance(value, list):
        return value
    keys = []
    for key in value:
        keys += _LISTED_KEY.findall(key) if isinstance(key, str) and _WIDE_COMMA.search(key) else [key]
    return keys


def without_bulk(fields: Document) -> Document:
    """The fields that are small enough to keep for an export."""
    return {name: value for name, value in fields.items() if len(to_json(value)) <= limits.MAX_EXTENSION_BYTES}


Keys = Annotated[Texts, BeforeValidator(split_keys)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class _Filter(Loose):
    """SillyTavern's `characterFilter`."""

    names: Texts = Field((), max_length=limits.MAX_LIST_ITEMS)
    tags: Texts = Field((), max_length=limits.MAX_LIST_ITEMS)
    exclude: Flag = Field(False, alias="isExclude")


class _Settings(Loose):
    """The settings that are acted on. Each has the name that it has in `LoreEntry`, where it has one there."""

    content: Text = ""
    title: Lenient[Text] = Field("", alias="comment")
    keys: Keys = Field((), alias="key")
    secondary_keys: Keys = Field((), alias="keysecondary")
    selective: Flag = True
    logic: Lenient[Logic] = Field(Logic.ANY, alias="selectiveLogic")
    enabled: Flag = True
    disable: Flag = False
    constant: Flag = False
    order: Number = 100
    case_sensitive: Flag = Field(False, alias="caseSensitive")
    whole_words: Flag = Field(True, alias="matchWholeWords")
    scan_depth: Lenient[Annotated[int, Field(ge=0, le=limits.MAX_MESSAGES)] | None] = Field(None, alias="scanDepth")
    exclude_recursion: Flag = Field(False, alias="excludeRecursion")
    prevent_recursion: Flag = Field(False, alias="preventRecursion")
    recursion_level: Lenient[Count | bool] = Field(0, alias="delayUntilRecursion")
    probability: Number = 100
    use_probability: Flag = Field(True, alias="useProbability")
    position: Lenient[Position | None] = None
    depth: Lenient[Count] = 4
    groups: Lenient[Annotated[Keys, Field(max_length=limits.MAX_LIST_ITEMS)]] = Field((), alias="group")
    group_weight: Lenient[Count] = Field(100, alias="groupWeight")
    group_override: Flag = Field(False, alias="groupOverride")
    group_scoring: Flag = Field(False, alias="useGroupScoring")
    sticky: Lenient[Count] = 0
    cooldown: Lenient[Count] = 0
    delay: Lenient[Count] = 0
    character_filter: Lenient[_Filter | None] = Field(None, alias="characterFilter")


def read_lore_entry(raw: Document, number: int, scan_depth: Any, recursive: bool) -> tuple[LoreEntry, list[str]]:
    """The entry of that number in a book with those settings, and its features that are not acted on."""
    settings = _in_world_info_names(raw)
    decorators = _apply_decorators(settings)
    inherited = {"scanDepth": scan_depth} if settings.get("scanDepth") in _EMPTY else {}
    if not recursive:
        inherited["preventRecursion"] = True
    found = validated(_Settings, settings | inherited, f"lore entry {number + 1}")
    entry = _lore_entry(found)

    written = settings_of(entry, number)
    unused = {
        name: value
        for name, value in settings.items()
        if name not in _EDITABLE and (name, value) not in written.items()
    }
    if not isinstance(unused.get("keysecondary"), list) or entry.secondary_keys:
        unused.pop("keysecondary", None)
    if not isinstance(unused.get("uid"), int):
        unused.pop("uid", None)
    unused |= _unknown_fields(raw)

    ignored = [feature for feature, name in _IGNORED_SETTINGS.items() if _is_set(settings.get(name))]
    if found.position is None and _is_set(settings.get("position")):
        ignored.append("lore placed in an outlet")
    if entry.position is Position.AT_DEPTH and settings.get("role") == _ASSISTANT_ROLE:
        ignored.append("lore sent as the character's own words")
    if decorators:
        unused[DECORATORS] = decorators
        ignored.append("some lore decorators")
    return entry.model_copy(update={"unused_fields": without_bulk(unused)}), ignored


def _is_set(value: Any) -> bool:
    return value not in (*_EMPTY, 0, "0", "false")


def _extensions(raw: Document) -> Document:
    extensions = raw.get("extensions")
    return extensions if isinstance(extensions, dict) else {}


def _in_world_info_names(raw: Document) -> Document:
    """The settings among an entry's fields and extensions. An empty one gives way to another spelling."""
    extensions = _extensions(raw)
    settings = {}
    for name, spellings in _SPELLINGS.items():
        # A card's own field has fewer values for these two than its extension has.
        layers = (extensions, raw) if name in ("position", "caseSensitive") else (raw, extensions)
        values = [layer[spelling] for spelling in spellings for layer in layers if spelling in layer]
        if values:
            settings[name] = next((value for value in values if value not in _EMPTY), values[0])
    if isinstance(settings.get("position"), str):
        settings["position"] = _CARD_POSITIONS.get(settings["position"], settings["position"])
    return settings


def _unknown_fields(raw: Document) -> Document:
    fields = {name: value for name, value in raw.items() if name not in _KNOWN}
    for name, setting in _SECOND_MEANINGS.items():
        if raw.get(name) not in _EMPTY and any(other != name and other in raw for other in _SPELLINGS[setting]):
            fields[name] = raw[name]
    if fields.get("use_regex") is False:  # as an export has it anyway
        del fields["use_regex"]
    extensions = {name: value for name, value in _extensions(raw).items() if name not in _KNOWN}
    if extensions:
        fields["extensions"] = extensions
    return fields


def _lore_entry(found: _Settings) -> LoreEntry:
    only = found.character_filter
    converted = {
        "keys": _stripped(found.keys),
        "secondary_keys": _stripped(found.secondary_keys) if found.selective else (),
        "enabled": found.enabled and not found.disable,
        "order": round(found.order),
        "recursion_level": int(found.recursion_level),
        "probability": min(max(round(found.probability), 0), 100) if found.use_probability else 100,
        "position": Position.AFTER_CHARACTER if found.position is None else found.position,
        "groups": _stripped(found.groups),
        "character_filter": CharacterFilter(**dict(only)) if only and (only.names or only.tags) else None,
    }
    return LoreEntry(**vars(found) | converted)


def _stripped(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text.strip() for text in texts)


def _apply_decorators(settings: Document) -> str:
    """Turn the `@@name value` lines that open V3 content into settings. The answer is the lines that are left over."""
    content = settings.get("content")
    if not isinstance(content, str):
        return ""
    left_over, position, applied = "", 0, False
    for _ in range(_MOST_DECORATORS):
        decorator = _DECORATOR.match(content, position)
        if not decorator:
            break
        position = decorator.end()
        fallback, name, value = decorator.groups()
        if fallback and applied:
            continue
        meaning = _decorator_settings(name, value.strip(), settings)
        settings |= meaning
        applied = bool(meaning)
        if not applied:
            left_over += f"{decorator[0].strip()}\n"
    settings["content"] = content[position:]
    return left_over


def _decorator_settings(name: str, value: str, settings: Document) -> Document:
    is_count = re.fullmatch("[0-9]{1,5}", value)
    has_secondary_keys = settings.get("selective") is not False and settings.get("keysecondary")
    match name:
        case "activate":
            return {"constant": True}
        case "dont_activate":
            return {"disable": True}
        case "scan_depth" if is_count:
            return {"scanDepth": int(value)}
        case "depth" if is_count:
            return {"position": Position.AT_DEPTH, "depth": int(value)}
        case "additional_keys" | "exclude_keys" if not has_secondary_keys:
            logic = Logic.ANY if name == "additional_keys" else Logic.NONE
            return {"selective": True, "keysecondary": value, "selectiveLogic": logic}
    return {}
