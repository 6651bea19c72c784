"""Reads a conversation as a few small queries, so that one telling sentence is not drowned by the rest."""

import math
import threading
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from cachetools import LRUCache

from bot.memory.corpus import Conversation, Passage
from bot.memory.index import ChunkIndex
from bot.memory.keywords.bm25 import Scores
from bot.memory.keywords.languages import ENGLISH
from bot.memory.keywords.terms import Terms, Vocabulary, pairs
from bot.sentences import is_question, sentences

# How many sentences become queries, for each message of: the posts, the last reply, and the turn before that.
QUERIES_BY_TURN = (3, 3, 1)
MOST_QUERIES = 8  # of one turn
CONSIDERED_SENTENCES = 48  # of one turn
LONGEST_QUERY = 400  # characters
QUESTION_FACTOR = 2  # a question is chosen before a statement whose words match up to this much better

_PIECE = regex.compile(rf"\S.{{0,{LONGEST_QUERY}}}(?!\S)|\S{{1,{LONGEST_QUERY}}}")
_WORD = regex.compile(r"(\w+)(?:['’]s\b)?")
_FIRST_PERSON = regex.compile(r"(?i)\b(?:i|me|my|mine|myself)\b")
_SECOND_PERSON = regex.compile(r"(?i)\b(?:you|your|yours|yourself)\b")
# The opening of "Do you remember where I hid it?" or "I wonder who has it", which says nothing of the matter.
_RECOLLECTING = regex.compile(
    r"""\W* (?: (?:i|we|you|do|don['’]?t|can|could|and|so|still|try|to|please) \W+ ){0,4}
    (?: remember | recall | wonder | (?:remind|tell)\ (?:me|us) | think\ (?:back|about|of) ) \W+""",
    regex.IGNORECASE | regex.VERBOSE,
)


class Query(NamedTuple):
    """One sentence to search for."""

    gist: str  # the sentence without the speakers' names, which would outweigh its meaning in a vector
    terms: Terms  # distinct
    weights: Scores  # one for each term
    word_scores: Scores  # one for each row of the index
    phrases: Terms
    subjects: Collection[str]  # the speakers whom it is about
    asks: bool  # it is a question, or tries to remember
    turns_back: int = 0  # 0 for the posts, 1 for the last reply, and so on


class QueryCache:
    """The queries of the turns that were read last, as a turn is searched with several times. Any thread may use it."""

    def __init__(self) -> None:
        self._by_turn: LRUCache[Hashable, list[Query]] = LRUCache(len(QUERIES_BY_TURN) + 2)
        self._lock = threading.Lock()

    def read(self, conversation: Conversation, index: ChunkIndex) -> list[Query]:
        """The most promising sentences of each of the last turns."""
        reader = _QueryReader(conversation.addressee, index)
        queries = []
        for turns_back, (turn, count) in enumerate(zip(_turns(conversation), QUERIES_BY_TURN, strict=False)):
            key = index, conversation.addressee, *turn
            with self._lock:
                if key not in self._by_turn:
                    self._by_turn[key] = reader.read_turn(turn)
                chosen = self._by_turn[key][: count * len(turn)]
            queries += [query._replace(turns_back=turns_back) for query in chosen]
        return queries


def read_queries(conversation: Conversation, index: ChunkIndex) -> list[Query]:
    """Like `QueryCache.read`, for a conversation that is read only once."""
    return QueryCache().read(conversation, index)


def _promise(query: Query) -> float:
    """The 1 stands for what the sentence's meaning may find, which is not known yet."""
    return (1 + float(query.word_scores.max())) * (QUESTION_FACTOR if query.asks else 1)


def _turns(conversation: Conversation) -> Iterator[Sequence[Passage]]:
    """The posts, and then backwards: each reply, and each run of messages between two replies."""
    yield conversation.posts
    run: list[Passage] = []
    for message in reversed(conversation.earlier):
        if message.speaker != conversation.addressee:
            run.insert(0, message)
            continue
        if run:
            yield run
        yield [message]
        run = []
    yield run


def _sentences(turn: Sequence[Passage]) -> list[tuple[str, str]]:
    """Each distinct sentence with its speaker. Of too many, the questions and the latest are kept."""
    spoken = [
        (piece, message.speaker)
        for message in turn
        for sentence in sentences(message.text)
        for piece in _PIECE.findall(sentence)
    ]
    return sorted(dict.fromkeys(reversed(spoken)), key=lambda pair: not is_question(pair[0]))[:CONSIDERED_SENTENCES]


class _QueryReader:
    """Turns sentences into queries for one index."""

    def __init__(self, addressee: str, index: ChunkIndex) -> None:
        self._index = index
        self._vocabulary = Vocabulary(index.language)
        self._addressee = addressee

    def read_turn(self, turn: Sequence[Passage]) -> list[Query]:
        """Its most promising queries, best first."""
        queries = (self._read(sentence, speaker) for sentence, speaker in _sentences(turn))
        return sorted(filter(None, queries), key=_promise, reverse=True)[:MOST_QUERIES]

    def _read(self, sentence: str, speaker: str) -> Query | None:
        """None for a sentence of only small words."""
        asks = is_question(sentence)
        opening = _RECOLLECTING.match(sentence)
        if opening and self._vocabulary.packed(sentence[opening.end() :]):
            sentence = sentence[opening.end() :]
            asks = True
        in_order = self._vocabulary.terms(sentence)
        if not len(in_order):
            return None
        gist, named = self._without_names(sentence, in_order)
        terms = np.unique(in_order)
        rarities = self._index.words.rarities(terms)
        weights = rarities / math.sqrt(max(rarities.sum(), 2))  # a long sentence has more chances to match by accident
        return Query(
            gist=gist,
            terms=terms,
            weights=weights,
            word_scores=self._index.words.scores(terms, weights),
            phrases=pairs(self._vocabulary.terms(gist)),
            subjects=self._index.speakers.keys() & (named | self._meant_by_pronouns(sentence, speaker)) - {""},
            asks=asks,
        )

    def _meant_by_pronouns(self, sentence: str, speaker: str) -> set[str]:
        meant: set[str] = set()
        if self._index.language != ENGLISH:
            return meant
        if _FIRST_PERSON.search(sentence):
            meant.add(speaker)
        if _SECOND_PERSON.search(sentence):
            if speaker == self._addressee:
                meant |= self._index.speakers.keys() - {speaker}
            else:
                meant.add(self._addressee)
        return meant

    def _without_names(self, sentence: str, terms: Terms) -> tuple[str, set[str]]:
        """The sentence with no speaker's name, and the speakers whom it names other than by addressing them."""
        named: set[str] = set()
        if self._index.name_terms.isdisjoint(terms.tolist()):
            return sentence, named

        def replace_name(word: regex.Match[str]) -> str:
            speakers = self._speakers_called(word[1])
            if not speakers:
                return word[0]
            if sentence.startswith((",", ":"), word.end()) or sentence.endswith(", ", 0, word.start()):
                return ""
            named.update(speakers)
            if self._index.language != ENGLISH:
                return ""
            return "I" if word[0] == word[1] else "my"  # as that speaker would have said it

        gist = _WORD.sub(replace_name, sentence)
        return (gist if self._vocabulary.packed(gist) else sentence), named

    def _speakers_called(self, word: str) -> list[str]:
        """The word "Dragon" may stand for the Dragon Queen, but "dragon" does not."""
        terms = frozenset(self._vocabulary.terms(word).tolist())
        if not terms:
            return []
        speakers = self._index.speakers.items()
        return [speaker for speaker, name in speakers if terms == name or (terms < name and word.istitle())]
