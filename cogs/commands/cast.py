"""`/cast`: which characters are in a story, and which of them are in the scene."""

from contextlib import suppress

from discord import Interaction, app_commands
from discord.ext import commands

from bot.library.entries import INTRO_LENGTH
from bot.records import CastRole
from bot.story.engine import Engine
from bot.story.permissions import Rank
from bot.story.shown_lines import Show
from cogs.command_support.access import StoryAccess, thread_of
from cogs.command_support.completion import AbsentName, CastName, CharacterName, PresentName
from cogs.command_support.family import CommandFamily
from cogs.command_support.opening import SessionOpener
from cogs.delivery.errors import ClosedError
from cogs.threads.operations import DiscordThreads
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.markup import plain


class CastCommands(CommandFamily, commands.GroupCog, group_name="cast"):
    """Play with several characters, who each know only what they witness."""

    def __init__(self, engine: Engine, access: StoryAccess, threads: DiscordThreads, opener: SessionOpener) -> None:
        super().__init__(engine)
        self._access = access
        self._threads = threads
        self._opener = opener

    @app_commands.command()
    @app_commands.choices(role=[app_commands.Choice(name=role, value=role) for role in map(str, CastRole)])
    async def add(
        self,
        interaction: Interaction,
        name: CharacterName,
        role: str = "regular",
        intro: app_commands.Range[str, 1, INTRO_LENGTH] = "",
    ) -> None:
        """Bring another character into this story.

        Args:
            name: A character of the library.
            role: A regular knows all that was said openly so far, a newcomer nothing, and a narrator everything.
            intro: What the other characters can tell of them. Without it they get the name alone.
        """
        actor = await self._access.catch_up_as_poster(interaction)
        character = await self.engine.cast.add(actor, name, self._show(interaction), CastRole(role), intro)
        session = await self.engine.sessions.get(actor, Rank.GUEST)
        with suppress(ClosedError):
            await self._opener.post_portraits(thread_of(interaction), session, [character])

    @app_commands.command()
    async def leave(self, interaction: Interaction, name: PresentName) -> None:
        """Send a character out of the scene. They will not know what happens while they are away.

        Args:
            name: One of the cast.
        """
        await self.engine.cast.leave(await self._access.catch_up_as_poster(interaction), name, self._show(interaction))

    @app_commands.command()
    async def enter(self, interaction: Interaction, name: AbsentName) -> None:
        """Bring a character back into the scene.

        Args:
            name: One of the cast.
        """
        await self.engine.cast.enter(await self._access.catch_up_as_poster(interaction), name, self._show(interaction))

    @app_commands.command()
    async def remove(self, interaction: Interaction, name: CastName) -> None:
        """Take a character out of the cast. What they have said stays.

        Args:
            name: One of the cast.
        """
        character = await self.engine.cast.remove(await self._access.catch_up_as_poster(interaction), name)
        text = f"**{plain(character.name)}** is no longer in the cast. What they have said stays."
        await self._threads.announce(interaction, text)

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """Show the cast, and who is in the scene."""
        listings = await self.engine.cast.listed(await self._access.catch_up(interaction))
        await answer(interaction, embed=session_cards.cast_list(listings))

    def _show(self, interaction: Interaction) -> Show:
        """Posts an exit or an entrance as the command's answer, so that deleting the answer undoes it."""
        return lambda text: self._threads.announce(interaction, f"*{plain(text, 300)}*")
