"""The wording of prompts, from `data/prompts.yaml`."""

import functools

import yaml

from bot.library.entries import Frozen
from bot.paths import data_dir
from bot.records import Length


class Briefs(Frozen):
    chapter: str
    overview: str
    recap: str


class CastTemplates(Frozen):
    """What a character is told of the rest of the cast."""

    others: str
    cards: str
    present: str
    alone: str
    turn: str
    whisper: str
    whispered: str
    leaves: str
    enters: str


class JournalTemplates(Frozen):
    """How the journal is asked for, and shown."""

    keeper: str
    request: str
    notes: str


class Templates(Frozen):
    """Every key of `prompts.yaml`."""

    base: str
    table: str
    general_audience: str
    mature_audience: str
    lengths: dict[Length, str]
    rules: str
    world: str
    character: str
    personality: str
    scenario: str
    examples: str
    personas: str
    lore: str
    pins: str
    summaries: str
    begins: str
    resumes: str
    event: str
    answering: str
    clipped: str
    relevant_lore: str
    recalled: str
    recalled_age: str
    scene: str
    instruction: str
    note: str
    direction: str
    go_on: str
    continuation: str
    summariser: str
    material: str
    briefs: Briefs
    cast: CastTemplates
    journal: JournalTemplates


@functools.cache
def templates() -> Templates:
    return Templates.model_validate(yaml.safe_load((data_dir() / "prompts.yaml").read_bytes()))


def fill(template: str, text: str, **names: str) -> str:
    """Nothing at all, where there is no text to put in it."""
    return template.format(text=text.strip(), **names) if text.strip() else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
