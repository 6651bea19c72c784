"""The commands of a story in play that belong to no group, such as `/go`, `/roll`, `/recap` and `/fresh`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from discord import Interaction, app_commands

from bot.errors import StaleError
from bot.records import Session
from bot.story.engine import Engine
from bot.story.frontend import Frontend
from bot.story.permissions import Rank
from bot.story.replies.queue import MOVED_ON
from bot.text import counted, join_names
from cogs.command_support.access import StoryAccess, actor_of, require_poster, thread_of
from cogs.command_support.completion import ModelName, SpeakerName
from cogs.command_support.family import CommandFamily
from cogs.command_support.opening import SessionOpener
from cogs.threads.operations import DiscordThreads
from cogs.threads.permissions import require_parent_channel, require_unlocked
from cogs.ui import buttons, session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card
from cogs.ui.markup import plain, prose
from cogs.ui.views import confirm


class PlayCommands(CommandFamily):
    """The commands that stand alone, without a group."""

    def __init__(
        self, engine: Engine, access: StoryAccess, threads: DiscordThreads, opener: SessionOpener, frontend: Frontend
    ) -> None:
        super().__init__(engine)
        self._access = access
        self._threads = threads
        self._opener = opener
        self._frontend = frontend

    @app_commands.command()
    async def go(
        self,
        interaction: Interaction,
        direction: app_commands.Range[str, 1, 1000] = "",
        character: SpeakerName | None = None,
    ) -> None:
        """Have the character go on without a post.

        Args:
            direction: Steers this one reply, and is not part of the story. A player's is shown to the table.
            character: Who speaks, in a story with several characters.
        """
        await self.engine.replies.go(require_poster(interaction), direction, character)
        await self._acknowledge(interaction, "The story goes on.", direction)

    @app_commands.command()
    async def reroll(self, interaction: Interaction, direction: app_commands.Range[str, 1, 1000] = "") -> None:
        """Have the latest reply written again.

        Args:
            direction: Steers the new take, and is not part of the story. A player's is shown to the table.
        """
        await self.engine.replies.reroll(await self._access.catch_up_as_poster(interaction), direction)
        await self._acknowledge(interaction, "The reply is being written again.", direction)

    @app_commands.command()
    async def roll(self, interaction: Interaction, dice: str) -> None:
        """Roll dice. The result becomes part of the story.

        Args:
            dice: Such as 2d6+1, 2d20kh1, 4d6dl1, 3d6!, 4dF or d20+5 adv. A label may follow: d20+5 stealth.
        """
        await self.engine.posts.roll(
            await self._access.catch_up_as_poster(interaction),
            dice,
            lambda text: self._threads.announce(interaction, f"🎲 {prose(text, 1900)}", view=buttons.under_roll()),
        )

    @app_commands.command()
    async def recap(self, interaction: Interaction) -> None:
        """Hear, privately, what has happened since your last post."""
        recap = await self.engine.recaps.tell(await self._access.catch_up(interaction))
        if recap:
            await answer(
                interaction, embed=card("Recap", prose(recap, 4096)).set_footer(text=session_cards.SYNTHESISED)
            )
        else:
            await answer(interaction, "Nothing has happened since your last post.")

    @app_commands.command()
    async def compact(self, interaction: Interaction) -> None:
        """Summarise all but the last few turns now. The originals are kept."""
        session = await self.engine.sessions.get(require_poster(interaction), Rank.GAME_MASTER)
        compacted = await self.engine.background.compact(await self._access.catch_up(interaction))
        # The session may have left this thread meanwhile.
        session = await self.engine.sessions.get(require_poster(interaction), Rank.GUEST, session.id)
        await self._frontend.notify(session, compacted)
        await answer(interaction, session_cards.compaction_sizes(compacted))

    @app_commands.command()
    async def fresh(self, interaction: Interaction, carry: bool = False) -> None:
        """Start a new session in this thread, with the same setup.

        Args:
            carry: Bring a recap and the pins along.
        """
        await self._fresh(interaction, carry)

    @app_commands.command()
    async def reset(self, interaction: Interaction) -> None:
        """Start a new session in this thread, like /fresh."""
        await self._fresh(interaction, carry=False)

    @app_commands.command()
    async def clear(self, interaction: Interaction) -> None:
        """Move this session to a new, empty thread. Its history and memory stay."""

        async def confirmed(press: Interaction) -> None:
            await self._clear(press, session.id)

        session = await self.engine.sessions.get(actor_of(interaction), Rank.GAME_MASTER)
        require_unlocked(interaction, interaction.channel)
        require_parent_channel(interaction, private=session.private)
        players = await self.engine.players.playing(session)
        others = [player for player in players if player.member != interaction.user.id]
        if others:
            detail = f"The story moves for {counted(len(others), 'other player')} too, and this thread is archived."
            await confirm(interaction, "Move to a new thread?", f"{detail} Nothing is forgotten.", confirmed)
        else:
            await self._clear(interaction, session.id)

    @app_commands.command()
    async def model(self, interaction: Interaction, name: ModelName | None = None) -> None:
        """Show or switch this session's model. Outside a session, your selection.

        Args:
            name: One of the models that the operator offers.
        """
        actor = actor_of(interaction)
        if name:
            choices = await self.engine.setups.set_model(actor, name)
        else:
            choices = await self.engine.setups.choices(actor)
        subject = "This session is written by" if choices.session else "Your new sessions here are written by"
        text = f"{subject} {session_cards.model(choices.model)}."
        others = [f"`{model}`" for model in self.engine.setups.models if model != choices.model]
        if others:
            text += f" Also on offer: {join_names(others)}."
        if name and choices.session:
            await self._threads.announce(interaction, prose(text, 2000))
        else:
            await answer(interaction, prose(text, 2000))

    async def _acknowledge(self, interaction: Interaction, text: str, direction: str) -> None:
        """Say that a reply is coming: to the whole table if a player has steered it, and otherwise privately."""
        if direction.strip() and await self.engine.replies.shows_direction(actor_of(interaction)):
            await self._threads.announce(
                interaction, f"-# {interaction.user.mention} steers the reply: {plain(direction, 1900)}"
            )
        else:
            await answer(interaction, text)

    async def _fresh(self, interaction: Interaction, carry: bool) -> None:
        old = await self.engine.sessions.get(require_poster(interaction), Rank.GAME_MASTER)
        thread = thread_of(interaction)
        divider = f"The story above is session `{old.id}`. `/session continue` reopens it in a new thread."
        async with self._moving(interaction, old.id):
            await self._threads.require_can_post(thread)
            session = await self.engine.sessions.fresh(actor_of(interaction), carry=carry)
            await self._opener.begin_in(thread, session, "A fresh start", divider)
        await answer(interaction, f"This thread is session `{session.id}` now. The one before was `{old.id}`.")

    async def _clear(self, interaction: Interaction, id: str) -> None:
        old = thread_of(interaction)
        async with self._moving(interaction, id) as session:
            require_unlocked(interaction, old)
            parent = require_parent_channel(interaction, private=session.private)
            text = f"The story goes on from {old.mention}."
            new = await self._opener.open(interaction, parent, session, text, replay=False)
        await self._threads.post_despite_lock(old, f"This story goes on in {new.mention}.")
        await answer(interaction, f"Session `{session.id}` goes on in {new.mention}.")
        await self._threads.archive(old)  # last, because an archived thread takes no answer

    @asynccontextmanager
    async def _moving(self, interaction: Interaction, id: str) -> AsyncIterator[Session]:
        """Lock the session while it leaves this thread. Of two members who ask at once, the second is refused."""
        async with self._opener.move_lock(id):
            session = await self.engine.sessions.get(await self._access.catch_up(interaction), Rank.GAME_MASTER)
            if session.id != id:
                raise StaleError(MOVED_ON)
            yield session
