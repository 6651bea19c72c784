"""`/session settings` and `/session players`."""

from collections.abc import Awaitable, Callable

import discord
from discord import Interaction, app_commands

from bot.errors import ThreadbardError
from bot.records import Actor, Length, Mode
from bot.story.permissions import Rank
from bot.story.sessions.setup import MAX_NOTE_LENGTH, MAX_TEMPERATURE, NONE
from cogs.command_support.access import actor_of, thread_of
from cogs.commands.session.base import SessionCommandsBase
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card

ChangeSeat = Callable[[Actor, int, str], Awaitable[object]]


def _choices(kind: type[Mode | Length]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=value, value=value) for value in map(str, kind)]


class SettingsCommands(SessionCommandsBase):
    """How a session plays, and who plays in it."""

    players = app_commands.Group(name="players", description="Choose who plays in this session, and who owns it.")

    @app_commands.command()
    @app_commands.choices(mode=_choices(Mode), length=_choices(Length))
    async def settings(
        self,
        interaction: Interaction,
        mode: str | None = None,
        open: bool | None = None,
        length: str | None = None,
        temperature: app_commands.Range[float, 0, MAX_TEMPERATURE] | None = None,
        note: app_commands.Range[str, 1, MAX_NOTE_LENGTH] | None = None,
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
        if all(option is None for option in (mode, open, length, temperature, note)):
            session = await self.engine.sessions.get(actor, Rank.GUEST)
        else:
            session = await self.engine.setups.adjust(
                actor,
                mode=Mode(mode) if mode else None,
                open=open,
                length=Length(length) if length else None,
                temperature=temperature,
                note="" if note == NONE else note,
            )
        await answer(interaction, embed=card("Session settings", fields=session_cards.settings(session)))

    @players.command()
    async def add(self, interaction: Interaction, member: discord.User) -> None:
        """Make someone a player.

        Args:
            member: Who joins.
        """
        await self._admit(interaction, member, self.engine.players.add, "is a player now")

    @players.command()
    async def remove(self, interaction: Interaction, member: discord.User) -> None:
        """Take a player out of this session. They cannot rejoin by posting.

        Args:
            member: Who leaves. Their posts stay in the story.
        """
        await self.engine.players.remove(actor_of(interaction), _require_person(member), member.display_name)
        await self._threads.remove_member(thread_of(interaction), member.id)
        await self._threads.announce(interaction, f"{member.mention} is no longer a player.")

    @players.command()
    async def owner(self, interaction: Interaction, member: discord.User) -> None:
        """Hand this session over.

        Args:
            member: Its new owner.
        """
        await self._admit(interaction, member, self.engine.players.hand_over, "owns this session now")

    async def _admit(self, interaction: Interaction, member: discord.abc.User, change: ChangeSeat, news: str) -> None:
        """Make someone a player or the owner, add them to the thread, and announce it."""
        actor = actor_of(interaction)
        await self.engine.sessions.get(actor, Rank.OWNER)
        thread = thread_of(interaction)
        if not (isinstance(member, discord.Member) and thread.permissions_for(member).view_channel):
            raise ThreadbardError(
                "They cannot see this channel, so they cannot play here. Ask an admin to let them in."
            )
        await change(actor, _require_person(member), member.display_name)
        await self._threads.add_members(thread, [member.id])
        await self._threads.announce(interaction, f"{member.mention} {news}.")


def _require_person(member: discord.abc.User) -> int:
    if member.bot:
        raise ThreadbardError("A bot cannot be a player. Choose a person.")
    return member.id
