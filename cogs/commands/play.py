"""The commands of a story in play: `/go`, `/roll`, `/recap`, `/compact`, `/fresh`, `/reset`, `/clear` and `/model`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from discord import app_commands

from bot.errors import StaleError
from bot.records import Session
from bot.story.permissions import Rank
from bot.story.replies.queue import MOVED_ON
from bot.text import counted, join_names
from cogs.context import Cog, Interaction, actor_of, reader_of, reviser_of, speaker_of, thread_of
from cogs.threads import home_for, require_unlocked
from cogs.ui import buttons, completion, session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card
from cogs.ui.markup import prose
from cogs.ui.views import confirm


class PlayCommands(Cog):
    @app_commands.command()
    async def go(self, interaction: Interaction, direction: app_commands.Range[str, 1, 1000] = "") -> None:
        """Have the character go on without a post.

        Args:
            direction: Steers this one reply. Nobody else sees it, and it is not part of the story.
        """
        await self.engine.replies.go(speaker_of(interaction), direction)
        await answer(interaction, "The story goes on.")

    @app_commands.command()
    async def roll(self, interaction: Interaction, dice: str) -> None:
        """Roll dice. The result becomes part of the story.

        Args:
            dice: Such as 2d6+1, 2d20kh1, 4d6dl1, 3d6!, 4dF or d20+5 adv. A label may follow: d20+5 stealth.
        """
        await self.engine.posts.roll(
            await reviser_of(interaction),
            dice,
            lambda text: answer(interaction, f"🎲 {prose(text, 1900)}", public=True, view=buttons.under_roll()),
        )

    @app_commands.command()
    async def recap(self, interaction: Interaction) -> None:
        """Hear, privately, what has happened since your last post."""
        if recap := await self.engine.recaps.since_last_post(await reader_of(interaction)):
            await answer(
                interaction, embed=card("Recap", prose(recap, 4096)).set_footer(text=session_cards.SYNTHESISED)
            )
        else:
            await answer(interaction, "Nothing has happened since your last post.")

    @app_commands.command()
    async def compact(self, interaction: Interaction) -> None:
        """Summarise all but the last few turns now. The originals are kept."""
        session = await self.engine.sessions.get(speaker_of(interaction), Rank.OWNER)
        compacted = await self.engine.background.compact(await reader_of(interaction))
        await self.bot.frontend.notify(session, compacted)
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

        async def confirmed(interaction: Interaction) -> None:
            await self._clear(interaction, session.id)

        session = await self.engine.sessions.get(actor_of(interaction), Rank.OWNER)
        require_unlocked(interaction, interaction.channel)
        home_for(interaction, session.private)
        if others := [p for p in await self.engine.players.playing(session) if p.member != interaction.user.id]:
            detail = f"The story moves for {counted(len(others), 'other player')} too, and this thread is archived."
            await confirm(interaction, "Move to a new thread?", f"{detail} Nothing is forgotten.", confirmed)
        else:
            await self._clear(interaction, session.id)

    @app_commands.command()
    @app_commands.autocomplete(name=completion.models)
    async def model(self, interaction: Interaction, name: str | None = None) -> None:
        """Show or switch this session's model. Outside a session, your selection.

        Args:
            name: One of the models that the operator offers.
        """
        setups, actor = self.engine.setups, actor_of(interaction)
        choices = await (setups.set_model(actor, name) if name else setups.choices(actor))
        subject = "This session is written by" if choices.session else "Your new sessions here are written by"
        others = [f"`{model}`" for model in setups.models if model != choices.model]
        text = f"{subject} {session_cards.model(choices.model)}." + f" Also on offer: {join_names(others)}." * bool(
            others
        )
        await answer(interaction, prose(text, 2000), public=bool(name and choices.session))

    async def _fresh(self, interaction: Interaction, carry: bool) -> None:
        old = await self.engine.sessions.get(speaker_of(interaction), Rank.OWNER)
        thread = thread_of(interaction)
        divider = f"The story above is session `{old.id}`. `/session continue` reopens it in a new thread."
        async with self._moving(interaction, old.id):
            await self.bot.threads.require_voice(thread)
            session = await self.engine.sessions.fresh(actor_of(interaction), carry=carry)
            await self.bot.threads.settle(thread, session, "A fresh start", divider)
        await answer(interaction, f"This thread is session `{session.id}` now. The one before was `{old.id}`.")

    async def _clear(self, interaction: Interaction, id: str) -> None:
        threads, old = self.bot.threads, thread_of(interaction)
        async with self._moving(interaction, id) as session:
            require_unlocked(interaction, old)
            home = home_for(interaction, session.private)
            new = await threads.open(interaction, home, session, f"The story goes on from {old.mention}.", replay=False)
        await threads.say_farewell(old, f"This story goes on in {new.mention}.")
        await answer(interaction, f"Session `{session.id}` goes on in {new.mention}.")
        await threads.archive(old)  # last, because an archived thread takes no answer

    @asynccontextmanager
    async def _moving(self, interaction: Interaction, id: str) -> AsyncIterator[Session]:
        """Of two members who take a session out of this thread at once, the second changes nothing."""
        async with self.bot.threads.moving(id):
            session = await self.engine.sessions.get(await reader_of(interaction), Rank.OWNER)
            if session.id != id:
                raise StaleError(MOVED_ON)
            yield session
