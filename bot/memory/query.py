"""Reads a conversation as many small queries, so that one telling sentence is not drowned by the rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from bot.memory.corpus import Conversation, Passage
from bot.memory.index import ChunkIndex
from bot.memory.keywords.terms import Vocabulary
from bot.sentences import is_question, sentences

# For the posts, the last reply, and the two turns before that: how many sentences are searched for.
QUERIES_BY_TURN = (48, 24, 12, 12)
LONGEST_QUERY = 400  # characters

_PIECE = regex.compile(rf"\S.{{0,{LONGEST_QUERY}}}(?!\S)|\S{{1,{LONGEST_QUERY}}}")
_WORD = regex.compile(r"(\w+)(?:['’]s\b)?")
_FIRST_PERSON = frozenset(["i", "me", "my", "mine", "myself"])
_SECOND_PERSON = frozenset(["you", "your", "yours", "yourself"])


class Query(NamedTuple):
    """One sentence to search for."""

    terms: frozenset[int]
    names: frozenset[int]  # those of its terms that are written as proper names, other than the speakers'
    gist: str  # the sentence without the speakers' names, which would outweigh its meaning in a vector
    subjects: frozenset[str]  # the speakers whom it is about
    is_question: bool
    turns_back: int  # 0 for the posts, 1 for the last reply, and so on


def read_queries(conversation: Conversation, index: ChunkIndex) -> list[Query]:
    """A query for each sentence that says something. Later turns come first, and questions within a turn."""
    vocabulary = Vocabulary(index.language)
    players = {post.speaker for post in conversation.posts}
    queries = []
    for turns_back, (turn, limit) in enumerate(zip(_turns(conversation), QUERIES_BY_TURN, strict=False)):
        for sentence, speaker in _sentences(turn)[:limit]:
            listeners = players if speaker == conversation.addressee else {conversation.addressee}
            queries.append(_read(sentence, speaker, listeners, turns_back, index, vocabulary))
    return [query for query in queries if query.terms]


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
    """Each distinct sentence with its speaker: the questions first, and then the latest first."""
    spoken = [
        (piece, message.speaker)
        for message in turn
        for sentence in sentences(message.text)
        for piece in _PIECE.findall(sentence)
    ]
    return sorted(dict.fromkeys(reversed(spoken)), key=lambda pair: not is_question(pair[0]))


def _read(
    sentence: str, speaker: str, listeners: set[str], turns_back: int, index: ChunkIndex, vocabulary: Vocabulary
) -> Query:
    subjects: set[str] = set()
    names: set[int] = set()

    def drop_name(match: regex.Match[str]) -> str:
        word = match[1]
        if word.lower() in _FIRST_PERSON:
            subjects.add(speaker)
        if word.lower() in _SECOND_PERSON:
            subjects.update(listeners)
        terms = frozenset(vocabulary.terms(word))
        # "Dragon" may stand for the Dragon Queen, but "dragon" does not.
        named = [
            speaker
            for speaker, name in index.speakers.items()
            if terms and (terms == name or (terms < name and word.istitle()))
        ]
        addressed = sentence.startswith((",", ":"), match.end()) or sentence.endswith(", ", 0, match.start())
        if not addressed:
            subjects.update(named)
        mid_sentence = sentence[: match.start()].rstrip(", ")[-1:].isalnum()
        if word.istitle() and mid_sentence and not named:
            names.update(terms)
        return "" if named else match[0]

    gist = _WORD.sub(drop_name, sentence)
    return Query(
        terms=frozenset(vocabulary.terms(sentence)),
        names=frozenset(names),
        gist=gist if vocabulary.terms(gist) else sentence,
        subjects=frozenset(subjects - {""}),
        is_question=is_question(sentence),
        turns_back=turns_back,
    )
