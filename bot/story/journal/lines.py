"""Journal lines: how a model's answer becomes them, and how a chapter's lines are stored."""

import functools
import json
import re
from collections.abc import Iterable, Sequence

from bot.memory.keywords.languages import language_of
from bot.memory.keywords.terms import Vocabulary
from bot.records import JournalLine, Message
from bot.text import excerpt

MOST_LINES = 40  # from one request
SUBJECT_LENGTH = 80
FACT_LENGTH = 300
CLEARLY_BETTER = 2  # shared words by which another message must beat the cited one to be taken as the source

_BULLET = re.compile(r"^\s*(?:[-*•>]\s+|\d+[.)]\s+)*")
_NUMBER = re.compile(r"\d{1,6}")
_MARKUP = ' *_`"“”'


def read_answer(answer: str, messages: Sequence[Message]) -> list[JournalLine]:
    """The sound lines of a model's answer about those messages, in story order. A bad line is dropped alone."""
    texts = [str(message) for message in messages]
    vocabulary = Vocabulary(language_of(" ".join(texts)))
    terms_by_message = [set(vocabulary.terms(text)) for text in texts]
    chapter_terms = set[int]().union(*terms_by_message)
    chapter_text = "\n".join(texts).casefold()

    lines: dict[tuple[str, str], JournalLine] = {}
    for subject, fact, number in filter(None, map(_fields, answer.splitlines())):
        subject_terms = set(vocabulary.terms(subject))
        is_in_chapter = subject_terms <= chapter_terms if subject_terms else _has_words(chapter_text, subject)
        if not is_in_chapter or not 1 <= number <= len(messages):
            continue
        source = _source(set(vocabulary.terms(fact)) | subject_terms, number - 1, terms_by_message)
        line = JournalLine(subject=subject, fact=fact, message=messages[source].id)
        lines.setdefault((subject.casefold(), fact.casefold()), line)
    return sorted(list(lines.values())[:MOST_LINES], key=lambda line: line.message)


def pack(lines: Iterable[JournalLine]) -> str:
    """A chapter's lines as the text of its derived row."""
    return json.dumps([[line.subject, line.fact, line.message] for line in lines], ensure_ascii=False)


@functools.lru_cache(maxsize=5000)
def unpack(text: str) -> tuple[JournalLine, ...]:
    """The lines in a derived row's text. Cached, since every turn reads them all."""
    return tuple(JournalLine(subject=subject, fact=fact, message=id) for subject, fact, id in json.loads(text))


def _fields(line: str) -> tuple[str, str, int] | None:
    """Read `subject | fact | number`, also as a list item or a table's row."""
    fields = [field.strip(_MARKUP) for field in _BULLET.sub("", line).replace("｜", "|").strip(" |").split("|")]
    if len(fields) == 4 and fields[0].isdecimal():  # the model has numbered its own lines
        del fields[0]
    if len(fields) != 3 or not all(fields):
        return None
    number = _NUMBER.search(fields[2])
    if not number or len(fields[0]) > SUBJECT_LENGTH:
        return None
    return fields[0], excerpt(fields[1], FACT_LENGTH), int(number[0])


def _has_words(text: str, words: str) -> bool:
    """For a subject made only of common words, such as a character called Will."""
    return bool(re.search(rf"\b{re.escape(words.casefold())}\b", text))


def _source(terms: set[int], cited: int, terms_by_message: Sequence[set[int]]) -> int:
    """The index of the cited message, unless another clearly says more of the line. Small models often cite wrongly."""
    shared = [len(terms & message_terms) for message_terms in terms_by_message]
    best = max(range(len(shared)), key=lambda index: (shared[index], -abs(index - cited)))
    if not shared[cited] or shared[best] >= shared[cited] + CLEARLY_BETTER:
        return best
    return cited
