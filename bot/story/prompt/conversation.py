"""A story as the conversation that a model is sent. All of it is pure."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise

from bot.library.lore.budget import SentLore
from bot.llm.request import ChatMessage
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.memory.corpus import Recalled
from bot.records import Message, Role
from bot.story.prompt.marked_lines import LABEL_TOKENS, MARKED_ROLES, attributed, marked, without_labels
from bot.story.prompt.story import Story
from bot.story.prompt.system import Frame
from bot.story.prompt.templates import fill, paragraphs, templates
from bot.text import excerpt

QUOTE_TOKENS = 50


@dataclass(frozen=True, slots=True)
class Notes:
    """What changes with every turn, and so comes last."""

    lore: Sequence[SentLore] = ()
    recalled: Sequence[Recalled] = ()
    journal: str = ""
    direction: str = ""
    continuing: bool = False
    with_secret: bool = False


def weight(message: Message) -> int:
    """The tokens that a message takes in a prompt, with the quote of what it answers."""
    if message.role in MARKED_ROLES:
        return message.tokens + LABEL_TOKENS
    return message.tokens + (QUOTE_TOKENS + 10 if message.answers else 0)


def conversation(story: Story, frame: Frame, notes: Notes, room: int) -> list[ChatMessage]:
    """One system message, then alternating turns that start and end with the user."""
    lines = [
        _line(story, message, previous, room) for previous, message in pairwise([None, *story.messages]) if message
    ]
    split = len(lines) - len(story.to_answer)
    opens_with_reply = split > 0 and lines[0].role == "assistant"
    before_each = _lore_before_each(lines, notes.lore)
    lines_with_lore = [[ChatMessage("user", lore), line] for lore, line in zip(before_each, lines, strict=True)]
    posts = paragraphs(*(line.text for line in chain(*lines_with_lore[split:])))
    lines = [line for line in chain(*lines_with_lore[:split]) if line.text.strip()]
    if opens_with_reply or (lines and lines[0].role == "assistant") or not (lines or posts):
        lines.insert(0, ChatMessage("user", templates().resumes if story.has_past else templates().begins))
    lines.append(ChatMessage("user", _last_turn(story, frame, notes, posts)))
    turns = [
        ChatMessage(role, paragraphs(*(line.text for line in run)))
        for role, run in groupby(lines, lambda line: line.role)
    ]
    system = paragraphs(frame.system, frame.secret) if notes.with_secret else frame.system
    return [ChatMessage("system", system), *turns]


def recalled_text(passages: Sequence[Recalled]) -> str:
    """The passages, each a paragraph, under headings that say how long ago they were."""
    sections = []
    for age, group in groupby(passages, lambda passage: passage.age):
        sections.append(fill(templates().recalled_age, paragraphs(*map(str, group)), age=str(age)))
    return paragraphs(*sections)


def _lore_before_each(lines: Sequence[ChatMessage], lore: Sequence[SentLore]) -> list[str]:
    """For each line, the lore that stands just before it. What is deeper than the conversation stands at its start."""
    texts: list[list[str]] = [[] for _ in lines]
    for sent in lore:
        if lines and sent.entry.chat_depth:
            texts[max(len(lines) - sent.entry.chat_depth, 0)].append(sent.text)
    return [fill(templates().instruction, "\n".join(before)) for before in texts]


def _line(story: Story, message: Message, previous: Message | None, room: int) -> ChatMessage:
    """A message as the model is sent it. The speaker's own replies are the assistant's, and all else the user's."""
    text = _text(story, message, previous)
    if weight(message) > room:
        text = _abridged(text, room)
    return ChatMessage("assistant" if story.is_own(message) else "user", text)


def _text(story: Story, message: Message, previous: Message | None) -> str:
    if message.role in MARKED_ROLES:
        return marked(message)
    if message.role is Role.EVENT:
        return fill(templates().event, message.text)
    if message.role is Role.CHARACTER and message.speaker in story.setup.speaker.names:
        return message.text
    text = attributed(message.text, message.speaker) if message.role.is_post else message.text
    if text != message.text:
        message = replace(message, text=text)
    return without_labels(_under_name(story, message, previous))


def _under_name(story: Story, message: Message, previous: Message | None) -> str:
    if message.role is Role.CHARACTER and message.whisper_to is not None and story.has_had_cast:
        return fill(templates().cast.whispered, message.text, speaker=message.speaker)
    answered = story.answered.get(message.answers or 0)
    if not answered or answered == previous:
        return str(message)
    quote = clip_tokens(excerpt(str(answered), 180), QUOTE_TOKENS)
    return fill(templates().answering, message.text, speaker=message.speaker, quote=quote)


def _abridged(text: str, room: int) -> str:
    """Cut the middle out of a text. The end is kept, because that is where a post says what it wants answered."""
    half = room // 2
    start = clip_tokens(text, half)
    end = text[max(len(start), len(text) - half * CHARACTERS_PER_TOKEN) :]
    excess = bisect_left(range(len(end)), True, key=lambda cut: count_tokens(end[cut:]) <= half)
    return fill(templates().clipped, f"{start} […] {end[excess:]}")


def _last_turn(story: Story, frame: Frame, notes: Notes, posts: str) -> str:
    """The last user message. What is known comes before the posts, or a small model answers that instead."""
    words = templates()
    cue = words.continuation if notes.continuing else words.go_on.format(char=story.setup.name)
    known = [sent.text for sent in notes.lore if sent.entry.chat_depth is None or not story.messages]
    after_posts = [sent.text for sent in notes.lore if sent.entry.chat_depth == 0 and story.messages]
    return paragraphs(
        fill(words.relevant_lore, "\n".join(known)),
        fill(words.recalled, without_labels(recalled_text(notes.recalled))),
        fill(words.journal.notes, notes.journal),
        frame.scene,
        posts,
        fill(words.instruction, "\n".join(after_posts)),
        frame.closing,
        fill(words.direction, without_labels(notes.direction)),
        cue if notes.continuing or not posts else "",
    )
