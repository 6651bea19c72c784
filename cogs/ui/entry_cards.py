"""A library entry as a card, and as a form."""

from collections.abc import Mapping

import discord

from bot.library.entries import NAME_LENGTH, Character, Entry, LoreEntry, Rule, World
from bot.library.formats.read import Imported
from bot.library.lore_editing import NumberedLore
from bot.library.markup import preview
from bot.llm.tokens import CHARACTERS_PER_TOKEN
from bot.text import join_names
from cogs.ui.cards import card, fit_lines, nonzero_counts
from cogs.ui.forms import Field
from cogs.ui.markup import plain, prose

PREVIEWED_GREETINGS = 30
SHOWN_LENGTH = 3500  # of a rule or a lore entry


def entry_card(entry: Entry, author: int | None) -> discord.Embed:
    """A card that shows a character, a world or a rule."""
    added = {"Added by": f"<@{author}>" if author else ""}
    match entry:
        case Character():
            greetings = _greeting_lines(entry)
            fields = {
                "Personality": prose(_with_name(entry, entry.personality), 600),
                "Scenario": prose(_with_name(entry, entry.scenario), 600),
                "Greetings": fit_lines(greetings),
                "Creator's notes (never sent to the model)": prose(entry.creator_notes, 1000),
                "Creator": plain(entry.creator),
                "Tags": plain(", ".join(entry.tags), 200),
                "Lore": _lore_count(entry.entries),
            }
            return card(plain(entry.name), prose(_with_name(entry, entry.description), 2000), fields | added)
        case World():
            fields = {
                "Start message": prose(preview(entry.start_message), 1000),
                "Cast": plain(join_names([part.name for part in entry.cast]), 700),
                "Scene": prose(entry.scene, 600),
                "System prompt": prose(entry.system_prompt, 600),
                "Lore": _lore_count(entry.entries),
            }
            return card(plain(entry.name), prose(entry.lore, 2500), fields | added)
        case Rule():
            mature = {"Mature": "It works only in age-restricted channels." if entry.mature else ""}
            return card(plain(entry.name), prose(entry.prompt, SHOWN_LENGTH), mature | added)


def lore_card(lore: NumberedLore) -> discord.Embed:
    """A card that shows a lore entry and its settings."""
    fields = {
        "Keys": plain(lore.trigger, 800),
        "Settings": fit_lines([f"- {plain(setting, 150)}" for setting in lore.settings]),
    }
    title = f"{plain(lore.world)}, entry {lore.number}: {plain(lore.entry.label)}"
    return card(title, prose(lore.entry.content, SHOWN_LENGTH), fields)


def lore_form_fields(lore: NumberedLore) -> dict[str, Field]:
    """The form for a lore entry. One that is always on shows no keys, as it needs none."""
    keys = "" if lore.entry.constant else ", ".join(lore.entry.keys)
    return {
        "title": Field("Title", lore.entry.title, "For people. It is never sent.", length=200),
        "keys": Field("Keys", keys, "Words that bring it up, separated by commas. With none, it is always sent."),
        "text": Field("Text", lore.entry.content, "What the model should know.", required=True),
    }


def import_card(imported: Imported, entry: Entry, next_step: str) -> discord.Embed:
    """A card that says what an import brought in, and what it ignored."""
    fields = {
        "Came in": join_names(_contents(entry, imported.portrait is not None)) or "just the name",
        "Not acted on": fit_lines([f"- {plain(feature, 200)}" for feature in imported.ignored]),
        "Creator's notes (never sent to the model)": prose(getattr(entry, "creator_notes", ""), 1000),
    }
    return card(f"Imported {plain(entry.name)}", f"Read as: {imported.format}. {next_step}", fields)


def form_fields(entry: Character | World) -> dict[str, Field]:
    """The form for an entry, by the names of the entry's attributes."""
    name = Field("Name", entry.name, required=True, length=NAME_LENGTH)
    if isinstance(entry, World):
        return {
            "name": name,
            "lore": Field("Lore", entry.lore, "What is true here: places, peoples, history, magic."),
            "start_message": Field("Start message", entry.start_message, "What opens a story in this world."),
            "scene": Field("Scene", entry.scene, "What the model knows of the opening scene."),
            "system_prompt": Field("System prompt", entry.system_prompt, "How the model should run this world."),
        }
    return {
        "name": name,
        "description": Field("Description", entry.description, "Who they are. {{user}} stands for the players."),
        "personality": Field("Personality", entry.personality, "How they behave and speak."),
        "scenario": Field("Scenario", entry.scenario, "The situation in which the players meet them."),
        "greeting": Field("Greeting", next(iter(entry.greetings), ""), "Their first message."),
    }


def apply_form(entry: Entry, changed: Mapping[str, str]) -> Entry:
    """The entry with a form's changes. All that the form does not show stays as it is."""
    update: dict[str, object] = {name: text.strip() for name, text in changed.items()}
    if isinstance(entry, Character) and "greeting" in update:
        update["greetings"] = tuple(filter(None, (update.pop("greeting"), *entry.greetings[1:])))
    return entry.model_copy(update=update)


def _greeting_lines(character: Character) -> list[str]:
    """Those beyond the first few are only counted, since the card has no room for them."""
    lines = [f"{number}." for number in range(1, len(character.greetings) + 1)]
    for index, text in enumerate(character.greetings[:PREVIEWED_GREETINGS]):
        lines[index] += f" {plain(_with_name(character, preview(text)), 120)}"
    return lines


def _with_name(character: Character, text: str) -> str:
    return text.replace("{{char}}", character.nickname or character.name)


def _lore_count(entries: tuple[LoreEntry, ...]) -> str:
    return "".join(nonzero_counts([(len(entries), "entry", "entries")]))


def _contents(entry: Entry, has_portrait: bool) -> list[str]:
    """The parts that an entry has, in words."""
    match entry:
        case Character():
            parts = {
                "a description": entry.description,
                "a personality": entry.personality,
                "a scenario": entry.scenario,
                "a portrait": has_portrait,
                "example dialogue": entry.examples,
                "a system prompt": entry.system_prompt,
                "post-history instructions": entry.post_history,
                "a depth prompt": entry.depth_prompt,
            }
            numbers = [(len(entry.greetings), "greeting", ""), (len(entry.entries), "lore entry", "lore entries")]
        case World():
            parts = {
                f"lore of about {len(entry.lore) // CHARACTERS_PER_TOKEN:,} tokens": entry.lore,
                "a start message": entry.start_message,
                "a scene": entry.scene,
                "a cast": entry.cast,
                "a system prompt": entry.system_prompt,
            }
            numbers = [(len(entry.entries), "lore entry", "lore entries")]
        case Rule():
            parts, numbers = {"a mature rule" if entry.mature else "a rule": True}, []
    return [*(name for name, is_there in parts.items() if is_there), *nonzero_counts(numbers)]
