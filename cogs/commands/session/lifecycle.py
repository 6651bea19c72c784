"""`/session new`, `continue`, `list`, `info` and `delete`."""

from collections.abc import Sequence

import discord
from discord import app_commands

from bot.errors import ForbiddenError, NotFoundError, ThreadbardError
from bot.library.formats.write import StoryFileFormat
from bot.records import Kind, Session
from bot.story.permissions import Rank
from bot.story.sessions.lifecycle import SessionOptions
from bot.text import age, excerpt
from cogs.commands.confirm_erase import ask_to_erase
from cogs.commands.session.transfer import export
from cogs.context import Cog, Interaction, actor_of, reader_of, session_for, speaker_of
from cogs.threads import home_for, is_private, require_unlocked
from cogs.ui import completion, session_cards
from cogs.ui.answers import answer
from cogs.ui.markup import plain, title
from cogs.ui.views import choose, paged

PICKER_SIZE = 15
NO_SESSIONS = "This channel has no sessions yet. Start one with `/session new`."


class LifecycleCommands(Cog):
    @app_commands.command()
    @app_commands.autocomplete(
        character=completion.entries(Kind.CHARACTER), world=completion.entries(Kind.WORLD), model=completion.models
    )
    async def new(
        self,
        interaction: Interaction,
        character: str | None = None,
        world: str | None = None,
        model: str | None = None,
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
            here: Play in this thread instead of a new one.
        """
        private = bool(private) or (is_private(interaction) and (here or private is None))
        options = SessionOptions(character, world, model, greeting, private)
        if here:
            thread = await self._adoptable(interaction, private)
            session = await self.engine.sessions.new(speaker_of(interaction), options)
            await self.bot.threads.settle(thread, session)
        else:
            actor, home = actor_of(interaction), home_for(interaction, private)
            session = await self.engine.sessions.new(actor, options)
            thread = await self.bot.threads.open_new(interaction, home, session)
        await answer(interaction, f"Session `{session.id}` begins in {thread.mention}.")

    @app_commands.command(name="continue")
    async def resume(self, interaction: Interaction, id: completion.SessionId | None = None) -> None:
        """Go on with an earlier story.

        Args:
            id: The session. Leave it out to pick from the latest.
        """
        if id:
            await self._resume(interaction, id)
            return
        actor = actor_of(interaction)
        if not (sessions := (await self.engine.sessions.visible(actor))[:PICKER_SIZE]):
            raise NotFoundError(NO_SESSIONS)
        loaded_setups = await self.engine.sessions.loaded_setups(actor.guild, sessions)
        options = [
            discord.SelectOption(
                label=title(session),
                value=session.id,
                description=f"{age(session.used_at)} · {excerpt(setup.character.name, 50)} · {session.id}",
            )
            for session in sessions
            if (setup := loaded_setups.get(session.id))
        ]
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

        await paged(interaction, "Sessions", await self.engine.sessions.visible(actor), lines, empty=NO_SESSIONS)

    @app_commands.command()
    async def info(self, interaction: Interaction) -> None:
        """Show this session, and what the model sees of it now."""
        info = await self.engine.inspection.info(await reader_of(interaction))
        await answer(interaction, embed=session_cards.info(info))

    @app_commands.command()
    async def delete(self, interaction: Interaction, id: completion.SessionId | None = None) -> None:
        """Delete a story for good.

        Args:
            id: The session. By default this thread's.
        """
        session = await session_for(interaction, Rank.OWNER, id)
        await ask_to_erase(
            interaction,
            f"Delete “{plain(title(session))}” ({session.id})?",
            lambda actor: self.engine.privacy.plan_session(actor, session.id),
            offers={"Export": lambda press: export(press, session.id, StoryFileFormat.ARCHIVE)},
        )

    async def _adoptable(self, interaction: Interaction, private: bool) -> discord.Thread:
        actor, thread = actor_of(interaction), interaction.channel
        if not isinstance(thread, discord.Thread):
            raise ThreadbardError("`here` is for a thread that you have opened. Leave it out to get a new one.")
        if thread.owner_id != actor.id and not actor.moderator:
            raise ForbiddenError(
                "Only this thread's creator, or someone with Manage Threads, can start a session in it."
            )
        if private and not thread.is_private():
            raise ThreadbardError("This thread is public, so a session in it cannot be private. Leave out `here`.")
        if (session := await self.engine.threads.session(actor.guild, thread.id)) and session.thread == thread.id:
            raise ThreadbardError("This thread has a session already. `/fresh` starts another in it.")
        is_inside = thread.guild.get_thread(thread.id) or interaction.app_permissions.manage_threads
        if thread.is_private() and not is_inside:
            raise ForbiddenError("I cannot see this private thread. Mention me in it, and try again.")
        await self.bot.threads.require_voice(thread)
        await self.bot.threads.forbid_invitations(thread)
        return thread

    async def _resume(self, interaction: Interaction, id: str) -> None:
        async with self.bot.threads.moving(id.strip().lower()):
            session = await session_for(interaction, Rank.PLAYER, id)
            thread = await self._thread_for(interaction, session)
        await self.engine.sessions.resume(actor_of(interaction), session.id)
        await answer(interaction, f"Session `{session.id}`, “{plain(title(session))}”, goes on in {thread.mention}.")

    async def _thread_for(self, interaction: Interaction, session: Session) -> discord.Thread:
        threads = self.bot.threads
        thread = await threads.find(session)
        require_unlocked(interaction, thread)
        if not interaction.permissions.send_messages_in_threads:
            raise ForbiddenError("You cannot post in this channel's threads, so you cannot reopen one either.")
        if not (thread and await threads.reopen(thread)):
            return await threads.open(
                interaction, home_for(interaction, session.private), session, "The story goes on."
            )
        await threads.readmit(thread, session, interaction.user.id)
        return thread
