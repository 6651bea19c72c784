"""`/session settings` and `/session players`."""

from collections.abc import Awaitable, Callable

import discord
from discord import app_commands

from bot.errors import ThreadbardError
from bot.records import Actor, Length, Mode
from bot.story.permissions import Rank
from bot.story.sessions.setup import NONE
from cogs.context import Cog, Interaction, actor_of, thread_of
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card

Seating = Callable[[Actor, int, str], Awaitable[object]]


def _choices(kind: type[Mode | Length]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=value, value=value) for value in map(str, kind)]


class SettingsCommands(Cog):
    players = app_commands.Group(name="players", description="Choose who plays in this session, and who owns it.")

    @app_commands.command()
    @app_commands.choices(mode=_choices(Mode), length=_choices(Length))
    async def settings(
        self,
        interaction: Interaction,
        mode: str | None = None,
        open: bool | None = None,
        length: str | None = None,
        temperature: app_commands.Range[float, 0, 2] | None = None,
        note: app_commands.Range[str, 1, 2000] | None = None,
    ) -> None:
        """Show or change how this session plays.

        Args:
            mode: Answer every post, or only a mention, the character's name, a reply or /go.
            open: Whether anyone can join by posting.
            length: How long replies should be.
            temperature: Higher is more surprising.
            note: An author's note for every reply. A single dash removes it.
        """
        actor = actor_of(interaction)
        if (mode, open, length, temperature, note) == (None,) * 5:
            session = await self.engine.sessions.get(actor, Rank.GUEST)
        else:
            session = await self.engine.setups.adjust(
                actor,
                Mode(mode) if mode else None,
                open,
                Length(length) if length else None,
                temperature,
                "" if note == NONE else note,
            )
        await answer(interaction, embed=card("Session settings", fields=session_cards.settings(session)))

    @players.command()
    async def add(self, interaction: Interaction, member: discord.User) -> None:
        """Make someone a player.

        Args:
            member: Who joins.
        """
        await self._seat(interaction, member, self.engine.players.add, "is a player now")

    @players.command()
    async def remove(self, interaction: Interaction, member: discord.User) -> None:
        """Take a player out of this session. They cannot rejoin by posting.

        Args:
            member: Who leaves. Their posts stay in the story.
        """
        await self.engine.players.remove(actor_of(interaction), _person(member), member.display_name)
        await self.bot.threads.expel(thread_of(interaction), member.id)
        await answer(interaction, f"{member.mention} is no longer a player.", public=True)

    @players.command()
    async def owner(self, interaction: Interaction, member: discord.User) -> None:
        """Hand this session over.

        Args:
            member: Its new owner.
        """
        await self._seat(interaction, member, self.engine.players.hand_over, "owns this session now")

    async def _seat(self, interaction: Interaction, member: discord.abc.User, seat: Seating, news: str) -> None:
        actor = actor_of(interaction)
        await self.engine.sessions.get(actor, Rank.OWNER)
        thread = thread_of(interaction)
        if not (isinstance(member, discord.Member) and thread.permissions_for(member).view_channel):
            raise ThreadbardError(
                "They cannot see this channel, so they cannot play here. Ask an admin to let them in."
            )
        await seat(actor, _person(member), member.display_name)
        await self.bot.threads.invite(thread, [member.id])
        await answer(interaction, f"{member.mention} {news}.", public=True)


def _person(member: discord.abc.User) -> int:
    if member.bot:
        raise ThreadbardError("A bot cannot be a player. Choose a person.")
    return member.id
