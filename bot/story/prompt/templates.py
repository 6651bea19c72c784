"""The wording of prompts: `data/prompts.yaml`, with any keys that the operator has replaced."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from bot.library.entries import Frozen
from bot.paths import data_dir
from bot.records import Length
from bot.story.prompt.overrides import with_overrides


class Briefs(Frozen):
    """The task that the summariser is given, for each kind of material."""

    chapter: str
    overview: str
    recap: str
    players_recap: str


class WhoTemplates(Frozen):
    """What the summariser is told of the speakers in its material."""

    speakers: str
    narrator: str
    players: str


class CastTemplates(Frozen):
    """What a character is told of the rest of the cast."""

    others: str
    cards: str
    card: str
    narrator: str
    present: str
    alone: str
    turn: str
    whisper: str
    whispered: str
    leaves: str
    enters: str
    narrates: str


class GameMasterTemplates(Frozen):
    """What a model is told of a game master, and by one."""

    table: str
    narration: str
    figures: str
    secret: str


class JournalTemplates(Frozen):
    """How the journal is asked for, and shown."""

    keeper: str
    request: str
    notes: str


class PictureTemplates(Frozen):
    """How a picture's description is asked for, and stands in its post."""

    request: str
    described: str


class Templates(Frozen):
    """Every key of `prompts.yaml`."""

    base: str
    narrator_base: str
    table: str
    general_audience: str
    mature_audience: str
    lengths: dict[Length, str]
    rules: str
    world: str
    world_name: str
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
    roll: str
    scene_change: str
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
    language: str
    unknown_language: str
    who: WhoTemplates
    cast: CastTemplates
    game_master: GameMasterTemplates
    journal: JournalTemplates
    picture: PictureTemplates


_in_use: list[Templates] = []  # one for each open engine, of which a process normally has one


def templates() -> Templates:
    """The wording that is in use."""
    return _in_use[-1] if _in_use else _shipped()


def read_templates(overrides: Path) -> Templates:
    """The wording with the operator's file laid over it, if that exists. Raises SettingsError for a bad one."""
    if not os.path.lexists(overrides):
        return _shipped()
    return Templates.model_validate(with_overrides(_shipped().model_dump(mode="json"), overrides))


@contextmanager
def using_templates(wording: Templates) -> Iterator[None]:
    """Make that the wording of every prompt in this process."""
    _in_use.append(wording)
    try:
        yield
    finally:
        _in_use.remove(wording)


@functools.cache
def _shipped() -> Templates:
    return Templates.model_validate(yaml.safe_load((data_dir() / "prompts.yaml").read_bytes()))


def fill(template: str, text: str, **names: str) -> str:
    """The template with its placeholders filled in, or "" where there is no text to put in it."""
    return template.format(text=text.strip(), **names) if text.strip() else ""


def paragraphs(*parts: str) -> str:
    """The parts that are not blank, with an empty line between them."""
    return "\n\n".join(filter(None, map(str.strip, parts)))
