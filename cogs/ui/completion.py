"""Autocompletion. Whatever the member may not see, or cannot be read, completes to nothing."""

import functools
import itertools
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeAlias

from discord import app_commands

from bot.errors import ThreadbardError
from bot.records import Actor, Kind, Session
from bot.story.engine import Engine
from bot.text import age, excerpt
from cogs.context import Interaction, actor_of
from cogs.ui.markup import title

CHOICES = 25
CHOICE_LENGTH = 100
SEPARATOR = " · "

Options = Iterable[tuple[str, str]]  # what is shown, and what is sent
Lister = Callable[[Engine, Actor, Interaction, str], Awaitable[Options]]
Completer = Callable[[Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]


def completer(lister: Lister) -> Completer:
    """Offers the options that hold what has been typed, those that start with it first.

    Discord's client sometimes sends a choice's label instead of its value. Where they differ, use `Labelled`.
    """

    async def complete(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        offered = await _options(lister, interaction, typed)
        wanted = typed.strip().casefold()
        matches = ((label, value) for label, value in offered if wanted in f"{label} {value}".casefold())
        found = itertools.islice(matches, 20 * CHOICES if wanted else CHOICES)
        best = sorted(found, key=lambda option: not option[0].casefold().startswith(wanted))[:CHOICES]
        return [app_commands.Choice(name=_shown(label, value), value=value) for label, value in best]

    return complete


class Labelled(app_commands.Transformer[Any]):
    """An option that completes, and takes a choice's label for its value."""

    def __init__(self, lister: Lister) -> None:
        self._lister = lister

    async def autocomplete(self, interaction: Interaction, typed: Any, /) -> list[app_commands.Choice[Any]]:
        return await completer(self._lister)(interaction, typed)

    async def transform(self, interaction: Interaction, sent: str, /) -> str:
        offered = list(await _options(self._lister, interaction, sent))
        if any(value == sent for _, value in offered):
            return sent
        values = [value for label, value in offered if _shown(label, value) == sent]
        return values[0] if len(values) == 1 else sent


class Suffixed(Labelled):
    """For labels that change or repeat, and so cannot be looked up. `suffixed` ends them with their value."""

    async def transform(self, interaction: Interaction, sent: str, /) -> str:
        return sent.rpartition(SEPARATOR)[2]


def suffixed(text: str, value: str) -> tuple[str, str]:
    return text + SEPARATOR + value, value


def session_option(session: Session, hidden: bool = False) -> tuple[str, str]:
    name = "A private session" if hidden else title(session)
    return suffixed(name + SEPARATOR + age(session.used_at), session.id)


def _shown(label: str, value: str) -> str:
    """A label that is too long loses the end of its text, but keeps its suffix."""
    suffix = SEPARATOR + value
    if label.endswith(suffix):
        return excerpt(label.removesuffix(suffix), CHOICE_LENGTH - len(suffix)) + suffix
    return excerpt(label, CHOICE_LENGTH)


async def _options(lister: Lister, interaction: Interaction, typed: str) -> Options:
    try:
        return await lister(interaction.client.engine, actor_of(interaction), interaction, typed)
    except ThreadbardError:
        return []


async def _sessions(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    return map(session_option, await engine.sessions.visible(actor))


async def _turns(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    found = await engine.inspection.turns(actor, typed.strip(), CHOICES)
    return [suffixed(str(source.passage), str(source.passage.key)) for source in found]


SessionId: TypeAlias = app_commands.Transform[str, Suffixed(_sessions)]
Turn: TypeAlias = app_commands.Transform[str, Suffixed(_turns)]


@completer
async def models(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    return [(model, model) for model in engine.setups.models if len(model) <= CHOICE_LENGTH]


@functools.cache
def entries(kind: Kind) -> Completer:
    async def names(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
        return [(listed.name, listed.name) for listed in await engine.catalog.listings(actor.guild, kind)]

    return completer(names)
