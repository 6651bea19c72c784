"""The lore that is chosen anew for each reply."""

import asyncio
from collections.abc import Sequence

from bot.library.lore.book import LoreQuery, SelectedLore
from bot.library.lore.budget import FittedLore, fit_lore
from bot.library.macros import INSERTED_CHARACTERS
from bot.records import Message
from bot.storage.store import Store
from bot.story.prompt.layout import Layout

MOST_SETTING_VARIABLES = 100  # of the entries that are called for, the first so many can set a variable for the rest


async def select_lore(store: Store, layout: Layout, direction: str) -> SelectedLore:
    """The entries that the messages which the speaker has witnessed call for."""
    if not layout.lorebook.can_trigger:
        return SelectedLore()
    messages, earlier = await _history(store, layout)
    query = LoreQuery(
        character=layout.story.setup.character,
        messages=messages,
        macros=layout.story.turn_macros,
        earlier=earlier,
        direction=direction,
    )
    return await asyncio.to_thread(layout.lorebook.select, query)


def fit_turn_lore(layout: Layout, selection: SelectedLore, room: int) -> FittedLore:
    """Fit a reply's lore: first what the posts name, then the always-on lore that the frame had no room for."""
    frame = layout.frame
    reserved = [sent.entry for sent in frame.reserved_lore]
    called_for = [*selection.named, *frame.always_on.left_out, *selection.others]
    first_texts = (entry.content[:INSERTED_CHARACTERS] for entry in called_for[:MOST_SETTING_VARIABLES])
    macros = layout.story.turn_macros.with_variables_of(first_texts)
    return fit_lore([*reserved, *called_for], room + frame.reserved_lore_tokens, macros.expand)


async def _history(store: Store, layout: Layout) -> tuple[Sequence[Message], int]:
    """As many of the latest messages as the lorebook needs, and how many came before them.

    They may have left the prompt, since a summary ends neither a topic nor a cooldown.
    """
    story, lorebook = layout.story, layout.lorebook
    session, live = story.session, story.messages
    archived = 0
    if session.live_from and lorebook.tells_time:
        async with store.transaction(session.guild) as db:
            archived = await db.messages.count(session.id, session.live_from)
    missing = lorebook.messages_needed(archived + len(live)) - len(live)
    if missing <= 0:
        return live[-missing:], archived - missing
    if not session.live_from:
        return live, 0
    async with store.transaction(session.guild) as db:
        older = await db.messages.latest(session.id, missing, session.live_from)
    witnessed = [message for message in older if message.id in story.witness]
    return [*witnessed, *live], max(archived - len(witnessed), 0)
