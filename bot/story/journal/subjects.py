"""How each subject of the journal stands. It is read off the lines each time, and nothing merged is stored."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bot.llm.tokens import clip_tokens, count_tokens
from bot.memory.keywords.languages import language_of
from bot.memory.keywords.terms import Vocabulary
from bot.records import JournalLine, Sheet

SHEET_SHARE = 0.75  # of the journal's tokens in a prompt

_ARTICLES = ("the", "a", "an")


@dataclass(slots=True)
class Subject:
    """A person, place, thing, promise or quest, with all that the journal has on it."""

    name: str
    sheet: Sheet | None = None
    lines: list[JournalLine] = field(default_factory=list)  # in story order

    @property
    def current_lines(self) -> list[JournalLine]:
        """The lines that the sheet does not outrank."""
        since = self.sheet.since if self.sheet else 0
        return [line for line in self.lines if line.message > since]

    @property
    def latest(self) -> str:
        """The last word on it."""
        current = self.current_lines
        return self.sheet.text if self.sheet and not current else current[-1].fact


@functools.lru_cache(maxsize=20_000)
def subject_key(name: str) -> str:
    """A subject's name as it is compared: the same for "The Brass Key" and "brass key"."""
    words = name.casefold().split()
    if len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    return " ".join(words)


def by_subject(lines: Iterable[JournalLine], sheets: Iterable[Sheet]) -> dict[str, Subject]:
    """Gather sheets and lines, which come in story order, under their subjects' keys."""
    subjects = {sheet.key: Subject(sheet.subject, sheet) for sheet in sheets}
    for line in lines:
        key = subject_key(line.subject)
        if key not in subjects:
            subjects[key] = Subject(line.subject)
        subjects[key].lines.append(line)
    return subjects


def relevant(subjects: Iterable[Subject], players: Sequence[str], exchange: str) -> list[Subject]:
    """The players' characters, then the subjects that the exchange names in full, then those it names in part."""
    language = language_of(exchange)
    vocabulary = Vocabulary(language)
    said = set(vocabulary.terms(exchange))
    played = [_terms(name, language) for name in players]
    player_keys = set(map(subject_key, players))

    def relevance(subject: Subject) -> float:
        terms = _terms(subject.name, language)
        if subject_key(subject.name) in player_keys or (terms and any(terms <= name for name in played)):
            return 2.0
        if not terms:
            return float(subject.name in exchange)
        return len(terms & said) / len(terms)

    scored = [(relevance(subject), subject) for subject in subjects]
    return [subject for score, subject in sorted(scored, key=lambda pair: -pair[0]) if score > 0]


def within_budget(subjects: Sequence[Subject], budget: int) -> str:
    """A paragraph for each subject that fits: its sheet, then its later lines with the newest last.

    The subjects take turns at the budget, newest line first, so that one with a long past crowds out no other.
    """
    sheets = _fitted_sheets(subjects, int(budget * SHEET_SHARE))
    waiting = [subject.current_lines for subject in subjects]
    shown: list[list[str]] = [[] for _ in subjects]
    budget -= sum(
        count_tokens(f"{subject.name}: {sheet}") for subject, sheet in zip(subjects, sheets, strict=True) if sheet
    )
    while budget > 0 and any(waiting):
        for subject, sheet, lines, facts in zip(subjects, sheets, waiting, shown, strict=True):
            if not lines or budget <= 0:
                continue
            fact = lines.pop().fact
            is_first = not (sheet or facts)
            cost = count_tokens(f"{subject.name}:\n- {fact}" if is_first else f"\n- {fact}")
            if cost > budget:
                lines.clear()  # an older line without this one would tell a state that has passed
            else:
                facts.insert(0, f"- {fact}")
                budget -= cost
    paragraphs = [
        "\n".join([f"{subject.name}: {sheet}".strip(), *facts])
        for subject, sheet, facts in zip(subjects, sheets, shown, strict=True)
        if sheet or facts
    ]
    return "\n".join(paragraphs)


def _fitted_sheets(subjects: Sequence[Subject], budget: int) -> list[str]:
    """Each subject's sheet, or "". Short ones stay whole, and long ones share what those leave."""
    texts = [subject.sheet.text if subject.sheet else "" for subject in subjects]
    shortest_first = sorted((index for index, text in enumerate(texts) if text), key=lambda index: len(texts[index]))
    for done, index in enumerate(shortest_first):
        heading = count_tokens(f"{subjects[index].name}:\n")
        share = budget // (len(shortest_first) - done) - heading
        texts[index] = clip_tokens(texts[index], share) if share > 0 else ""
        budget -= heading + count_tokens(texts[index])
    return texts


@functools.lru_cache(maxsize=20_000)
def _terms(name: str, language: str) -> frozenset[int]:
    return frozenset(Vocabulary(language).terms(name))
