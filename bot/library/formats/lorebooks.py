"""Lore entries in every tool's spelling, and the worlds that hold them."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from bot.library.entries import Logic, LoreEntry, World
from bot.library.formats import limits
from bot.library.formats.fields import Flag, Lenient, Loose, Number, Prose, Text, Texts, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import Document

_LISTED_KEY = re.compile(r"\s*(/(?:\\.|[^/\\]){1,500}/[a-z]*(?=\s*(?:,|$))|[^,]+)")  # a regex may hold commas
_DECORATOR = re.compile(r"\s*@@(@?)(\w+)(.*)\n?")
_MOST_DECORATORS = 30  # of one entry; more than there are kinds of them

_IGNORED_SETTINGS = {
    "lore inclusion groups": ("group",),
    "timed lore effects (sticky, cooldown, delay)": ("sticky", "cooldown", "delay"),
    "lore that waits for recursion": ("delayUntilRecursion", "delay_until_recursion"),
    "vector matching of lore entries": ("vectorized",),
    "lore automations": ("automationId", "automation_id"),
    "lore that is exempt from the budget": ("ignoreBudget", "ignore_budget"),
    "lore limited to kinds of reply": ("triggers",),
}
_USUAL_POSITIONS = (None, "", 0, 1, "0", "1", "before_char", "after_char")


def split_keys(value: Any) -> Any:
    """Keys given as one text are separated by commas."""
    return _LISTED_KEY.findall(value) if isinstance(value, str) else value


Keys = Annotated[Texts, BeforeValidator(split_keys)]


def _spelled(*names: str, default: Any) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


class _Entry(Loose):
    content: Text = _spelled("content", "entry", "text", default="")
    title: Lenient[Text] = _spelled("comment", "name", "displayName", "title", default="")
    keys: Keys = _spelled("keys", "key", "keywords", default=())
    secondary_keys: Keys = _spelled("secondary_keys", "keysecondary", "secondkey", "secondaryKeys", default=())
    selective: Flag = True
    logic: Lenient[Logic] = _spelled("selectiveLogic", "logic", default=Logic.ANY)
    enabled: Flag = True
    disabled: Flag = _spelled("disable", "disabled", default=False)
    constant: Flag = _spelled("constant", "alwaysActive", "forceActivation", default=False)
    order: Number = _spelled("insertion_order", "order", "insertorder", "weight", "priority", default=100)
    case_sensitive: Flag = _spelled("case_sensitive", "caseSensitive", default=False)
    whole_words: Flag = _spelled("match_whole_words", "matchWholeWords", "whole_words", default=True)
    scan_depth: Lenient[Annotated[int, Field(ge=0, le=limits.MAX_MESSAGES)] | None] = _spelled(
        "scan_depth", "scanDepth", default=None
    )
    exclude_recursion: Flag = _spelled("exclude_recursion", "excludeRecursion", default=False)
    prevent_recursion: Flag = _spelled("prevent_recursion", "preventRecursion", default=False)
    probability: Number = _spelled("probability", "activationPercent", default=100)
    use_probability: Flag = _spelled("useProbability", default=True)


def _as_entries(value: Any) -> Any:
    if not isinstance(value, (dict, list)):
        return value or []
    limits.check_count(len(value), limits.MAX_LORE_ENTRIES, "lore entries")
    if isinstance(value, dict):  # numbered entries stand in numeric order, as JavaScript reads them
        value = [value[key] for key in sorted(value, key=lambda key: key.zfill(20) if key.isdecimal() else "z")]
    return [entry for entry in value if entry is not None]


class Book(Loose):
    entries: Annotated[tuple[Document, ...], BeforeValidator(_as_entries)] = ()
    scan_depth: Any = _spelled("scan_depth", "scanDepth", default=None)
    recursive: Flag = _spelled("recursive_scanning", "recursiveScanning", default=True)
    token_budget: Number = _spelled("token_budget", "tokenBudget", default=0)

    def read(self) -> tuple[tuple[LoreEntry, ...], list[str]]:
        """The entries, and the features that are not acted on."""
        ignored = ["the lorebook's own token budget"] if self.token_budget else []
        entries = []
        for number, raw in enumerate(self.entries, 1):
            if raw.get("mode") == "folder":  # RisuAI lists its folders among the entries
                continue
            settings = {"scanDepth": self.scan_depth} | _settings(raw)
            entry = validated(_Entry, settings, f"lore entry {number}")
            ignored += _ignored_settings(settings) + _apply_decorators(entry)
            entries.append(self._lore_entry(entry))
        if any(entry.enabled and entry.content and not (entry.keys or entry.constant) for entry in entries):
            ignored.append("lore entries that have no keys and are not always on")
        return tuple(entries), ignored

    def _lore_entry(self, entry: _Entry) -> LoreEntry:
        return LoreEntry(
            content=entry.content,
            title=entry.title,
            keys=tuple(key.strip() for key in entry.keys),
            secondary_keys=tuple(key.strip() for key in entry.secondary_keys if entry.selective),
            logic=entry.logic,
            enabled=entry.enabled and not entry.disabled,
            constant=entry.constant,
            order=round(entry.order),
            case_sensitive=entry.case_sensitive,
            whole_words=entry.whole_words,
            scan_depth=entry.scan_depth,
            exclude_recursion=entry.exclude_recursion,
            prevent_recursion=entry.prevent_recursion or not self.recursive,
            probability=min(max(round(entry.probability), 0), 100) if entry.use_probability else 100,
        )


def _settings(raw: Document) -> Document:
    """An entry's fields together with its extensions. An empty field gives way to another spelling."""
    extensions = found if isinstance(found := raw.get("extensions"), dict) else {}
    layers = (extensions, raw, {key: extensions.get(key) for key in ("position", "case_sensitive")})
    return {key: value for layer in layers for key, value in layer.items() if value not in (None, "", [])}


def _ignored_settings(settings: Document) -> list[str]:
    ignored = [
        feature
        for feature, names in _IGNORED_SETTINGS.items()
        if any(settings.get(name) not in (None, 0, "0", "false") for name in names)
    ]
    if settings.get("position") not in _USUAL_POSITIONS:
        ignored.append("where in the prompt a lore entry is placed")
    if isinstance(only := settings.get("characterFilter"), dict) and (only.get("names") or only.get("tags")):
        ignored.append("lore limited to certain characters")
    return ignored


def _apply_decorators(entry: _Entry) -> list[str]:
    """Moves the `@@name value` lines that open V3 content into the entry's settings, and names those it cannot."""
    ignored, position, applied = [], 0, False
    for _ in range(_MOST_DECORATORS):
        decorator = _DECORATOR.match(entry.content, position)
        if not decorator:
            break
        position = decorator.end()
        fallback, name, value = decorator.groups()
        if not (fallback and applied) and not (applied := _apply_decorator(entry, name, value.strip())):
            ignored.append("lore decorators that place or time an entry")
    entry.content = entry.content[position:]
    return ignored


def _apply_decorator(entry: _Entry, name: str, value: str) -> bool:
    match name:
        case "activate":
            entry.constant = True
        case "dont_activate":
            entry.disabled = True
        case "scan_depth" if re.fullmatch("[0-9]{1,5}", value):
            entry.scan_depth = int(value)
        case "additional_keys" | "exclude_keys" if not (entry.selective and entry.secondary_keys):
            entry.selective, entry.secondary_keys = True, tuple(key for key in split_keys(value) if key.strip())
            entry.logic = Logic.ANY if name == "additional_keys" else Logic.NONE
        case _:
            return False
    return True


class _World(Book):
    name: Text = ""
    lore: Prose = ""
    start_message: Text = ""
    scene: Text = ""
    system_prompt: Text = ""


def read_world(document: Document, format: str, alias: str = "") -> Imported:
    found = validated(_World, document, "this world")
    entries, ignored = found.read()
    world = World(**found.model_dump(include=set(World.model_fields) - {"entries"}), entries=entries)
    return Imported(world, format=format, ignored=tuple(ignored), alias=alias)


def world_info(world: World) -> Document:
    """SillyTavern's World Info. It reads `entries` and passes over the world's other fields."""
    entries = {str(uid): _world_info_entry(uid, entry) for uid, entry in enumerate(world.entries)}
    return world.model_dump(exclude={"entries"}) | {"entries": entries}


def _world_info_entry(uid: int, entry: LoreEntry) -> Document:
    return _shared_fields(entry) | {
        "uid": uid,
        "displayIndex": uid,
        "key": entry.keys,
        "keysecondary": entry.secondary_keys,
        "selectiveLogic": entry.logic,
        "disable": not entry.enabled,
        "order": entry.order,
        "position": 0,
        "caseSensitive": entry.case_sensitive,
        "matchWholeWords": entry.whole_words,
        "scanDepth": entry.scan_depth,
        "excludeRecursion": entry.exclude_recursion,
        "preventRecursion": entry.prevent_recursion,
        "probability": entry.probability,
        "useProbability": True,
    }


def character_book(name: str, entries: tuple[LoreEntry, ...]) -> Document:
    return {"name": name, "extensions": {}, "entries": [_book_entry(uid, entry) for uid, entry in enumerate(entries)]}


def _book_entry(uid: int, entry: LoreEntry) -> Document:
    same_names = {"case_sensitive", "scan_depth", "exclude_recursion", "prevent_recursion", "probability"}
    extensions = {"selectiveLogic": entry.logic, "match_whole_words": entry.whole_words, "useProbability": True}
    return _shared_fields(entry) | {
        "id": uid,
        "keys": entry.keys,
        "secondary_keys": entry.secondary_keys,
        "enabled": entry.enabled,
        "insertion_order": entry.order,
        "position": "before_char",
        "case_sensitive": entry.case_sensitive,
        "use_regex": False,
        "extensions": entry.model_dump(include=same_names) | extensions,
    }


def _shared_fields(entry: LoreEntry) -> Document:
    return {
        "comment": entry.title,
        "content": entry.content,
        "constant": entry.constant,
        "selective": bool(entry.secondary_keys),
    }
