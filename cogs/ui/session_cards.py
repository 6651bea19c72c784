"""Cards about a session."""

from collections.abc import Sequence

import discord

from bot.records import Message, Mode, Session
from bot.settings import BUILTIN_MODEL
from bot.story.cast.characters import CastCharacter
from bot.story.frontend import Compacted
from bot.story.prompt.inspection import Source
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.sessions.cast import CastListing
from bot.text import counted
from cogs.ui.cards import card, fit_lines
from cogs.ui.markup import jump_link, plain, prose, relative_time, session_title

SYNTHESISED = "Synthesised by a model. Nobody said these words."
MODES = {
    Mode.ALWAYS: "always: answers every post",
    Mode.CALLED: "called: answers when addressed",
    Mode.ROUNDS: "rounds: answers once every player has posted",
}
CAST_HELP = (
    "Name a character, and they answer. Each knows only what they have witnessed: `/cast leave` sends one out of the "
    "scene, and a post that starts with `(whisper to NAME)` is for that one alone."
)


def introduction(session: Session, setup: LoadedSetup, heading: str | None = None, text: str = "") -> discord.Embed:
    """The card that opens a session's thread, or marks a change of character or world."""
    heading = heading or f"A story with {plain(setup.cast_names, 200)}"
    how = "Post here to play. Start a post with `//` to talk out of character, and see `/help` for more."
    if setup.others:
        how += f"\n{CAST_HELP}"
    return card(heading, f"{text}\n{how}".strip(), {"Session": f"`{session.id}`", **setup_fields(setup)})


def cast_member(character: CastCharacter) -> discord.Embed:
    """The card that holds a character's portrait."""
    return card(plain(character.card.name), "One of the cast.")


def cast_list(listings: Sequence[CastListing]) -> discord.Embed:
    fields = {}
    for listing in listings:
        character = listing.character
        fields[plain(character.name, 100)] = f"*{listing.status}*\n{plain(character.cast_member.intro, 500)}".strip()
    how = CAST_HELP if len(listings) > 1 else "`/cast add` brings in another character."
    return card("The cast", how, fields)


def summary_note(summary: str) -> discord.Embed:
    return card("Summary of the story so far", prose(summary, 4096)).set_footer(text=SYNTHESISED)


def last_messages(messages: Sequence[Message]) -> discord.Embed:
    length = 4000 // len(messages) - 100
    lines = []
    for message in messages:
        speaker = f"**{plain(message.speaker, 40)}:** " if message.speaker else ""
        lines.append(speaker + prose(message.shown_text, length))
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
    """A session's settings, as a card's fields."""
    return {
        "Mode": MODES[session.mode],
        "Table": "open to anyone" if session.open else "closed: players only",
        "Length": session.length,
        "Temperature": "the model's own" if session.temperature is None else f"{session.temperature:g}",
        "Author's note": prose(session.note, 400),
    }


def line(session: Session, setup: LoadedSetup | None, *, hidden: bool = False) -> str:
    """A session in a list."""
    name = "A private session" if hidden else plain(session_title(session))
    details = []
    if setup and not hidden:
        details.append(plain(setup.cast_names, 60))
    details.append(relative_time(session.used_at))
    if session.thread:
        details.append(f"<#{session.thread}>")
    if session.private and not hidden:
        details.append("private")
    return f"`{session.id}` **{name}**\n{' · '.join(details)}"


def source(session: Session, found: Source, length: int) -> str:
    """A passage of the story, with a link to its turn."""
    return f"{plain(str(found.passage), length)} {jump_link(session.guild, found.anchor, found.passage.key)}"


def setup_fields(setup: LoadedSetup) -> dict[str, str]:
    return {
        "Cast" if setup.others else "Character": plain(setup.cast_names, 700),
        "World": plain(setup.world.name) if setup.world else "",
        "Attached lore": fit_lines([plain(world.name) for world in setup.attached_worlds], 300, ", "),
        "Model": model(setup.model),
        "Rules": fit_lines([plain(rule.name) for rule in setup.rules], 300, ", "),
    }


def model(name: str) -> str:
    if name == BUILTIN_MODEL:
        return f"`{name}` (small, for trying things out)"
    return f"`{name}`"
