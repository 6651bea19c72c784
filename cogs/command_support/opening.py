"""Putting a session into a thread, under a card that introduces it."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any, Final

import discord
from discord import Interaction

from bot.locks import LockPerKey
from bot.records import Session, Thread
from bot.story.cast.characters import CastCharacter
from bot.story.engine import Engine
from bot.story.privacy import OfSessions
from bot.story.sessions.lifecycle import SessionPreview
from bot.story.titles import digest
from bot.tasks import Tasks
from cogs.delivery.sender import Sender
from cogs.intake.queue import Intake
from cogs.threads.names import thread_name
from cogs.threads.operations import DiscordThreads, permitted_parts
from cogs.threads.permissions import ParentChannel, bot_permissions, tags_to_copy
from cogs.ui import session_cards
from cogs.ui.portraits import portrait_url, send_card

ARCHIVE_AFTER_MINUTES: Final = 10_080  # a week, the most that Discord allows


class SessionOpener:
    """Gives a session a new thread, or begins it in one that exists."""

    def __init__(
        self, engine: Engine, threads: DiscordThreads, sender: Sender, intake: Intake, background: Tasks
    ) -> None:
        self._engine = engine
        self._threads = threads
        self._sender = sender
        self._intake = intake
        self._background = background
        self._move_locks: LockPerKey[str] = LockPerKey()

    def move_lock(self, session: str) -> asyncio.Lock:
        """Hold it while finding a session a thread, so that two members who ask at once get the same one."""
        return self._move_locks[session]

    async def open_new(
        self, interaction: Interaction, parent: ParentChannel, session: Session, text: str = ""
    ) -> discord.Thread:
        """Open the first thread of a session that has just been made. If that fails, the session is deleted."""
        try:
            return await self.open(interaction, parent, session, text)
        except discord.HTTPException:
            preview = await self._engine.sessions.preview(session)
            if preview.session.thread is None:
                await self._engine.privacy.erase(session.guild, OfSessions((session.id,)))
            raise

    async def open(
        self, interaction: Interaction, parent: ParentChannel, session: Session, text: str = "", *, replay: bool = True
    ) -> discord.Thread:
        """Move a session into a new thread. With `replay`, the thread shows where the story stands."""
        preview = await self._engine.sessions.preview(session)
        embed = session_cards.introduction(session, preview.setup, text=text)
        self._background.start(self._sender.prepare(parent))
        if isinstance(parent, discord.ForumChannel):
            thread, card = await _create_post(parent, preview, embed, tags_to_copy(interaction))
        else:
            thread, card = await _create_thread(parent, preview, embed)
        record = Thread(id=thread.id, session=session.id, seen=card.id, name_digest=digest(thread.name))
        await self._engine.cast.set_portrait_url(session, preview.setup.speaker.id, portrait_url(card))
        session = await self._enter(session, thread, record)
        await self.post_portraits(thread, session, preview.setup.others)
        if replay:
            await self._post_summary(thread, preview)
            if preview.before_reply:
                await self._threads.post(thread, embed=session_cards.last_messages(preview.before_reply))
            await self._engine.replies.present(session)
        members = {interaction.user.id}
        if session.private:
            members |= await self._players(session)
        await self._threads.add_members(thread, members)
        return thread

    async def begin_in(
        self, thread: discord.Thread, session: Session, heading: str | None = None, text: str = ""
    ) -> None:
        """Begin a session in a thread that exists, under a card that divides it from what came before.

        With a `heading`, it follows another session there, and its title names the thread if that one's did.
        """
        preview = await self._engine.sessions.preview(session)
        name_digest = None
        if heading:
            earlier = await self._engine.threads.get(session.guild, thread.id)
            name_digest = earlier.name_digest if earlier else None
        self._background.start(self._sender.prepare(thread))
        now = discord.utils.time_snowflake(discord.utils.utcnow())
        record = Thread(id=thread.id, session=session.id, seen=now, name_digest=name_digest)
        session = await self._enter(session, thread, record)
        await self.post_card(thread, session, heading, text)
        await self.post_portraits(thread, session, preview.setup.others)
        await self._post_summary(thread, preview)
        await self._engine.replies.present(session)

    async def post_card(self, thread: discord.Thread, session: Session, heading: str | None, text: str = "") -> None:
        """Post the session's card, which has the portrait of its first character."""
        preview = await self._engine.sessions.preview(session)
        embed = session_cards.introduction(session, preview.setup, heading, text)
        card = await send_card(partial(self._threads.post, thread), embed, preview.portrait)
        await self._engine.cast.set_portrait_url(session, preview.setup.speaker.id, portrait_url(card))

    async def post_portraits(self, thread: discord.Thread, session: Session, cast: Sequence[CastCharacter]) -> None:
        """Post a card for each of them who has a portrait. A reply can only link to a picture that Discord holds."""
        portraits = await self._engine.cast.portraits(session, cast)
        for character, portrait in zip(cast, portraits, strict=True):
            if portrait:
                embed = session_cards.cast_member(character)
                card = await send_card(partial(self._threads.post, thread), embed, portrait)
                await self._engine.cast.set_portrait_url(session, character.id, portrait_url(card))

    async def readmit(self, thread: discord.Thread, session: Session, member: int) -> None:
        """Add someone who has come back to a session. A private thread takes only its players.

        Only the thread's history tells one who left it from one who was removed while the bot was away.
        """
        if thread.is_private():
            is_player = member in await self._players(session)
            if not (is_player and bot_permissions(thread).read_message_history):
                return
        await self._threads.add_members(thread, [member])

    async def _enter(self, session: Session, thread: discord.Thread, record: Thread) -> Session:
        self._intake.start_at(thread)
        return await self._engine.threads.enter(session, record, private=thread.is_private())

    async def _post_summary(self, thread: discord.Thread, preview: SessionPreview) -> None:
        if preview.summary:
            await self._threads.post(thread, embed=session_cards.summary_note(preview.summary))

    async def _players(self, session: Session) -> set[int]:
        return {player.member for player in await self._engine.players.playing(session)}


async def _create_post(
    forum: discord.ForumChannel, preview: SessionPreview, embed: discord.Embed, tags: list[discord.ForumTag]
) -> tuple[discord.Thread, discord.Message]:
    """Open a forum post whose first message is the card."""

    async def create(**parts: Any) -> tuple[discord.Thread, discord.Message]:
        return await forum.create_thread(
            name=thread_name(preview.session, preview.setup),
            auto_archive_duration=ARCHIVE_AFTER_MINUTES,
            applied_tags=tags,
            **permitted_parts(forum, **parts),
        )

    return await send_card(create, embed, preview.portrait)


async def _create_thread(
    channel: discord.TextChannel, preview: SessionPreview, embed: discord.Embed
) -> tuple[discord.Thread, discord.Message]:
    """Open a thread, and post the card in it."""
    kind: Any = discord.ChannelType.public_thread
    if preview.session.private:
        kind = discord.ChannelType.private_thread
    elif channel.is_news():
        kind = discord.ChannelType.news_thread
    thread = await channel.create_thread(
        name=thread_name(preview.session, preview.setup),
        type=kind,
        auto_archive_duration=ARCHIVE_AFTER_MINUTES,
        invitable=not preview.session.private,  # or a mention would let anyone in
    )

    async def send(**parts: Any) -> discord.Message:
        return await thread.send(**permitted_parts(thread, **parts))

    try:
        return thread, await send_card(send, embed, preview.portrait)
    except discord.HTTPException:
        if bot_permissions(thread).manage_threads:
            await thread.delete()  # it would stay behind with no story in it
        raise
