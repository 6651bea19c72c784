"""The card of `/session info`: a session, and what the model sees of it now."""

import discord

from bot.records import Seat
from bot.story.prompt.inspection import SessionInfo
from bot.story.prompt.story import Story
from bot.story.sessions.cast import CastListing
from bot.text import counted
from cogs.ui import session_cards
from cogs.ui.cards import card, fit_lines, format_cost
from cogs.ui.markup import plain, session_title

METER_WIDTH = 20


def info_card(info: SessionInfo, journal_status: str) -> discord.Embed:
    story = info.layout.story
    session = story.session
    recalled = [session_cards.source(session, found, 80) for found in info.recalled]
    fields = {
        "Session": f"`{session.id}` (private)" if session.private else f"`{session.id}`",
        **session_cards.setup_fields(story.setup),
        **_cast(story),
        **session_cards.settings(session),
        "Players": _players(info),
        "Use": f"{counted(info.messages, 'message')} · {session.tokens:,} tokens · {format_cost(session.cost)}",
        "Context": _context_meter(info),
        "Seen word for word": _verbatim(info),
        "Chapters": _chapters(info),
        "Journal": plain(journal_status, 300),
        "Pins": fit_lines([f"- {plain(pin.text, 80)}" for pin in story.pins], 600) or "none",
        "Lore": _lore(info),
        "Lore left out for want of room": fit_lines([plain(label) for label in info.left_out], 700, ", "),
        "Last recall": fit_lines(recalled) or "nothing",
    }
    return card(plain(session_title(session)), fields=fields)


def _cast(story: Story) -> dict[str, str]:
    """The cast with each one's place, which takes the place of its bare names."""
    if not story.setup.others:
        return {}
    lines = [f"{plain(listing.character.name, 80)} ({listing.status})" for listing in CastListing.of(story)]
    return {"Cast": fit_lines(lines)}


def _players(info: SessionInfo) -> str:
    story = info.layout.story
    lines = []
    for player in story.players:
        if player.seat is Seat.PLAYING:
            part = "game master" if player.is_game_master else plain(story.persona_of(player).name, 40)
            owns = " (owner)" if player.member == story.session.owner else ""
            lines.append(f"<@{player.member}> as {part}{owns}")
    return fit_lines(lines, 500)


def _context_meter(info: SessionInfo) -> str:
    used = info.layout.tokens
    budget = info.layout.window - info.layout.reply_tokens
    filled = round(METER_WIDTH * min(used / budget, 1))
    bar = ("█" * filled).ljust(METER_WIDTH, "░")
    return f"`{bar}` {used:,} of {budget:,} tokens ({used / budget:.0%})"


def _verbatim(info: SessionInfo) -> str:
    story = info.layout.story
    text = counted(len(story.messages), "message")
    if info.oldest:
        text += f", from:\n{session_cards.source(story.session, info.oldest, 80)}"
    return text


def _chapters(info: SessionInfo) -> str:
    chapters = [chapter for chapter in info.layout.story.chapters if not chapter.is_overview]
    waiting = sum(chapter.text is None for chapter in chapters)
    text = f"{len(chapters):,}"
    if waiting:
        text += f", of which {waiting:,} await a summary"
    return text


def _lore(info: SessionInfo) -> str:
    world = info.layout.story.setup.world
    parts = []
    if world and world.lore.strip():
        parts.append("the world's, by relevance" if info.layout.frame.has_long_lore else "the world's, whole")
    parts += [f"{plain(label)} (always on)" for label in info.lore]
    parts += [f"{plain(label)} (triggered)" for label in info.triggered]
    return fit_lines(parts, 500, ", ") or "none"
