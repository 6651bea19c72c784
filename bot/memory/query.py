"""Reads a post as several small queries, so that one telling sentence is not drowned by the rest."""

from typing import NamedTuple

import regex

from bot.memory.chunks import sentences
from bot.memory.keywords.bm25 import KeywordIndex
from bot.memory.keywords.terms import Vocabulary

MAX_CLUES = 64

_WORD = regex.compile(r"(\w+)(?:['’]s\b)?")
_ASKS = regex.compile(r"[?？]\W*$")


class Clue(NamedTuple):
    terms: frozenset[int]
    names: frozenset[int]  # those of its terms that are written as proper names, other than the speakers'
    gist: str  # the sentence without the speakers' names, which would outweigh its meaning in a vector
    subjects: frozenset[str]  # the speakers whom it is about
    asks: bool


def read_clues(query: str, concordance: KeywordIndex) -> list[Clue]:
    """A clue for each sentence that says something: the questions first, and then the latest first."""
    vocabulary = Vocabulary()
    latest_first = sorted(dict.fromkeys(reversed(sentences(query))), key=lambda sentence: not _ASKS.search(sentence))
    clues = (_read(sentence, concordance, vocabulary) for sentence in latest_first[:MAX_CLUES])
    return [clue for clue in clues if clue.terms]


def _read(sentence: str, concordance: KeywordIndex, vocabulary: Vocabulary) -> Clue:
    subjects: set[str] = set()
    names: set[int] = set()

    def drop_name(match: regex.Match[str]) -> str:
        word = match[1]
        terms = frozenset(vocabulary.terms(word))
        # "Dragon" may stand for the Dragon Queen, but "dragon" does not.
        named = [
            speaker
            for speaker, name in concordance.speakers.items()
            if terms and (terms == name or (terms < name and word.istitle()))
        ]
        addressed = sentence.startswith((",", ":"), match.end()) or sentence.endswith(", ", 0, match.start())
        if not addressed:
            subjects.update(named)
        mid_sentence = sentence[: match.start()].rstrip(", ")[-1:].isalnum()
        if word.istitle() and mid_sentence and not named:
            names.update(terms)
        return "" if named else match[0]

    terms = frozenset(vocabulary.terms(sentence))
    gist = _WORD.sub(drop_name, sentence)
    if not vocabulary.terms(gist):
        gist = sentence
    return Clue(terms, frozenset(names), gist, frozenset(subjects), asks=bool(_ASKS.search(sentence)))
