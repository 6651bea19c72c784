"""A lore entry's settings under SillyTavern's names, which is how they are compared, kept and exported."""

from bot.library.entries import LoreEntry, Position
from bot.library.formats.json_yaml import Document

# Each setting's name in World Info, and its name among the `extensions` of an entry in a card.
EXTENSION_NAMES = {
    "position": "position",
    "depth": "depth",
    "role": "role",
    "probability": "probability",
    "useProbability": "useProbability",
    "selectiveLogic": "selectiveLogic",
    "scanDepth": "scan_depth",
    "caseSensitive": "case_sensitive",
    "matchWholeWords": "match_whole_words",
    "excludeRecursion": "exclude_recursion",
    "preventRecursion": "prevent_recursion",
    "delayUntilRecursion": "delay_until_recursion",
    "group": "group",
    "groupOverride": "group_override",
    "groupWeight": "group_weight",
    "useGroupScoring": "use_group_scoring",
    "sticky": "sticky",
    "cooldown": "cooldown",
    "delay": "delay",
    "characterFilter": "character_filter",
    "displayIndex": "display_index",
    "automationId": "automation_id",
    "vectorized": "vectorized",
    "ignoreBudget": "ignore_budget",
    "triggers": "triggers",
}
DECORATORS = "@@"  # among an entry's unused fields, the lines that opened its content and are not acted on

_PLAIN = LoreEntry(content="")


def settings_of(entry: LoreEntry, number: int) -> Document:
    """The settings that are acted on, for the entry of that number in its book."""
    settings = {
        "uid": number,
        "displayIndex": number,
        "comment": entry.title,
        "content": entry.content,
        "key": list(entry.keys),
        "keysecondary": list(entry.secondary_keys),
        "selective": bool(entry.secondary_keys),
        "selectiveLogic": entry.logic,
        "constant": entry.constant,
        "disable": not entry.enabled,
        "order": entry.order,
        "position": entry.position,
        "caseSensitive": entry.case_sensitive,
        "matchWholeWords": entry.whole_words,
        "scanDepth": entry.scan_depth,
        "excludeRecursion": entry.exclude_recursion,
        "preventRecursion": entry.prevent_recursion,
        "probability": entry.probability,
        "useProbability": True,
    }
    return settings | _rare_settings(entry)


def _rare_settings(entry: LoreEntry) -> Document:
    """Those that are written only where they are set, which keeps a large book's export within the limits."""
    only = entry.character_filter
    settings = {
        "delayUntilRecursion": entry.recursion_level == 1 or entry.recursion_level,
        "group": ", ".join(entry.groups),
        "groupOverride": entry.group_override,
        "useGroupScoring": entry.group_scoring,
        "sticky": entry.sticky,
        "cooldown": entry.cooldown,
        "delay": entry.delay,
        "characterFilter": only and {"isExclude": only.exclude, "names": list(only.names), "tags": list(only.tags)},
    }
    settings = {name: value for name, value in settings.items() if value}
    if entry.position is Position.AT_DEPTH or entry.depth != _PLAIN.depth:
        settings["depth"] = entry.depth
    if entry.group_weight != _PLAIN.group_weight:
        settings["groupWeight"] = entry.group_weight
    return settings


def world_info_entries(entries: tuple[LoreEntry, ...]) -> list[Document]:
    """The entries as World Info has them, each with every setting that it came with."""
    written = []
    for number, entry in enumerate(entries):
        settings = settings_of(entry, number) | entry.unused_fields
        settings["content"] = f"{settings.pop(DECORATORS, '')}{entry.content}"
        written.append(settings)
    if len({str(settings["uid"]) for settings in written}) < len(written):  # entries have been added or removed
        return [settings | {"uid": number} for number, settings in enumerate(written)]
    return written


def card_entry(settings: Document) -> Document:
    """An entry of World Info as a card's lorebook has it."""
    fields = dict(settings)
    extensions = fields.pop("extensions", {})
    moved = {extension: fields.pop(name) for name, extension in EXTENSION_NAMES.items() if name in fields}
    renamed = {
        "id": fields.pop("uid"),
        "keys": fields.pop("key"),
        "secondary_keys": fields.pop("keysecondary"),
        "enabled": not fields.pop("disable"),
        "insertion_order": fields.pop("order"),
        "position": "after_char" if settings["position"] else "before_char",
        "extensions": extensions | moved,
    }
    if isinstance(settings["caseSensitive"], bool):
        renamed["case_sensitive"] = settings["caseSensitive"]
    return {"use_regex": False} | fields | renamed
