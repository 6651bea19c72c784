"""A session with all that its prompts are made from, and the part of it that one character has witnessed."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from bot.errors import ThreadbardError
from bot.library.lore.triggers import is_always_on
from bot.library.macros import INSERTED_CHARACTERS, Macros
from bot.records import (
    WHOLE,
    DerivedKind,
    DerivedText,
    JournalLine,
    Message,
    Persona,
    Pin,
    Player,
    Role,
    SceneMark,
    Session,
    Sheet,
    Sources,
)
from bot.remedies import Remedy
from bot.story.cast import views
from bot.story.cast.characters import CastCharacter
from bot.story.cast.witnessing import ALL_KNOWING, Witness, witness_of
from bot.story.journal.lines import unpack
from bot.story.prompt.loaded_setup import LoadedSetup, require_character
from bot.text import join_names

MAX_PERSONAS = 12  # a public thread can gather more players than a prompt can describe


@dataclass(frozen=True)
class Story:
    """What was read of a session in one transaction. It is the whole story, unless it comes from `witnessed_by`."""

    session: Session
    setup: LoadedSetup
    revision: int = 0  # of the server's changes, when it was read
    players: Sequence[Player] = ()
    pins: Sequence[Pin] = ()
    sheets: Sequence[Sheet] = ()
    derived: Sequence[DerivedText] = ()  # in every view; prompts read `chapters`, `recap` and `journal_lines`
    secret: str = field(default="", repr=False)  # only a reply's prompt may hold it
    messages: Sequence[Message] = ()  # those that are in the prompt verbatim
    answered: Mapping[int, Message] = field(default_factory=dict)  # what those are replies to, by id
    marks: Sequence[SceneMark] = ()
    witness: Witness = ALL_KNOWING

    def witnessed_by(self, character: CastCharacter) -> "Story":
        """The story as that character knows it, with them to speak. Every prompt for a reply is made from this."""
        return replace(self.as_known_to(self._witness_of(character)), setup=replace(self.setup, speaker=character))

    def as_known_to(self, witness: Witness) -> "Story":
        """The story without all that the witness has missed."""
        return replace(
            self,
            witness=witness,
            pins=[pin for pin in self.pins if witness.knows_pin(pin)],
            sheets=[sheet for sheet in self.sheets if witness.knows_sheet(sheet)],
            messages=[message for message in self.messages if message.id in witness],
            answered={id: message for id, message in self.answered.items() if id in witness},
        )

    def sources(self, first: int, last: int) -> Sources:
        """Name those messages as the sources of some work, as they were when the story was read."""
        return Sources(session=self.session.id, first=first, last=last, revision=self.revision)

    @cached_property
    def witnesses(self) -> dict[int, Witness]:
        """What each of the cast has witnessed, by their id."""
        return {character.id: self._witness_of(character) for character in self.setup.cast}

    @property
    def present(self) -> list[CastCharacter]:
        """The characters who are in the scene."""
        return [character for character in self.setup.cast if self.witnesses[character.id].is_present]

    @property
    def has_had_cast(self) -> bool:
        """Whether it has, or once had, more than one character."""
        return len(self.setup.cast) > 1 or any(mark.about is not None for mark in self.marks)

    @cached_property
    def chapters(self) -> list[DerivedText]:
        """The chapters and overviews, written or not."""
        return views.summaries_for(self.witness, self.derived)

    @cached_property
    def journal(self) -> list[DerivedText]:
        """For each chapter, the text that holds its journal lines, written or not."""
        return views.journal_for(self.chapters, self.derived)

    @cached_property
    def journal_lines(self) -> list[JournalLine]:
        return [line for page in self.journal if page.text for line in unpack(page.text)]

    @cached_property
    def recap(self) -> str:
        """What was carried over from the session before."""
        recaps = {text.view: text.text or "" for text in self.derived if text.kind is DerivedKind.RECAP}
        if self.witness.knows_all_carried:
            return recaps.get(WHOLE, "")
        if self.witness.carried_as is None:
            return ""
        return recaps.get(views.carried_view(self.witness.carried_as), recaps.get(WHOLE, ""))

    @property
    def has_past(self) -> bool:
        """Whether anything happened before the live messages."""
        return bool(self.session.live_from or self.recap)

    @property
    def is_opening(self) -> bool:
        """Whether nobody of the cast has written anything but a greeting yet."""
        if self.has_past or self.witness.absences:
            return False
        return all(message.role is not Role.CHARACTER for message in self.messages[1:])

    @cached_property
    def personas(self) -> list[Persona]:
        """Whom the players play."""
        playing = [player for player in self.players if player.plays_character and player.has_character]
        described = set(sorted(playing, key=lambda player: player.member not in self._last_names)[:MAX_PERSONAS])
        return [self.persona_of(player) for player in playing if player in described]

    def persona_of(self, player: Player) -> Persona:
        """Without a persona of their own, a player goes by the name that they last posted under."""
        return player.persona or Persona(self._last_names.get(player.member, player.name))

    @cached_property
    def _last_names(self) -> dict[int | None, str]:
        return {message.author: message.speaker for message in self.messages if message.role is Role.PLAYER}

    @cached_property
    def user(self) -> str:
        """What `{{user}}` stands for. Until someone has a character in the story, that is whoever is seated."""
        seated = [player.speaker for player in self.players if player.plays_character]
        names = [persona.name for persona in self.personas] or seated[:MAX_PERSONAS]
        return join_names(names) or "the player"

    @property
    def names_of_others(self) -> set[str]:
        """Every name that a reply must not speak for. A narrator may voice those who are out of the scene."""
        posted_as = {message.speaker for message in self.messages if message.role is Role.PLAYER}
        seated = {player.speaker for player in self.players if player.plays_character}
        cast = self.present if self.setup.speaker.is_narrator else self.setup.cast
        others = {name for character in cast if character.id != self.setup.speaker.id for name in character.names}
        return posted_as | seated | others | {self.user}

    @property
    def figures(self) -> list[str]:
        """Whom a game master has lately voiced, apart from the players' characters and the cast."""
        voiced = dict.fromkeys(message.speaker for message in self.messages if message.role is Role.FIGURE)
        taken = self.names_of_others.union(*(character.names for character in self.setup.cast))
        return [name for name in voiced if name not in taken][-MAX_PERSONAS:]

    def is_own(self, message: Message) -> bool:
        """Whether the speaker wrote it. A lone character also takes over the replies of the one they replaced."""
        if message.role is not Role.CHARACTER:
            return False
        return message.speaker in self.setup.speaker.names or not self.has_had_cast

    @property
    def unanswered(self) -> Sequence[Message]:
        """The posts and rolls since anyone's last reply. Exits and entrances ask for none."""
        start = len(self.messages)
        while start and self.messages[start - 1].role is not Role.CHARACTER:
            start -= 1
        return [message for message in self.messages[start:] if message.about is None]

    @cached_property
    def to_answer(self) -> Sequence[Message]:
        """What the speaker's reply responds to: the last posts, and the others' replies to them."""
        start = len(self.messages)
        while start and self.messages[start - 1].role is Role.CHARACTER and not self.is_own(self.messages[start - 1]):
            start -= 1
        while start and self.messages[start - 1].role is not Role.CHARACTER:
            start -= 1
        return self.messages[start:]

    @cached_property
    def macros(self) -> Macros:
        """For the prompt's start, which changes seldom: chance is drawn once a session, and the time is the hour."""
        setup, card = self.setup, self.setup.character
        hour = datetime.now().astimezone().replace(minute=0, second=0, microsecond=0)
        names = Macros(char=setup.name, user=self.user, seed=self.session.id, now=hour)
        fields = {
            "charprompt": card.system_prompt,
            "description": card.description,
            "personality": card.personality,
            "scenario": card.scenario,
            "mesexamples": card.examples,
            "charjailbreak": card.post_history,
        }
        always_sent = [
            *(rule.prompt for rule in setup.rules if not rule.mature),
            *([setup.world.system_prompt, setup.world.lore] if setup.world else []),
            *fields.values(),
            *(entry.content for entry in setup.lore_entries([card]) if entry.enabled and is_always_on(entry)),
            self.session.note,
        ]
        names = names.with_variables_of(text[:INSERTED_CHARACTERS] for text in always_sent)
        texts = {name: names.expand(text[:INSERTED_CHARACTERS]) for name, text in fields.items()}
        texts["persona"] = "\n".join(persona.description for persona in self.personas)
        texts["charversion"] = str(card.unused_fields.get("character_version", ""))
        texts["model"] = setup.model
        return replace(names, texts=texts)

    @cached_property
    def turn_macros(self) -> Macros:
        """For the prompt's end: chance is drawn anew, and the time and the last messages are known."""
        last_by_role = {message.role: message.text for message in self.messages}
        texts = {
            "lastmessage": self.messages[-1].text if self.messages else "",
            "lastusermessage": last_by_role.get(Role.PLAYER, ""),
            "lastcharmessage": last_by_role.get(Role.CHARACTER, ""),
        }
        now = datetime.now().astimezone()
        return replace(self.macros, turn_seed=secrets.token_hex(8), now=now, texts={**self.macros.texts, **texts})

    def expand(self, text: str, original: str = "") -> str:
        """Fill in the macros of a text that stands in the prompt's start."""
        return self.macros.expand(text, original)

    def _witness_of(self, character: CastCharacter) -> Witness:
        return ALL_KNOWING if character.is_narrator else witness_of(character.cast_member, self.marks)


def require_present(story: Story, name: str) -> CastCharacter:
    character = require_character(story.setup, name)
    if not story.witnesses[character.id].is_present:
        raise ThreadbardError(f"{character.name} is out of the scene.", Remedy.ENTER_SCENE)
    return character
