"""Cards about a session."""

from collections.abc import Sequence

import discord

from bot.records import Message, Mode, Seat, Session
from bot.settings import BUILTIN_MODEL
from bot.story.frontend import Compacted
from bot.story.prompt.context import LoadedSetup
from bot.story.prompt.inspection import SessionInfo, Source
from bot.text import counted
from cogs.ui.cards import card, money, some
from cogs.ui.markup import jump, plain, prose, title, when

METER_WIDTH = 20
SYNTHESISED = "Synthesised by a model. Nobody said these words."


def introduction(session: Session, setup: LoadedSetup, heading: str, text: str = "") -> discord.Embed:
    how = "Post here to play. Start a post with `//` to talk out of character, and see `/help` for more."
    return card(heading, f"{text}\n{how}".strip(), {"Session": f"`{session.id}`", **_setup(setup)})


def summary_note(summary: str) -> discord.Embed:
    return card("Summary of the story so far", prose(summary, 4096)).set_footer(text=SYNTHESISED)


def last_messages(messages: Sequence[Message]) -> discord.Embed:
    length = 4000 // len(messages) - 100
    lines = (f"**{plain(m.speaker, 40)}:** " * bool(m.speaker) + prose(m.text, length) for m in messages)
    return card("Where the story stands", "\n\n".join(lines))


def compaction(compacted: Compacted) -> discord.Embed:
    return summary_note(compacted.summary).add_field(name="Compacted", value=compaction_sizes(compacted))


def compaction_sizes(compacted: Compacted) -> str:
    return (
        f"{counted(compacted.messages, 'message')} became a summary, and the prompt went from "
        f"{compacted.tokens_before:,} to {compacted.tokens_after:,} tokens. The originals are kept: they come back "
        "when they matter, `/memory search` finds them, and `/session export` has them all."
    )


def settings(session: Session) -> dict[str, str]:
    return {
        "Mode": "always: answers every post" if session.mode is Mode.ALWAYS else "called: answers when addressed",
        "Table": "open to anyone" if session.open else "closed: players only",
        "Length": session.length,
        "Temperature": "the model's own" if session.temperature is None else f"{session.temperature:g}",
        "Author's note": prose(session.note, 400),
    }


def line(session: Session, setup: LoadedSetup | None, *, hidden: bool = False) -> str:
    """A session in a list."""
    name = "A private session" if hidden else plain(title(session))
    details = [
        "" if hidden or not setup else plain(setup.character.name, 40),
        when(session.used_at),
        f"<#{session.thread}>" if session.thread else "",
        "private" * (session.private and not hidden),
    ]
    return f"`{session.id}` **{name}**\n{' · '.join(filter(None, details))}"


def info(info: SessionInfo) -> discord.Embed:
    layout, story = info.layout, info.layout.story
    session, budget = story.session, layout.window - layout.reply_tokens
    filled = round(METER_WIDTH * min(layout.tokens / budget, 1))
    meter = f"`{'█' * filled}{'░' * (METER_WIDTH - filled)}` {layout.tokens:,} of {budget:,} tokens"
    players = [
        f"<@{player.member}> as {plain(player.speaker, 40)}" + " (owner)" * (player.member == session.owner)
        for player in story.players
        if player.seat is Seat.PLAYING
    ]
    chapters = [chapter for chapter in story.chapters if not chapter.overview]
    waiting = sum(chapter.summary is None for chapter in chapters)
    oldest = f", from:\n{source(session, info.oldest, 80)}" if info.oldest else ""
    lore = [
        *(
            ["the world's, by relevance" if layout.frame.has_long_lore else "the world's, whole"]
            * _has_lore(story.setup)
        ),
        *(f"{plain(label)} (always on)" for label in info.lore),
        *(f"{plain(label)} (triggered)" for label in info.triggered),
    ]
    fields = {
        "Session": f"`{session.id}`" + " (private)" * session.private,
        **_setup(story.setup),
        **settings(session),
        "Players": some(players, 500),
        "Use": f"{counted(info.messages, 'message')} · {session.tokens:,} tokens · {money(session.cost)}",
        "Context": f"{meter} ({layout.tokens / budget:.0%})",
        "Seen word for word": f"{counted(len(story.messages), 'message')}{oldest}",
        "Chapters": f"{len(chapters):,}" + f", of which {waiting:,} await a summary" * bool(waiting),
        "Pins": some([f"- {plain(pin.text, 80)}" for pin in story.pins], 600) or "none",
        "Lore": some(lore, 500, ", ") or "none",
        "Last recall": some([source(session, found, 80) for found in info.recalled]) or "nothing",
    }
    return card(plain(title(session)), fields=fields)


def source(session: Session, found: Source, length: int) -> str:
    return f"{plain(str(found.passage), length)} {jump(session.guild, found.anchor, found.passage.key)}"


def _has_lore(setup: LoadedSetup) -> bool:
    return bool(setup.world and setup.world.lore.strip())


def _setup(setup: LoadedSetup) -> dict[str, str]:
    return {
        "Character": plain(setup.character.name),
        "World": plain(setup.world.name) if setup.world else "",
        "Model": model(setup.model),
        "Rules": some([plain(rule.name) for rule in setup.rules], 300, ", "),
    }


def model(name: str) -> str:
    return f"`{name}`" + " (small, for trying things out)" * (name == BUILTIN_MODEL)
