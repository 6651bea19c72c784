"""Discord's threads as places for sessions: finding, opening, reopening and closing them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Final
from weakref import WeakValueDictionary

import discord
from cachetools import LRUCache

from bot.errors import ForbiddenError, ThreadbardError
from bot.records import Session, Thread
from bot.story.privacy import OfSessions
from bot.story.prompt.context import LoadedSetup
from bot.story.sessions.threads import digest
from bot.text import excerpt, join_names
from cogs.context import Interaction
from cogs.delivery.errors import DeniedError
from cogs.delivery.limits import THREAD_NAME_LENGTH
from cogs.ui import session_cards
from cogs.ui.cards import as_text
from cogs.ui.markup import plain
from cogs.ui.portraits import send_card

if TYPE_CHECKING:
    from cogs.client import Threadbard

Home = discord.TextChannel | discord.ForumChannel

WEEK_MINUTES: Final = 10_080
NO_VOICE = "I cannot post in that thread. Ask an admin to give me View Channel and Send Messages in Threads."
ANYONE_INVITES = (
    "A mention would let anyone into this private thread. Switch off inviting under Edit Thread and try again, "
    "or ask an admin to give me Manage Threads."
)


def thread_name(session: Session, setup: LoadedSetup) -> str:
    names = setup.character.name + (f" · {setup.world.name}" if setup.world else "")
    return session.title or excerpt(names, THREAD_NAME_LENGTH)


def is_private(interaction: Interaction) -> bool:
    return isinstance(interaction.channel, discord.Thread) and interaction.channel.is_private()


def manages(thread: discord.Thread) -> bool:
    """Whether the bot may change the thread's settings and members."""
    return _rights(thread).manage_threads or (thread.owner_id == thread.guild.me.id and not thread.locked)


def require_unlocked(interaction: Interaction, thread: object) -> None:
    if isinstance(thread, discord.Thread) and thread.locked and not interaction.permissions.manage_threads:
        raise ForbiddenError("That session's thread is locked, so only someone with Manage Threads can do that.")


def home_for(interaction: Interaction, private: bool) -> Home:
    """The channel in which to open a thread, if both the member and the bot may open that kind there."""
    channel = interaction.channel
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    if not isinstance(home, Home):
        raise ThreadbardError("Sessions live in threads, and this channel has none. Use a text or forum channel.")
    if private and home.type is not discord.ChannelType.text:
        raise ThreadbardError("This kind of channel has no private threads. Use a text channel for a private session.")
    needed = discord.Permissions(send_messages_in_threads=True)
    member_rights, own_rights = interaction.permissions, interaction.app_permissions
    if isinstance(home, discord.ForumChannel):
        assert isinstance(interaction.user, discord.Member), "a forum is on a server"
        needed.send_messages = True
        # The interaction's permissions are those of a post, which does not inherit Send Messages.
        member_rights, own_rights = home.permissions_for(interaction.user), _rights(home)
    else:
        needed.update(create_private_threads=private, create_public_threads=not private)
    if missing := _missing(needed, member_rights):
        raise ForbiddenError(f"That needs a new thread, and you lack the permission to open one here: {missing}.")
    if missing := _missing(needed | discord.Permissions(view_channel=True), own_rights):
        raise ForbiddenError(f"I cannot open a thread here. Ask an admin to give me {missing}.")
    if isinstance(home, discord.ForumChannel) and home.flags.require_tag and not _tags(interaction):
        raise ThreadbardError("This forum wants a tag on each post, and I copy this one's. Tag it, and try again.")
    return home


class DiscordThreads:
    def __init__(self, bot: "Threadbard") -> None:
        self._bot = bot
        self._moves: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._deleted: LRUCache[int, None] = LRUCache(1000)

    def note_deleted(self, thread: int) -> None:
        """Work that is under way there need not ask Discord where the thread has gone."""
        self._deleted[thread] = None

    def moving(self, session: str) -> asyncio.Lock:
        """Held while a session is found a thread, so that two members who ask at once get the same one."""
        return self._moves.setdefault(session, asyncio.Lock())

    def active(self, session: Session) -> discord.Thread | None:
        """Its thread, unless that is archived or gone."""
        guild = self._bot.get_guild(session.guild)
        return guild.get_thread(session.thread) if guild and session.thread else None

    async def find(self, session: Session) -> discord.Thread | None:
        guild = self._bot.get_guild(session.guild)
        if not (guild and session.thread and guild.get_channel(session.channel)) or session.thread in self._deleted:
            return None
        try:
            thread = guild.get_thread(session.thread) or await guild.fetch_channel(session.thread)
        except discord.NotFound:
            return None
        return thread if isinstance(thread, discord.Thread) else None

    async def post(self, thread: discord.Thread, text: str | None = None, **parts: Any) -> discord.Message:
        """A message of the bot's own, as far as it is allowed one."""
        await self._bot.sender.open(thread)
        return await _send(thread, content=text, **parts)

    async def open_new(self, interaction: Interaction, home: Home, session: Session, text: str = "") -> discord.Thread:
        """For a session that has just been made, and is dropped again if it cannot be given a thread."""
        try:
            thread = await self.open(interaction, home, session, text)
        except discord.HTTPException:
            if (await self._bot.engine.sessions.preview(session)).session.thread is None:
                await self._bot.engine.privacy.erase(session.guild, OfSessions((session.id,)))
            raise
        return thread

    async def open(
        self, interaction: Interaction, home: Home, session: Session, text: str = "", *, replay: bool = True
    ) -> discord.Thread:
        """Move a session into a new thread. With `replay`, the thread shows where the story stands."""
        engine = self._bot.engine
        preview = await engine.sessions.preview(session)
        name = thread_name(preview.session, preview.setup)
        card = _card(session, preview.setup, text=text)
        self._bot.background.start(self._bot.sender.prepare(home))
        if isinstance(home, discord.ForumChannel):
            create = partial(_create_post, home, name, _tags(interaction))
            thread, shown = await send_card(create, card, preview.portrait)
        else:
            kind: Any = discord.ChannelType.news_thread if home.is_news() else discord.ChannelType.public_thread
            thread = await home.create_thread(
                name=name,
                type=discord.ChannelType.private_thread if session.private else kind,
                auto_archive_duration=WEEK_MINUTES,
                invitable=not session.private,
            )
            try:
                shown = await send_card(partial(_send, thread), card, preview.portrait)
            except discord.HTTPException:
                if _rights(thread).manage_threads:
                    await thread.delete()  # it would stay behind with no story in it
                raise
        place = Thread(thread.id, session.id, shown.id, digest(thread.name), _portrait_url(shown))
        session = await self._enter(session, thread, place)
        if replay:
            if preview.summary:
                await self.post(thread, embed=session_cards.summary_note(preview.summary))
            if preview.before_reply:
                await self.post(thread, embed=session_cards.last_messages(preview.before_reply))
            await engine.replies.present(session)
        players = [player.member for player in await engine.players.playing(session)] if session.private else []
        await self.invite(thread, {interaction.user.id, *players})
        return thread

    async def settle(
        self, thread: discord.Thread, session: Session, heading: str | None = None, text: str = ""
    ) -> None:
        """Begin a session in a thread that is there already, under a card that divides it from what came before.

        With a `heading`, it follows another session there, and its title names the thread if that one's did.
        """
        engine = self._bot.engine
        preview = await engine.sessions.preview(session)
        before = await engine.threads.get(session.guild, thread.id) if heading else None
        self._bot.background.start(self._bot.sender.prepare(thread))
        session = await self._enter(
            session, thread, Thread(thread.id, session.id, _now(), before.name_digest if before else None)
        )
        await self.introduce(thread, session, heading, text)
        if preview.summary:
            await self.post(thread, embed=session_cards.summary_note(preview.summary))
        await engine.replies.present(session)

    async def introduce(self, thread: discord.Thread, session: Session, heading: str | None, text: str = "") -> None:
        """Post the session's card. Its attachment gives the portrait a lasting link."""
        preview = await self._bot.engine.sessions.preview(session)
        card = _card(session, preview.setup, heading, text)
        shown = await send_card(partial(self.post, thread), card, preview.portrait)
        await self._bot.engine.threads.set_portrait(session.guild, thread.id, _portrait_url(shown))

    async def reopen(self, thread: discord.Thread) -> bool:
        """False if the bot may not."""
        if thread.locked and not _rights(thread).manage_threads:
            return False
        if thread.locked:
            await thread.edit(archived=False, locked=False)
        else:
            await self.require_voice(thread)
        return True

    async def require_voice(self, thread: discord.Thread) -> None:
        """Before a change that must not go unseen."""
        try:
            await self._bot.sender.open(thread)
        except DeniedError:
            raise ForbiddenError(NO_VOICE) from None

    async def invite(self, thread: discord.Thread, members: Iterable[int]) -> None:
        if _rights(thread).send_messages_in_threads:
            await _for_each(thread.add_user, members)

    async def expel(self, thread: discord.Thread, member: int) -> None:
        if thread.is_private() and manages(thread):
            await _for_each(thread.remove_user, [member])

    async def readmit(self, thread: discord.Thread, session: Session, member: int) -> None:
        """Add someone who has come back to a session. A private thread takes only its players.

        The thread's history is what tells one who left it from one who was removed while the bot was away.
        """
        if thread.is_private():
            players = {player.member for player in await self._bot.engine.players.playing(session)}
            if member not in players or not _rights(thread).read_message_history:
                return
        await self.invite(thread, [member])

    async def forbid_invitations(self, thread: discord.Thread) -> None:
        """Before a session begins in a member's thread: a mention in a private one would let an outsider in."""
        if not (thread.is_private() and thread.invitable):
            return
        if not manages(thread):
            raise ForbiddenError(ANYONE_INVITES)
        await thread.edit(invitable=False)

    async def say_farewell(self, thread: discord.Thread, text: str) -> None:
        """Say where the story has gone, through a lock if need be."""
        if _rights(thread).manage_threads or not thread.locked:
            await thread.send(text)

    async def archive(self, thread: discord.Thread) -> None:
        if manages(thread):
            await thread.edit(archived=True)

    async def lock(self, thread: discord.Thread) -> None:
        if _rights(thread).manage_threads and not thread.locked:
            await thread.edit(archived=False, locked=True)

    async def _enter(self, session: Session, thread: discord.Thread, place: Thread) -> Session:
        self._bot.intake.start_at(thread)
        return await self._bot.engine.threads.enter(session, place, private=thread.is_private())


def _card(session: Session, setup: LoadedSetup, heading: str | None = None, text: str = "") -> discord.Embed:
    return session_cards.introduction(session, setup, heading or f"A story with {plain(setup.character.name)}", text)


async def _send(thread: discord.Thread, **parts: Any) -> discord.Message:
    return await thread.send(**_permitted(thread, parts))


async def _create_post(
    forum: discord.ForumChannel, name: str, tags: list[discord.ForumTag], **parts: Any
) -> tuple[discord.Thread, discord.Message]:
    return await forum.create_thread(
        name=name, auto_archive_duration=WEEK_MINUTES, applied_tags=tags, **_permitted(forum, parts)
    )


def _tags(interaction: Interaction) -> list[discord.ForumTag]:
    """Those of the forum post that the member is in, as far as the bot may apply them."""
    tags = interaction.channel.applied_tags if isinstance(interaction.channel, discord.Thread) else []
    return [tag for tag in tags if interaction.app_permissions.manage_threads or not tag.moderated]


def _now() -> int:
    return discord.utils.time_snowflake(discord.utils.utcnow())


def _rights(place: discord.Thread | Home) -> discord.Permissions:
    return place.permissions_for(place.guild.me)


def _missing(needed: discord.Permissions, held: discord.Permissions) -> str:
    names = [name.replace("read_messages", "view_channel") for name, is_set in needed & ~held if is_set]
    return join_names([name.replace("_", " ").title().replace(" In ", " in ") for name in names])


def _permitted(place: discord.Thread | Home, parts: dict[str, Any]) -> dict[str, Any]:
    rights = _rights(place)
    if "file" in parts and not rights.attach_files:
        del parts["file"]
        if "embed" in parts:
            parts["embed"].set_thumbnail(url=None)
    if "embed" in parts and not rights.embed_links:
        parts["content"] = as_text(parts.pop("embed"))
    return parts


def _portrait_url(card: discord.Message) -> str | None:
    """Discord refreshes a link that has no query string. A file that an embed shows is listed only there."""
    urls = [*(attachment.url for attachment in card.attachments), *(embed.thumbnail.url for embed in card.embeds)]
    return next((url.partition("?")[0] for url in urls if url and url.startswith("http")), None)


async def _for_each(call: Callable[[discord.Object], Awaitable[None]], members: Iterable[int]) -> None:
    for member in members:
        with suppress(discord.NotFound, discord.Forbidden):  # they have left the server, or cannot see the channel
            await call(discord.Object(member))
