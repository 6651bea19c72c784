"""The part of a prompt that stays the same from turn to turn, and the room that it leaves. All of it is pure."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import ThreadbardError
from bot.library.entries import LoreEntry, Position, World
from bot.library.lore.book import Lorebook
from bot.library.lore.budget import FittedLore, SentLore, fit_lore
from bot.library.lore.budget import cost as lore_cost
from bot.library.macros import changes_each_turn
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.remedies import Remedy
from bot.story.prompt.sections import (
    base_text,
    card_text,
    cast_text,
    figures_cue,
    fitted_examples,
    fitted_summaries,
    persona_lines,
    secret_text,
    truncated,
    whose_turn_cue,
    world_text,
)
from bot.story.prompt.story import Story
from bot.story.prompt.templates import fill, paragraphs, templates
from bot.story.prompt.window import fit_lines

# Each is a share of what those before it have left, so the live messages always have room.
SECRET_SHARE = 0.4
CAST_SHARE = 0.4
PIN_SHARE = 0.6
PERSONA_SHARE = 0.5
WORLD_LORE_SHARE = 0.3
STANDING_LORE_SHARE = 0.5  # with the world's lore
SUMMARY_SHARE = 0.25
EXAMPLE_SHARE = 0.15
RECALL_SHARE = 0.3
JOURNAL_SHARE = 0.2
TRIGGERED_LORE_SHARE = 0.15

SHORT_LORE_TOKENS = 2000
JOURNAL_TOKENS = 600
CHAT_FORMAT_TOKENS = 20
LEAST_ROOM = 100

REMEDIES = {
    "character": Remedy.SHORTEN_CHARACTER,
    "world": Remedy.SHORTEN_WORLD,
    "rules": Remedy.REMOVE_RULES,
    "author's note": Remedy.SHORTEN_NOTE,
}


class TooLargeError(ThreadbardError):
    """The parts of a prompt that cannot be cut leave no room for the story."""


@dataclass(frozen=True, slots=True)
class Frame:
    """The system message, what stands around the last posts, and how the rest of the budget is shared out."""

    system: str
    secret: str  # it has its room, but joins the system message only in a prompt that asks for it
    scene: str  # for the opening turn
    closing: str  # standing instructions for the end of the last turn
    tokens: int  # of those four
    fixed: int  # the tokens among them that cannot be cut
    always_on: FittedLore  # what is left out here can still have a turn's free room
    has_long_lore: bool  # the world's lore is searched instead of being sent whole
    summary_share: int  # for chapters, beside the carried recap
    recall_share: int
    journal_share: int
    lore_share: int
    room: int  # for the live messages

    @property
    def standing_lore(self) -> list[LoreEntry]:
        """The always-on entries that have their room here."""
        return [sent.entry for sent in self.always_on.sent]

    @property
    def reserved_lore(self) -> list[SentLore]:
        """The always-on lore that has its room here, but is placed by each turn."""
        return [sent for sent in self.always_on.sent if not _is_in_system_message(sent.entry)]

    @property
    def reserved_lore_tokens(self) -> int:
        return sum(lore_cost(sent.text) for sent in self.reserved_lore)


def frame(story: Story, lorebook: Lorebook, budget: int, recall_tokens: int, mature: bool) -> Frame:
    """Fit all that does not depend on the last posts into the budget. Raises TooLargeError if the setup cannot."""
    words, setup = templates(), story.setup
    world = setup.world or World(name="")
    max_length = 2 * budget * CHARACTERS_PER_TOKEN  # more cannot fit, and would be slow to expand and count

    def expand(text: str, original: str = "") -> str:
        return story.expand(truncated(text, max_length), original)

    rules = [rule for rule in setup.rules if mature or not rule.mature]
    base = base_text(story, expand, any(rule.mature for rule in rules))
    parts = {
        "rules": fill(words.rules, "\n".join(expand(rule.prompt) for rule in rules)),
        "world": world_text(world.name, expand(world.system_prompt)),
        "character": fill(words.character, card_text(story, max_length), name=setup.character.name),
    }
    scene = fill(words.scene, expand(world.scene)) if story.is_opening else ""
    card_instructions = [
        fill(words.instruction, story.turn_macros.expand(truncated(text, max_length)))
        for text in (setup.character.depth_prompt, setup.character.post_history)
    ]
    note = fill(words.note, story.turn_macros.expand(truncated(story.session.note, max_length)))
    turn_cue = paragraphs(figures_cue(story), whose_turn_cue(story))

    sizes = {name: count_tokens(text[:max_length]) for name, text in (parts | {"author's note": note}).items()}
    sizes["character"] += sum(map(count_tokens, (base, turn_cue, *card_instructions)))
    sizes["world"] += count_tokens(scene)
    fixed = sum(sizes.values()) + _heading_tokens()
    left = budget - fixed
    if left < LEAST_ROOM:
        raise _too_large(sizes, fixed, budget)

    secret = secret_text(story, int((left - LEAST_ROOM) * SECRET_SHARE))
    left -= count_tokens(secret)
    cast = cast_text(story, int((left - LEAST_ROOM) * CAST_SHARE))
    left -= count_tokens(cast)

    # Any player can add to these, so they are clipped rather than allowed to stop the story.
    pins = fill(words.pins, fit_lines([f"- {pin.text}" for pin in story.pins], int((left - LEAST_ROOM) * PIN_SHARE)))
    left -= count_tokens(pins)
    personas = fill(words.personas, fit_lines(persona_lines(story), int((left - LEAST_ROOM) * PERSONA_SHARE)))
    left -= count_tokens(personas)

    world_lore = _if_within(expand(world.lore), min(int(left * WORLD_LORE_SHARE), SHORT_LORE_TOKENS))
    standing_share = int(left * STANDING_LORE_SHARE) - count_tokens(world_lore)
    standing = fit_lore(lorebook.always_on(setup.character), standing_share, expand)
    lore = [sent for sent in standing.sent if _is_in_system_message(sent.entry)]
    left -= count_tokens(world_lore) + standing.tokens
    if lorebook.size:  # for the wording around entries that have a place of their own
        left -= _wording_tokens((words.lore, words.instruction, words.instruction))

    summary_share = int(left * SUMMARY_SHARE)
    recap = clip_tokens(story.recap, summary_share // 2 if story.chapters else summary_share)
    recap_tokens = count_tokens(recap)
    summary_share -= recap_tokens
    summaries, summary_tokens = fitted_summaries(story, summary_share)
    left -= recap_tokens + summary_tokens

    examples = fitted_examples(story, truncated(setup.character.examples, max_length), int(left * EXAMPLE_SHARE))
    left -= count_tokens(examples)

    has_long_lore = bool(world.lore.strip()) and not world_lore
    recall_share = min(recall_tokens, int(left * RECALL_SHARE)) if story.session.live_from else 0
    room = left - recall_share
    journal_share = min(JOURNAL_TOKENS, int(room * JOURNAL_SHARE)) if story.sheets or story.journal_lines else 0
    room -= journal_share
    has_triggered_lore = has_long_lore or lorebook.can_trigger
    triggered_share = int(room * TRIGGERED_LORE_SHARE) if has_triggered_lore else 0
    room -= triggered_share

    system = paragraphs(
        base,
        parts["rules"],
        parts["world"],
        fill(words.lore, _lore_at(lore, Position.BEFORE_CHARACTER)),
        parts["character"],
        _lore_at(lore, Position.BEFORE_EXAMPLES),
        fill(words.examples, examples, name=setup.name),
        cast,
        personas,
        fill(words.lore, paragraphs(world_lore, _lore_at(lore, Position.AFTER_CHARACTER, Position.AFTER_EXAMPLES))),
        pins,
        fill(words.summaries, paragraphs(recap, summaries)),
    )
    return Frame(
        system=system,
        secret=secret,
        scene=scene,
        closing=paragraphs(*card_instructions, note, turn_cue),
        tokens=budget - left,
        fixed=fixed,
        always_on=standing,
        has_long_lore=has_long_lore,
        summary_share=summary_share,
        recall_share=recall_share,
        journal_share=journal_share,
        lore_share=triggered_share,
        room=room,
    )


def _heading_tokens() -> int:
    """The room for the wording that stands around lore, summaries and notes. It is not counted with their texts."""
    words = templates()
    headings = (words.examples, words.lore, words.summaries, words.relevant_lore, words.recalled, words.journal.notes)
    cue = max(words.go_on, words.continuation, key=len)
    return _wording_tokens((*headings, words.resumes, words.direction, cue)) + CHAT_FORMAT_TOKENS


@functools.cache
def _wording_tokens(wording: tuple[str, ...]) -> int:
    return sum(count_tokens(template.replace("{text}", "")) for template in wording)


def _is_in_system_message(entry: LoreEntry) -> bool:
    """Whether an always-on entry stands there. Otherwise room is kept for it, and each turn places it."""
    return entry.chat_depth is None and not changes_each_turn(entry.content)


def _lore_at(lore: Sequence[SentLore], *positions: Position) -> str:
    return paragraphs(*(sent.text for sent in lore if sent.entry.position in positions))


def _if_within(lore: str, limit: int) -> str:
    """The lore if it is within so many tokens, or else ""."""
    return lore if len(lore) <= limit * CHARACTERS_PER_TOKEN and count_tokens(lore) <= limit else ""


def _too_large(sizes: dict[str, int], fixed: int, budget: int) -> TooLargeError:
    largest = max(sizes, key=sizes.__getitem__)
    return TooLargeError(
        f"This session's setup is too large for the model: it takes {fixed:,} tokens or more, of the {budget:,} that "
        f"there is room for. The largest part is the {largest}, at {sizes[largest]:,}. Shorten it, or choose a model "
        "with a larger context.",
        REMEDIES[largest],
    )
