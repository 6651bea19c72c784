"""A cast member together with their card, and how a cast is searched by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.library.entries import Character
from bot.memory.keywords.names import is_named
from bot.memory.keywords.word_forms import WORD
from bot.records import CastMember, CastRole


@dataclass(frozen=True, slots=True)
class CastCharacter:
    """A cast member, and their card as it reads now."""

    cast_member: CastMember
    card: Character

    @property
    def id(self) -> int:
        return self.cast_member.id

    @property
    def name(self) -> str:
        """What the story calls them."""
        return self.card.nickname or self.card.name

    @property
    def names(self) -> tuple[str, ...]:
        """Every name under which their lines may stand."""
        return tuple(dict.fromkeys([self.card.name, self.name]))

    @property
    def is_narrator(self) -> bool:
        return self.cast_member.role is CastRole.NARRATOR or self.card.narrator


def by_name(cast: Sequence[CastCharacter], name: str) -> CastCharacter | None:
    """Find the character who has exactly that name or nickname, in any letter case."""
    wanted = name.strip().casefold()
    for character in cast:
        if any(own.casefold() == wanted for own in character.names):
            return character
    return None


def named_in(cast: Sequence[CastCharacter], text: str, language: str) -> list[CastCharacter]:
    """The characters whom the text names, in the order in which it does."""
    positions = {}
    for character in cast:
        found = [name for name in distinct_names(cast, character) if is_named(text, name, language)]
        if found:
            positions[character.id] = min(_position(text, name) for name in found)
    named = [character for character in cast if character.id in positions]
    return sorted(named, key=lambda character: positions[character.id])


def distinct_names(cast: Sequence[CastCharacter], character: CastCharacter) -> list[str]:
    """Their names without the words that others share, so that "Captain Vane" does not call Captain Reed too."""
    owners = Counter(word for other in cast for word in _words(" ".join(other.names)))
    names = []
    for name in character.names:
        own_words = [word for word in WORD.findall(name) if owners[word.casefold()] == 1]
        is_distinct = len(own_words) == len(WORD.findall(name))
        names.append(name if is_distinct or not own_words else " ".join(own_words))
    return names


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))


def _position(text: str, name: str) -> int:
    """About where the name stands. Its first letters are looked for, since it may be inflected."""
    positions = [text.casefold().find(word[:3]) for word in _words(name) - {"the"}]
    return min((position for position in positions if position >= 0), default=len(text))
