"""Other apps' JSON files: those that are one of our shapes under other names, and those that we cannot use."""

from dataclasses import replace
from typing import Any

from bot.errors import BadFileError
from bot.library.entries import Character, Rule
from bot.library.formats.cards import read_card
from bot.library.formats.fields import Lenient, Loose, Text, validated
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import Document
from bot.library.formats.lorebooks import read_world
from bot.remedies import Remedy

_PLURALKIT = "a PluralKit export, which lists a system's members."
_TUPPERBOX = "a Tupperbox export, which lists a player's tuppers."
_SILLYTAVERN_PERSONAS = "a backup of SillyTavern's personas."
_MARINARA_PERSONA = "a Marinara persona."
_OF_PERSONAS = (_PLURALKIT, _TUPPERBOX, _SILLYTAVERN_PERSONAS, _MARINARA_PERSONA)
# By fields that a file has together: what it is, and what to do instead.
_UNUSABLE = {
    ("members", "switches"): _PLURALKIT,
    ("tuppers",): _TUPPERBOX,
    ("prompts", "prompt_order"): "a SillyTavern preset. Copy the prompts that you want into a text file, as a rule.",
    ("input_sequence", "output_sequence"): "a SillyTavern instruct template, which Threadbard has no need of.",
    ("story_string",): "a SillyTavern context template, which Threadbard has no need of.",
    ("personas", "persona_descriptions"): _SILLYTAVERN_PERSONAS,
    ("savedsettings", "actions"): "a KoboldAI save. SillyTavern can import it, and export it as a chat.",
    ("storyContainerVersion",): "a NovelAI story. Export its lorebook by itself, and import that.",
}
_UNUSABLE_TYPES = {
    "risuAllChats": "all of a RisuAI character's chats. Export one chat by itself, and import that.",
    "marinara_lorebook": "a lorebook in Marinara's own format. Import it as SillyTavern World Info instead.",
    "marinara_persona": _MARINARA_PERSONA,
    "marinara_preset": "a Marinara preset. Copy the prompts that you want into a text file, as a rule.",
}


def refuse_unusable(document: Document) -> None:
    """Raises BadFileError, which says what the file is, if it is of a known kind that holds nothing for us."""
    kinds = [kind for fields, kind in _UNUSABLE.items() if all(field in document for field in fields)]
    kinds += [kind for type, kind in _UNUSABLE_TYPES.items() if document.get("type") == type]
    if kinds:
        remedy = Remedy.SET_PERSONA if kinds[0] in _OF_PERSONAS else None
        raise BadFileError(f"This file is {kinds[0]}", remedy)


class _SystemPrompt(Loose):
    """One of SillyTavern's saved system prompts."""

    name: Text = ""
    content: Text = ""
    post_history: Text = ""


def read_system_prompt(document: Document) -> Imported:
    """A SillyTavern system prompt, as a rule."""
    found = validated(_SystemPrompt, document, "this system prompt")
    rule = Rule(name=found.name, prompt=f"{found.content}\n\n{found.post_history}".strip())
    return Imported(rule, format="SillyTavern system prompt")


def read_story_cards(cards: list[Document]) -> Imported:
    """AI Dungeon's story cards, as a world. Their keys match within words too."""
    entries = [
        {"title": card.get("title"), "keys": card.get("keys"), "content": card.get("value"), "whole_words": False}
        for card in cards
    ]
    return read_world({"entries": entries}, "AI Dungeon story cards")


class _MarinaraCard(Loose):
    """A V2 card, and beside it the portrait as a `data:` URI."""

    data: Document
    avatar: Any = None


class _MarinaraTraits(Loose):
    """Two more parts of a description, which Marinara keeps among the card's extensions."""

    appearance: Lenient[Text] = ""
    backstory: Lenient[Text] = ""


def read_marinara(document: Document) -> Imported:
    """A Marinara Engine character, which is a V2 card in a wrapper."""
    card = validated(_MarinaraCard, document.get("data"), "this Marinara character")
    found = read_card(card.data | {"avatar": card.avatar}, "Marinara Engine character")
    assert isinstance(found.entry, Character)
    traits = _MarinaraTraits.model_validate(found.entry.extensions)
    description = "\n\n".join(filter(None, (found.entry.description, traits.appearance, traits.backstory)))
    return replace(found, entry=found.entry.model_copy(update={"description": description}))
