"""The prompts that ask for a summary or for journal lines. All of it is pure."""

import functools
import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bot.llm.request import ChatMessage
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.memory.keywords.languages import sure_language_of
from bot.records import Message, Role
from bot.story.prompt.templates import fill, paragraphs, templates
from bot.text import excerpt, join_names

NAME_LENGTH = 80
WHO_TOKENS = 70  # for saying who is who. With more names than fit, it is left unsaid.
TOKENS_PER_JOURNAL_LINE = 35  # of the material
FEWEST_JOURNAL_LINES, MOST_JOURNAL_LINES = 5, 30

Material = Sequence[Message | str]  # messages, and summaries that stand in for older ones


@dataclass(frozen=True, slots=True)
class RequestContext:
    """What a request needs of the session, beside its material."""

    audience: str  # the line that the session's replies get, so that a model which plays a story will also read it
    narrators: Collection[str]


def quoted(material: Material, limit: int) -> str:
    """The material within so many tokens, as a summary's request shows it."""
    return _marked_lines(material, itertools.repeat(">"), limit)


def summary_turns(
    material: Material, context: RequestContext, brief: str, *, limit: int, words: int
) -> list[ChatMessage]:
    """Ask for a summary in so many words, of at most `limit` tokens of the material."""
    wording, language = templates(), _language(material)
    messages = _messages(material)
    request = wording.material.format(
        text=quoted(material, limit),
        who=_who_is_who(messages, context.narrators, opening=wording.who.speakers) if messages else "",
        brief=brief,
        words=words,
        language=language,
    )
    return _turns(wording.summariser, context, language, request)


def journal_turns(messages: Sequence[Message], context: RequestContext, *, limit: int) -> list[ChatMessage]:
    """Ask for the journal lines of at most `limit` tokens of the messages, which are numbered from 1."""
    wording, language = templates().journal, _language(messages)
    text = _marked_lines(messages, (f"{number}." for number in itertools.count(1)), limit)
    lines = count_tokens(text) // TOKENS_PER_JOURNAL_LINE
    request = wording.request.format(
        text=text,
        who=_who_is_who(messages, context.narrators),
        lines=min(max(lines, FEWEST_JOURNAL_LINES), MOST_JOURNAL_LINES),
        language=language,
    )
    return _turns(wording.keeper, context, language, request)


def is_sample_line(line: str) -> bool:
    """Whether a line of an answer has the fact of the request's sample, which happened in no story."""
    samples = [sample.split("|") for sample in templates().journal.request.splitlines() if sample.count("|") == 2]
    return any(fact.strip() in line for _, fact, number in samples if number.strip().isdecimal())


def instruction_tokens() -> int:
    """The room that either request takes beside its material. It is counted, as the operator may have reworded it."""
    wording = templates()
    brief = max(wording.briefs.model_dump().values(), key=len)
    summary = paragraphs(wording.summariser, wording.material, brief)
    journal = paragraphs(wording.journal.keeper, wording.journal.request)
    audience = max(wording.general_audience, wording.mature_audience, key=len)
    return _tokens(paragraphs(max(summary, journal, key=len), audience, wording.language)) + WHO_TOKENS


@functools.cache
def _tokens(wording: str) -> int:
    return count_tokens(wording)


def _turns(task: str, context: RequestContext, language: str, request: str) -> list[ChatMessage]:
    system = paragraphs(task, context.audience, templates().language.format(language=language))
    return [ChatMessage("system", system), ChatMessage("user", request)]


def _marked_lines(material: Material, marks: Iterable[str], limit: int) -> str:
    """A line for each text, so that none can pass for an instruction or for another speaker's."""
    lines = (" ".join(str(part)[: limit * CHARACTERS_PER_TOKEN].split()) for part in material)
    return clip_tokens("\n".join(f"{mark} {line}" for line, mark in zip(lines, marks, strict=False)), limit)


def _messages(material: Material) -> list[Message]:
    return [part for part in material if isinstance(part, Message)]


def _language(material: Material) -> str:
    """The language's name where it is sure, since a small model otherwise answers in English.

    Messages count before summaries, which may themselves be in the wrong language.
    """
    texts = [message.text for message in _messages(material)] or map(str, material)
    language = sure_language_of(" ".join(texts))
    return language.title() if language else templates().unknown_language


def _who_is_who(messages: Sequence[Message], narrators: Collection[str], opening: str = "") -> str:
    """Says who plays and who narrates. It names only speakers of the messages, which may be one character's view."""
    wording = templates().who
    players = [message.speaker for message in messages if message.role is Role.PLAYER]
    tellers = [message.speaker for message in messages if message.speaker in narrators]
    sentences = [opening, fill(wording.narrator, _listed(tellers)), fill(wording.players, _listed(players))]
    while count_tokens(" ".join(sentences)) > WHO_TOKENS:
        sentences.pop()
    return " ".join(filter(None, sentences))


def _listed(names: Iterable[str]) -> str:
    """Each name once, in quotes, since members choose them."""
    return join_names([f"“{excerpt(name, NAME_LENGTH)}”" for name in dict.fromkeys(names)])
