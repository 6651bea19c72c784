"""For tests of memory: a summariser that echoes marker words, and quick ways to a long story."""

import re

import pytest

from bot.library.formats.story_file import Line, StoryFile
from bot.llm.tokens import count_tokens
from bot.records import Role
from bot.story.messages import ReplyVersion
from bot.story.prompt.templates import templates
from tests.story.game import ALICE, actor

SMALL = pytest.mark.settings(context_tokens=2000, embedding_model="openai/embedder", member_daily_replies=0)
FILLER = "The road winds on through rain and mud, and nobody has much to say about the supper or the weather."


def markers(text):
    """Words such as `zq17`, each of which a test writes only once."""
    return set(re.findall(r"zq\d+", text))


def is_summary(call):
    return call.messages[0]["content"].startswith(templates().summariser)


def echo(call):
    if not is_summary(call):
        return "Mira nods."
    return " ".join(["Summary:", *(sorted(markers(call.prompt)) or ["of Mira"])])


def summarise_with(model, summarise):
    model.respond = lambda call: summarise(call) if is_summary(call) else echo(call)


def summaries(model):
    return list(filter(is_summary, model.calls))


def last_reply(model):
    return next(call for call in reversed(model.calls) if not is_summary(call))


def chat(count, said=None, **fields):
    """Alternating posts and replies. `said` gives the text of some, by index."""
    seats = (Role.PLAYER, "Alice"), (Role.CHARACTER, "Mira")
    lines = (
        Line(role=seats[n % 2][0], speaker=seats[n % 2][1], text=(said or {}).get(n, f"Mile {n}. {FILLER}"))
        for n in range(count)
    )
    return StoryFile(character_name="Mira", lines=tuple(lines), **fields)


async def adopt(game, story_file):
    session = await game.enter(await game.engine.transfer.import_story(actor(), story_file))
    await game.settled(session)
    return session


async def travel(game, session, turns):
    return [await game.play(session, f"Day {turn}. {FILLER}") for turn in range(turns)]


async def story(game, session):
    return (await game.engine.prompts.measure(session)).story


async def prompt(game, session):
    """What the model would be sent now."""
    return "\n".join(turn.text for turn in (await game.engine.prompts.build(session)).request.turns)


async def compact(game, session):
    return await game.engine.background.compact(actor(ALICE, session))


async def latest(game, session):
    return (await game.engine.sessions.preview(session)).messages[-1]


async def stamp(game, session):
    return ReplyVersion.of(await latest(game, session))


def assert_sound(call, context_tokens):
    """One system message, then non-empty turns that alternate from user to user, all within the budget."""
    roles = [turn["role"] for turn in call.messages]
    assert roles == ["system", "user", *["assistant", "user"] * (len(roles) // 2 - 1)]
    assert all(turn["content"].strip() for turn in call.messages)
    assert count_tokens(call.prompt) + call.body["max_tokens"] <= context_tokens


def is_journal(call):
    return call.messages[0]["content"].startswith(templates().journal.keeper)


def noted_lines(call):
    """A journal line for every marker, about the garnet, that cites the marker's message."""
    quoted = re.findall(r"^(\d+)\. (.*)", call.prompt, re.MULTILINE)
    return (
        "\n".join(f"garnet | is {marker} | {number}" for number, text in quoted for marker in markers(text)) or "None."
    )
