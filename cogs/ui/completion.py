"""Autocompletion. Whatever the member may not see, or cannot be read, completes to nothing."""

import functools
import itertools
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from discord import app_commands

from bot.errors import ThreadbardError
from bot.records import Actor, Kind, Session
from bot.story.engine import Engine
from bot.text import age, excerpt
from cogs.context import Interaction, actor_of
from cogs.ui.markup import title

CHOICES = 25
CHOICE_LENGTH = 100

Options = Iterable[tuple[str, str]]  # what is shown, and what is sent
Completer = Callable[[Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]


def completer(options: Callable[[Engine, Actor, Interaction, str], Awaitable[Options]]) -> Completer:
    """Offers the options that hold what has been typed, those that start with it first."""

    async def complete(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        try:
            offered = await options(interaction.client.engine, actor_of(interaction), interaction, typed)
        except ThreadbardError:
            return []
        wanted = typed.strip().casefold()
        matches = ((label, value) for label, value in offered if wanted in f"{label} {value}".casefold())
        found = itertools.islice(matches, 20 * CHOICES if wanted else CHOICES)
        best = sorted(found, key=lambda option: not option[0].casefold().startswith(wanted))[:CHOICES]
        return [app_commands.Choice(name=excerpt(label, CHOICE_LENGTH), value=value) for label, value in best]

    return complete


def session_option(session: Session, hidden: bool = False) -> tuple[str, str]:
    name = "A private session" if hidden else title(session)
    return f"{name} · {age(session.used_at)} · {session.id}", session.id


@completer
async def sessions(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    return map(session_option, await engine.sessions.visible(actor))


@completer
async def models(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    return [(model, model) for model in engine.setups.models if len(model) <= CHOICE_LENGTH]


@completer
async def turns(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    found = await engine.inspection.turns(actor, typed.strip(), CHOICES)
    return [(str(source.passage), str(source.passage.key)) for source in found]


@functools.cache
def entries(kind: Kind) -> Completer:
    async def names(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
        return [(listed.name, listed.name) for listed in await engine.catalog.listings(actor.guild, kind)]

    return completer(names)
