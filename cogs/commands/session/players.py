"""`/session players` and `/session leave`."""

import discord
from discord import Interaction, app_commands

from bot.errors import ThreadbardError
from bot.records import TableRole
from bot.story.permissions import Rank
from cogs.command_support.access import actor_of, thread_of
from cogs.commands.session.base import SessionCommandsBase

NEWS = {
    TableRole.PLAYER: "is a player now.",
    TableRole.GAME_MASTER: (
        "is a game master now.\n-# Their posts are narration, and whom they voice through a proxy is a figure of the "
        "story. `/session secret` holds what the players must not know."
    ),
}


class PlayerCommands(SessionCommandsBase):
    """Who plays in a session, who runs it, and who owns it."""

    players = app_commands.Group(name="players", description="Choose who plays in this session, and who runs it.")

    @players.command()
    @app_commands.choices(role=[app_commands.Choice(name=role, value=role) for role in map(str, TableRole)])
    async def add(self, interaction: Interaction, member: discord.User, role: str = "player") -> None:
        """Make someone a player or a game master.

        Args:
            member: Who joins, or changes their role. It can be you.
            role: A game master runs the story as its owner does, and their posts are narration.
        """
        await self._require_admissible(interaction, member, Rank.GAME_MASTER)
        await self.engine.players.add(actor_of(interaction), member.id, member.display_name, TableRole(role))
        await self._welcome(interaction, member, NEWS[TableRole(role)])

    @players.command()
    async def remove(self, interaction: Interaction, member: discord.User) -> None:
        """Take a player out of this session. They cannot rejoin by posting.

        Args:
            member: Who leaves. Their posts stay in the story.
        """
        _require_person(member)
        await self.engine.players.remove(actor_of(interaction), member.id, member.display_name)
        await self._threads.remove_member(thread_of(interaction), member.id)
        await self._threads.announce(interaction, f"{member.mention} is no longer a player.")

    @players.command()
    async def owner(self, interaction: Interaction, member: discord.User) -> None:
        """Hand this session over.

        Args:
            member: Its new owner.
        """
        await self._require_admissible(interaction, member, Rank.OWNER)
        await self.engine.players.hand_over(actor_of(interaction), member.id, member.display_name)
        await self._welcome(interaction, member, "owns this session now.")

    @app_commands.command()
    async def leave(self, interaction: Interaction) -> None:
        """Stop being a player of this session. Your posts stay."""
        await self.engine.players.leave(await self._access.catch_up(interaction))
        await self._threads.announce(interaction, f"{interaction.user.mention} has left the table. Their posts stay.")

    async def _require_admissible(self, interaction: Interaction, member: discord.abc.User, rank: Rank) -> None:
        """Refuse unless the asker has that rank, and the member is a person who can see the channel."""
        await self.engine.sessions.get(actor_of(interaction), rank)
        if not (isinstance(member, discord.Member) and thread_of(interaction).permissions_for(member).view_channel):
            raise ThreadbardError(
                "They cannot see this channel, so they cannot play here. Ask an admin to let them in."
            )
        _require_person(member)

    async def _welcome(self, interaction: Interaction, member: discord.abc.User, news: str) -> None:
        await self._threads.add_members(thread_of(interaction), [member.id])
        await self._threads.announce(interaction, f"{member.mention} {news}")


def _require_person(member: discord.abc.User) -> None:
    if member.bot:
        raise ThreadbardError("A bot cannot be a player. Choose a person.")
