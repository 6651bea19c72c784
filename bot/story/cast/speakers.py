"""Decides who answers, without asking a model."""

import re
from collections.abc import Mapping, Sequence

from bot.memory.keywords.languages import language_of
from bot.memory.keywords.word_forms import WORD
from bot.records import NO_CHARACTER, Message, Role
from bot.story.cast.characters import CastCharacter, by_name, named_in

MOST_SPEAKERS = 2
LONGEST_POST = 4000  # characters that are searched for names

_CLAUSE_END = re.compile(r"""[,:;.!?…—–"“”«»*\n，。！？、：「」]+""")
_SPOKEN_TO = re.compile(r"(?:\b(?:to|towards?|asks?|tells?)\s+|@)((?:the\s+)?\w+(?:\s\w+)?)", re.IGNORECASE)
_CALLING_WORDS = frozenset(
    WORD.findall("hey hi hello oh o so and but well please now you dear sorry thanks yes no the")
)


def choose_speakers(
    present: Sequence[CastCharacter],
    messages: Sequence[Message],
    unanswered: Sequence[Message],
    answered: Mapping[int, Message],
) -> list[CastCharacter]:
    """Those of the present characters who reply to the unanswered posts, in order. Empty if nobody heard them."""
    whispers = [post for post in unanswered if post.whisper_to is not None]
    open_posts = [post for post in unanswered if post.whisper_to is None]
    listeners = [character for post in whispers for character in present if hears_whisper(character, post)]
    calls = [(post, _called_by(post, present, answered)) for post in open_posts]
    called = [character for _, characters in calls for character in characters]
    callers = {post.author for post, characters in calls if characters}
    if called and any(post.author not in callers for post in open_posts):  # the others' posts need an answer too
        called += [character for character in present if character.is_narrator]
    speakers = _distinct([*listeners, *called])[: max(MOST_SPEAKERS, len(_distinct(listeners)))]
    if speakers or not present or (whispers and not open_posts):
        return speakers
    return [default_speaker(present, messages)]


def default_speaker(present: Sequence[CastCharacter], messages: Sequence[Message]) -> CastCharacter:
    """Who replies when nobody is called: the narrator, or else whoever spoke last."""
    for character in present:
        if character.is_narrator:
            return character
    for message in reversed(messages):
        spoke = by_name(present, message.speaker) if message.role is Role.CHARACTER else None
        if spoke:
            return spoke
    return present[0]


def hears_whisper(character: CastCharacter, post: Message) -> bool:
    """Whether the whisper is theirs to answer. A narrator answers for the figures who are not in the cast."""
    return post.whisper_to == character.id or (character.is_narrator and post.whisper_to == NO_CHARACTER)


def whisper_to_answer(character: CastCharacter, messages: Sequence[Message]) -> Message | None:
    """The whisper that they have had since they last spoke. Their reply is then as secret as it was."""
    for message in reversed(messages):
        if message.role is Role.CHARACTER and message.speaker in character.names:
            break
        if message.role is not Role.CHARACTER and hears_whisper(character, message):
            return message
    return None


def _called_by(post: Message, present: Sequence[CastCharacter], answered: Mapping[int, Message]) -> list[CastCharacter]:
    """The character whose message the post replies to; or else those it names, the addressed before the others."""
    if not post.role.is_post or len(present) < 2:  # someone who is alone in the scene answers without being called
        return []
    replied_to = answered.get(post.answers or 0)
    if replied_to and replied_to.role is Role.CHARACTER:
        character = by_name(present, replied_to.speaker)
        if character:
            return [character]
    text = post.text[:LONGEST_POST]
    language = language_of(text)
    named = named_in(present, text, language)
    if len(named) < 2:
        return named
    addresses = [clause for clause in _CLAUSE_END.split(text) if _is_address(clause, named)]
    addresses += [_first_name_words(words, named) for words in _SPOKEN_TO.findall(text)]
    return [*named_in(present, ", ".join(addresses), language), *named]


def _is_address(clause: str, named: Sequence[CastCharacter]) -> bool:
    """Whether a clause is nothing but a call, as in "Well, Mira, what now?" or "Hey Mira and Bram!"."""
    words = set(WORD.findall(clause.casefold())) - _CALLING_WORDS
    return len(words) == 1 or words <= _name_words(named)


def _first_name_words(text: str, named: Sequence[CastCharacter]) -> str:
    """The name that the text starts with, if it does: "tell Mira" calls her, and "to find Mira" does not."""
    words = [word for word in WORD.findall(text) if word.casefold() != "the"]
    return " ".join(words) if words and words[0].casefold() in _name_words(named) else ""


def _name_words(characters: Sequence[CastCharacter]) -> set[str]:
    return {word for character in characters for name in character.names for word in WORD.findall(name.casefold())}


def _distinct(characters: Sequence[CastCharacter]) -> list[CastCharacter]:
    return list({character.id: character for character in characters}.values())
