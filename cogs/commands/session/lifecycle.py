"""`/session new`, `continue`, `list`, `info` and `delete`."""

from collections.abc import Sequence
from functools import partial

import discord
from discord import Interaction, app_commands

from bot.errors import ForbiddenError, NotFoundError, ThreadbardError
from bot.library.formats.write import StoryFileFormat
from bot.records import Session
from bot.story.permissions import Rank
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.sessions.lifecycle import SessionOptions
from bot.text import age, excerpt
from cogs.command_support.access import actor_of, require_poster
from cogs.command_support.completion import CharacterName, ModelName, SessionId, WorldName
from cogs.commands.session.base import SessionCommandsBase
from cogs.commands.session.transfer import send_export
from cogs.threads.invitations import forbid_invitations
from cogs.threads.permissions import is_in_private_thread, require_parent_channel, require_unlocked
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.info_card import info_card
from cogs.ui.markup import plain, session_title
from cogs.ui.views import choose, show_pages

PICKER_SIZE = 15
NO_SESSIONS = "This channel has no sessions yet. Start one with `/session new`."


class LifecycleCommands(SessionCommandsBase):
    """Starting, finding and deleting sessions."""

    @app_commands.command()
    async def new(
        self,
        interaction: Interaction,
        character: CharacterName | None = None,
        world: WorldName | None = None,
        model: ModelName | None = None,
        greeting: app_commands.Range[int, 1] | None = None,
        private: bool | None = None,
        here: bool = False,
    ) -> None:
        """Start a story in a new thread.

        Args:
            character: Whom the model plays. By default your selection, or the narrator.
            world: The setting. By default your selection; a single dash for none.
            model: The model that writes. By default your selection.
            greeting: Open with the character's greeting of this number.
            private: Open a private thread.
            here: Play in this thread, with or without the posts that it has.
        """
        if is_in_private_thread(interaction) and (here or private is None):
            private = True
        private = bool(private)
        options = SessionOptions(character=character, world=world, model=model, greeting=greeting, private=private)
        if here:
            await self._past_dialog.begin(interaction, options, partial(self._prepare_own_thread, private=private))
            return
        parent = require_parent_channel(interaction, private=private)
        session = await self.engine.sessions.new(actor_of(interaction), options)
        thread = await self._opener.open_new(interaction, parent, session)
        await answer(interaction, f"Session `{session.id}` begins in {thread.mention}.")

    @app_commands.command(name="continue")
    async def resume(self, interaction: Interaction, id: SessionId | None = None) -> None:
        """Go on with an earlier story.

        Args:
            id: The session. Leave it out to pick from the latest.
        """
        if id:
            await self._resume(interaction, id)
            return
        actor = actor_of(interaction)
        sessions = (await self.engine.sessions.visible(actor))[:PICKER_SIZE]
        if not sessions:
            raise NotFoundError(NO_SESSIONS)
        loaded_setups = await self.engine.sessions.loaded_setups(actor.guild, sessions)
        options = [_option(session, loaded_setups[session.id]) for session in sessions if session.id in loaded_setups]
        await choose(interaction, "Which story do you want to go on with?", options, self._resume)

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List this channel's stories, the most recently used first."""
        actor = actor_of(interaction)

        async def lines(sessions: Sequence[Session]) -> list[str]:
            loaded_setups = await self.engine.sessions.loaded_setups(actor.guild, sessions)
            return [
                session_cards.line(session, loaded_setups[session.id])
                for session in sessions
                if session.id in loaded_setups
            ]

        await show_pages(interaction, "Sessions", await self.engine.sessions.visible(actor), lines, empty=NO_SESSIONS)

    @app_commands.command()
    async def info(self, interaction: Interaction) -> None:
        """Show this session, and what the model sees of it now."""
        info = await self.engine.inspection.info(await self._access.catch_up(interaction))
        await answer(interaction, embed=info_card(info, await self.engine.journal.status(info.layout.story)))

    @app_commands.command()
    async def delete(self, interaction: Interaction, id: SessionId | None = None) -> None:
        """Delete a story for good.

        Args:
            id: The session. By default this thread's.
        """
        session = await self._access.require_session(interaction, Rank.OWNER, id)

        async def export(press: Interaction) -> None:
            await send_export(self.engine, self._access, press, session.id, StoryFileFormat.ARCHIVE)

        await self._erase_dialog.ask(
            interaction,
            f"Delete “{plain(session_title(session))}” ({session.id})?",
            lambda actor: self.engine.privacy.plan_session(actor, session.id),
            extra_buttons={"Export": export},
        )

    async def _prepare_own_thread(self, interaction: Interaction, private: bool) -> discord.Thread:
        """Return the thread that the member is in, if a session may begin there."""
        actor, thread = require_poster(interaction), interaction.channel
        if not isinstance(thread, discord.Thread):
            raise ThreadbardError("`here` is for a thread that you have opened. Leave it out to get a new one.")
        if thread.owner_id != actor.id and not actor.moderator:
            raise ForbiddenError(
                "Only this thread's creator, or someone with Manage Threads, can start a session in it."
            )
        if private and not thread.is_private():
            raise ThreadbardError("This thread is public, so a session in it cannot be private. Leave out `here`.")
        session = await self.engine.threads.session(actor.guild, thread.id)
        if session and session.thread == thread.id:
            raise ThreadbardError("This thread has a session already. `/fresh` starts another in it.")
        bot_sees_it = thread.guild.get_thread(thread.id) or interaction.app_permissions.manage_threads
        if thread.is_private() and not bot_sees_it:
            raise ForbiddenError("I cannot see this private thread. Mention me in it, and try again.")
        await self._threads.require_can_post(thread)
        await forbid_invitations(thread)
        return thread

    async def _resume(self, interaction: Interaction, id: str) -> None:
        async with self._opener.move_lock(id.strip().lower()):
            session = await self._access.require_session(interaction, Rank.PLAYER, id)
            thread = await self._reopen_or_replace_thread(interaction, session)
        await self.engine.sessions.resume(actor_of(interaction), session.id)
        await answer(
            interaction, f"Session `{session.id}`, “{plain(session_title(session))}”, goes on in {thread.mention}."
        )

    async def _reopen_or_replace_thread(self, interaction: Interaction, session: Session) -> discord.Thread:
        thread = await self._threads.find(session)
        require_unlocked(interaction, thread)
        if not interaction.permissions.send_messages_in_threads:
            raise ForbiddenError("You cannot post in this channel's threads, so you cannot reopen one either.")
        if thread and await self._threads.reopen(thread):
            await self._opener.readmit(thread, session, interaction.user.id)
            return thread
        parent = require_parent_channel(interaction, private=session.private)
        return await self._opener.open(interaction, parent, session, "The story goes on.")


def _option(session: Session, setup: LoadedSetup) -> discord.SelectOption:
    description = f"{age(session.used_at)} · {excerpt(setup.cast_names, 50)} · {session.id}"
    return discord.SelectOption(label=session_title(session), value=session.id, description=description)
