"""Options that complete as a member types. A command gets one by its parameter's type, such as `SessionId`.

Discord's client sometimes sends a choice's label instead of its value. So where the two differ, an option uses
`LabelledAutocomplete` or `SuffixedAutocomplete`, which turn the label back into the value.
"""

import itertools
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from discord import Interaction, app_commands

from bot.errors import ThreadbardError
from bot.records import Actor, Kind, SessionHeading
from bot.story.engine import Engine
from bot.story.sessions.cast import CastListing
from bot.text import age, excerpt
from cogs.command_support.access import actor_of
from cogs.command_support.family import CommandFamily
from cogs.ui.markup import session_title

MAX_CHOICES = 25
MAX_MATCHES_RANKED = 500
CHOICE_LENGTH = 100
SEPARATOR = " · "


@dataclass(frozen=True, slots=True)
class ChoiceRequest:
    """A member's request for choices."""

    engine: Engine
    actor: Actor
    interaction: Interaction
    typed: str


@dataclass(frozen=True, slots=True)
class Choice:
    """What the member sees, and what the command gets."""

    label: str
    value: str

    @property
    def shown(self) -> str:
        """The label within Discord's limit. One that ends with its value keeps that end."""
        suffix = SEPARATOR + self.value
        if self.label.endswith(suffix):
            return excerpt(self.label.removesuffix(suffix), CHOICE_LENGTH - len(suffix)) + suffix
        return excerpt(self.label, CHOICE_LENGTH)


Choices = Iterable[Choice]


class Autocomplete(app_commands.Transformer[Any]):
    """Offers the choices that hold what has been typed, those that start with it first."""

    def __init__(self, list_choices: Callable[[ChoiceRequest], Awaitable[Choices]]) -> None:
        self._list_choices = list_choices

    async def autocomplete(self, interaction: Interaction, typed: Any, /) -> list[app_commands.Choice[Any]]:
        wanted = typed.strip().casefold()
        choices = await self._choices(interaction, typed)
        matches = (choice for choice in choices if wanted in f"{choice.label} {choice.value}".casefold())
        ranked = list(itertools.islice(matches, MAX_MATCHES_RANKED if wanted else MAX_CHOICES))
        ranked.sort(key=lambda choice: not choice.label.casefold().startswith(wanted))
        return [app_commands.Choice(name=choice.shown, value=choice.value) for choice in ranked[:MAX_CHOICES]]

    async def transform(self, interaction: Interaction, sent: str, /) -> str:
        return sent

    async def _choices(self, interaction: Interaction, typed: str) -> Choices:
        """All that can be chosen: nothing, if the member may not see it or it cannot be read."""
        family = getattr(interaction.command, "binding", None)
        assert isinstance(family, CommandFamily), "every slash command is a method of its family"
        request = ChoiceRequest(engine=family.engine, actor=actor_of(interaction), interaction=interaction, typed=typed)
        try:
            return await self._list_choices(request)
        except ThreadbardError:
            return []


class LabelledAutocomplete(Autocomplete):
    """For labels that stay the same, so that one which is sent can be looked up."""

    async def transform(self, interaction: Interaction, sent: str, /) -> str:
        choices = list(await self._choices(interaction, sent))
        if any(choice.value == sent for choice in choices):
            return sent
        values = [choice.value for choice in choices if choice.shown == sent]
        return values[0] if len(values) == 1 else sent


class SuffixedAutocomplete(Autocomplete):
    """For labels that change or repeat. They are made by `suffixed`, and so end with their value."""

    async def transform(self, interaction: Interaction, sent: str, /) -> str:
        return sent.rpartition(SEPARATOR)[2]


def suffixed(text: str, value: str) -> Choice:
    return Choice(label=text + SEPARATOR + value, value=value)


def names(texts: Iterable[str]) -> Choices:
    """Choices whose label is their value."""
    return [Choice(label=text, value=text) for text in texts]


def session_choice(session: SessionHeading, *, hidden: bool = False) -> Choice:
    name = "A private session" if hidden else session_title(session)
    return suffixed(name + SEPARATOR + age(session.used_at), session.id)


async def entry_names(kind: Kind, request: ChoiceRequest) -> Choices:
    listings = await request.engine.catalog.listings(request.actor.guild, kind)
    return names(listing.name for listing in listings)


def _cast_names(fits: Callable[[CastListing], bool]) -> Autocomplete:
    """Offers those of the session's cast who fit."""

    async def list_choices(request: ChoiceRequest) -> Choices:
        return names(
            listing.character.name for listing in await request.engine.cast.listed(request.actor) if fits(listing)
        )

    return Autocomplete(list_choices)


async def _models(request: ChoiceRequest) -> Choices:
    return names(model for model in request.engine.setups.models if len(model) <= CHOICE_LENGTH)


async def _sessions(request: ChoiceRequest) -> Choices:
    return map(session_choice, await request.engine.sessions.visible_headings(request.actor))


async def _turns(request: ChoiceRequest) -> Choices:
    found = await request.engine.inspection.messages_containing(request.actor, request.typed.strip(), MAX_CHOICES)
    return [suffixed(str(source.passage), str(source.passage.key)) for source in found]


CharacterName: TypeAlias = app_commands.Transform[str, Autocomplete(partial(entry_names, Kind.CHARACTER))]
WorldName: TypeAlias = app_commands.Transform[str, Autocomplete(partial(entry_names, Kind.WORLD))]
RuleName: TypeAlias = app_commands.Transform[str, Autocomplete(partial(entry_names, Kind.RULE))]
CastName: TypeAlias = app_commands.Transform[str, _cast_names(lambda listing: True)]
SpeakerName: TypeAlias = app_commands.Transform[str, _cast_names(lambda listing: listing.is_present)]
PresentName: TypeAlias = app_commands.Transform[str, _cast_names(lambda listing: listing.can_leave)]
AbsentName: TypeAlias = app_commands.Transform[str, _cast_names(lambda listing: not listing.is_present)]
ModelName: TypeAlias = app_commands.Transform[str, Autocomplete(_models)]
SessionId: TypeAlias = app_commands.Transform[str, SuffixedAutocomplete(_sessions)]
TurnReference: TypeAlias = app_commands.Transform[str, SuffixedAutocomplete(_turns)]
