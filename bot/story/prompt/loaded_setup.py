"""A session's cast, world and rules, as they read now."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import NotFoundError
from bot.library.entries import Character, LoreEntry, Rule, World
from bot.memory.keywords.languages import ENGLISH
from bot.story.cast.characters import CastCharacter, by_name, named_in
from bot.text import excerpt, join_names


@dataclass(frozen=True, slots=True)
class LoadedSetup:
    """A session's library entries as they read now, and which of its cast is to speak."""

    cast: Sequence[CastCharacter]
    speaker: CastCharacter
    world: World | None
    rules: Sequence[Rule]
    model: str
    attached_worlds: Sequence[World] = ()

    @property
    def character(self) -> Character:
        return self.speaker.card

    @property
    def name(self) -> str:
        return self.speaker.name

    @property
    def cast_names(self) -> str:
        """The names on the cast's cards, as a phrase."""
        return join_names([character.card.name for character in self.cast])

    @property
    def others(self) -> list[CastCharacter]:
        """The cast without the speaker."""
        return [character for character in self.cast if character.id != self.speaker.id]

    @property
    def told_secret(self) -> CastCharacter | None:
        """The one who is told the session's secret: a lone character, or else the narrator."""
        if len(self.cast) == 1:
            return self.cast[0]
        return next((character for character in self.cast if character.is_narrator), None)

    @property
    def known_cards(self) -> list[Character]:
        """The cards that the speaker may read: their own, and for a narrator everyone's."""
        if self.speaker.is_narrator:
            return [self.character, *(other.card for other in self.others)]
        return [self.character]

    def lore_entries(self, cards: Sequence[Character]) -> list[LoreEntry]:
        """The entries of the session's worlds, and of those cards."""
        holders: list[World | Character] = [*filter(None, [self.world]), *self.attached_worlds, *cards]
        attached_lore = [world.lore_as_entry() for world in self.attached_worlds if world.lore]
        return [*attached_lore, *(entry for holder in holders for entry in holder.entries)]


def require_character(setup: LoadedSetup, name: str) -> CastCharacter:
    """The cast member whom a member has named, in full or by a word of their name."""
    exact = by_name(setup.cast, name)
    found = [exact] if exact else named_in(setup.cast, name, ENGLISH)
    if len(found) != 1:
        cast = join_names([character.name for character in setup.cast])
        raise NotFoundError(f"Nobody of the cast is named “{excerpt(name, 80)}”. The cast: {cast}.")
    return found[0]
