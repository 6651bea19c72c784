"""The text of each section of a prompt, which `system.py` fits together. All of it is pure."""

from collections.abc import Callable
from dataclasses import replace

from bot.library.macros import example_blocks
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.story.cast.characters import CastCharacter
from bot.story.cast.speakers import whisper_to_answer
from bot.story.prompt.chapter_tree import chapter_tree, cost, count_fitting, readable
from bot.story.prompt.story import Story
from bot.story.prompt.templates import fill, paragraphs, templates
from bot.story.prompt.window import fit_lines
from bot.text import join_names, without_embedded_files


def truncated(text: str, length: int) -> str:
    return without_embedded_files(text)[:length]


def base_text(story: Story, expand: Callable[[str, str], str], mature: bool) -> str:
    """The instructions that open the system message."""
    words, setup = templates(), story.setup
    template = words.narrator_base if setup.speaker.is_narrator else words.base
    own = template.format(char=setup.name)
    return paragraphs(
        expand(setup.character.system_prompt, own).strip() or own,
        f"{words.table.format(char=setup.name)} {words.lengths[story.session.length]}",
        words.game_master.table if any(player.is_game_master for player in story.players) else "",
        words.mature_audience if mature else words.general_audience,
    )


def world_text(name: str, text: str) -> str:
    """The world's section. One with no text gets a sentence instead of an empty heading."""
    if not name:
        return ""
    return fill(templates().world, text, name=name) or templates().world_name.format(name=name)


def card_text(story: Story, max_length: int) -> str:
    """The speaker's card, with at most `max_length` characters of each field."""
    words, character = templates(), story.setup.character
    return paragraphs(
        story.expand(truncated(character.description, max_length)),
        fill(words.personality, story.expand(truncated(character.personality, max_length))),
        fill(words.scenario, story.expand(truncated(character.scenario, max_length))),
    )


def cast_text(story: Story, share: int) -> str:
    """The rest of the cast: a narrator gets their cards, and any other character only their names and intros."""
    words, setup = templates(), story.setup
    if not setup.speaker.is_narrator:
        lines = [f"- {_introduction(other)}" for other in setup.others]
        return fill(words.cast.others, fit_lines(lines, share), char=setup.name)
    cards = []
    for other in setup.others:
        theirs = replace(story, setup=replace(setup, speaker=other))
        text = paragraphs(card_text(theirs, share * CHARACTERS_PER_TOKEN), other.cast_member.intro)
        cards.append(words.cast.card.format(name=other.card.name, text=text) + "\n")
    return fill(words.cast.cards, fit_lines(cards, share))


def _introduction(character: CastCharacter) -> str:
    """What the others of the cast are told of a character."""
    if character.is_narrator:
        return templates().cast.narrator.format(name=character.name)
    return f"{character.name}: {character.cast_member.intro}".rstrip(": ")


def secret_text(story: Story, share: int) -> str:
    if not story.secret or story.setup.speaker != story.setup.told_secret:
        return ""
    return fill(templates().game_master.secret, clip_tokens(story.expand(story.secret), share))


def figures_cue(story: Story) -> str:
    """Tells whoever plays the minor figures which of the names in the conversation are not the players'."""
    if story.setup.others and not story.setup.speaker.is_narrator:
        return ""
    return fill(templates().game_master.figures, join_names(story.figures))


def whose_turn_cue(story: Story) -> str:
    """In a cast: who is here, and whose turn it is. It changes often, so it stays out of the system message."""
    words, speaker = templates().cast, story.setup.speaker
    if not story.setup.others:
        return ""
    company = [other.name for other in story.present if other.id != speaker.id and not other.is_narrator]
    cues = [fill(words.present, join_names(company)) or words.alone, words.turn.format(char=speaker.name)]
    if whisper_to_answer(speaker, story.messages):
        cues.append(words.whisper)
    return fill(templates().instruction, " ".join(cues))


def persona_lines(story: Story) -> list[str]:
    lines = []
    for persona in story.personas:
        description = f": {persona.description}" if persona.description else ""
        lines.append(f"- {persona.name}{description}")
    return lines


def fitted_summaries(story: Story, share: int) -> tuple[str, int]:
    """The newest summaries that fit, and their tokens."""
    chapters = readable(chapter_tree(story.chapters))
    shown = chapters[len(chapters) - count_fitting(list(map(cost, chapters)), share) :]
    if chapters and not shown:
        return clip_tokens(chapters[-1].text or "", share), share
    return paragraphs(*(chapter.text or "" for chapter in shown)), sum(map(cost, shown))


def fitted_examples(story: Story, text: str, share: int) -> str:
    """The example conversations that fit. One player speaks their lines, however many are playing."""
    speaker = story.personas[0].name if story.personas else story.user
    shown = []
    for sample in example_blocks(text):
        block = story.expand(sample).replace(f"{story.user}:", f"{speaker}:")
        share -= count_tokens(block) + 1
        if share < 0:
            break
        shown.append(block)
    return paragraphs(*shown)
