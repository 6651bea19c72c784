"""`/admin`: deletion across the server, an overview, and spending."""

from collections.abc import Sequence
from typing import TypeAlias

import discord
from discord import app_commands
from discord.ext import commands

from bot.errors import NotFoundError
from bot.records import Actor, Session, Usage
from bot.story.engine import Engine
from bot.story.privacy import LEAST_PRUNE_DAYS, OfChannel, OfMember, OfServer, OfSessions, Plan, Target
from bot.story.spending import Allowance
from bot.text import counted
from cogs.commands.confirm_erase import ask_to_erase
from cogs.context import Cog, Interaction, actor_of
from cogs.ui import completion, session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card, money, some
from cogs.ui.markup import plain, reference
from cogs.ui.views import paged


def _is_hidden(interaction: Interaction, session: Session) -> bool:
    """Managing the server is enough to delete a story, but not to read its title."""
    channel = interaction.guild and interaction.guild.get_channel(session.channel)
    member = interaction.user
    rights = channel.permissions_for(member) if channel and isinstance(member, discord.Member) else None
    if rights and not rights.view_channel:
        return True
    return session.private and not (rights or interaction.permissions).manage_threads


async def _sessions(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> completion.Options:
    sessions = await engine.sessions.of_server(actor)
    hidden = {(s.channel, s.private): s for s in sessions}
    is_hidden = {kind: _is_hidden(interaction, session) for kind, session in hidden.items()}
    return (completion.session_option(s, is_hidden[s.channel, s.private]) for s in sessions)


async def _deleted_channels(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> completion.Options:
    channels = dict.fromkeys(session.channel for session in await engine.sessions.of_server(actor))
    return [(f"Deleted channel {id}", str(id)) for id in channels if not interaction.client.get_channel(id)]


AnySessionId: TypeAlias = app_commands.Transform[str, completion.Suffixed(_sessions)]
DeletedChannel: TypeAlias = app_commands.Transform[str, completion.Labelled(_deleted_channels)]


@app_commands.default_permissions(manage_guild=True)
class AdminCommands(Cog, commands.GroupCog, group_name="admin"):
    """Look after Threadbard on this server."""

    delete = app_commands.Group(name="delete", description="Delete for good, anywhere on this server.")

    @delete.command()
    async def session(self, interaction: Interaction, id: AnySessionId) -> None:
        """Delete any session of this server.

        Args:
            id: The session.
        """
        await self._erase(interaction, f"Delete session {plain(id.lower())}?", OfSessions((id,)))

    @delete.command()
    async def member(self, interaction: Interaction, member: discord.User) -> None:
        """Erase all that is stored about a member.

        Args:
            member: Paste the id of someone who has left.
        """
        await self._erase(interaction, f"Erase {plain(member.display_name)}'s data?", OfMember(member.id))

    @delete.command()
    async def channel(
        self,
        interaction: Interaction,
        channel: discord.TextChannel | discord.ForumChannel | None = None,
        deleted: DeletedChannel | None = None,
    ) -> None:
        """Delete a channel's sessions, pins and selections.

        Args:
            channel: By default this one.
            deleted: Instead, a channel that no longer exists.
        """
        if deleted and not deleted.strip().isdecimal():
            raise NotFoundError("That is not a channel's id. Choose one from the list.")
        id = reference(deleted) if deleted else channel.id if channel else actor_of(interaction).scope.channel
        found = interaction.guild and interaction.guild.get_channel(id)
        await self._erase(interaction, f"Delete all of {f'#{plain(found.name)}' if found else id}?", OfChannel(id))

    @delete.command()
    async def server(self, interaction: Interaction) -> None:
        """Delete all that is stored for this server, its library too."""
        await self._erase(interaction, "Delete everything on this server?", OfServer())

    @app_commands.command()
    async def prune(self, interaction: Interaction, days: app_commands.Range[int, LEAST_PRUNE_DAYS, 36_500]) -> None:
        """Delete the sessions that have not been used for a while.

        Args:
            days: For how long a session must have been unused.
        """

        def listed(plan: Plan) -> str:
            return some([session_cards.line(s, None, hidden=_is_hidden(interaction, s)) for s in plan.sessions], 3500)

        question = f"Delete the sessions unused for {counted(days, 'day')}?"
        await ask_to_erase(
            interaction, question, lambda actor: self.engine.privacy.plan_prune(actor, days), None, listed
        )

    @app_commands.command()
    async def sessions(self, interaction: Interaction) -> None:
        """List every session of this server."""
        actor = actor_of(interaction)

        async def lines(sessions: Sequence[Session]) -> list[str]:
            setups = await self.engine.sessions.loaded_setups(actor.guild, sessions)
            return [
                f"{session_cards.line(s, setups.get(s.id), hidden=_is_hidden(interaction, s))} · <#{s.channel}> · "
                + (f"<@{s.owner}> · " if s.owner else "")
                + f"{s.tokens:,} tokens"
                for s in sessions
            ]

        sessions = await self.engine.sessions.of_server(actor)
        await paged(interaction, "This server's sessions", sessions, lines, empty="This server has no sessions.")

    @app_commands.command()
    async def usage(self, interaction: Interaction) -> None:
        """Show what this server has spent."""
        statement = await self.engine.spending.statement(actor_of(interaction))
        fields = {"Today (UTC)": _spent(statement.today), "Last 30 days": _spent(statement.month)}
        await answer(interaction, embed=card("Usage", fields=fields | _limits(statement.allowance)))

    @app_commands.command()
    async def limits(
        self,
        interaction: Interaction,
        member_replies: app_commands.Range[int, 0] | None = None,
        server_tokens: app_commands.Range[int, 0] | None = None,
    ) -> None:
        """Show or set this server's daily limits, within the operator's.

        Args:
            member_replies: Replies a day for each member. 0 puts back the default.
            server_tokens: Tokens a day for the whole server. 0 puts back the default.
        """
        allowance = await self.engine.spending.set_limits(actor_of(interaction), member_replies, server_tokens)
        await answer(interaction, embed=card("Daily limits", "They reset at midnight UTC.", _limits(allowance)))

    async def _erase(self, interaction: Interaction, question: str, target: Target) -> None:
        await ask_to_erase(interaction, question, lambda actor: self.engine.privacy.plan_as_admin(actor, target))


def _spent(usages: Sequence[Usage]) -> str:
    lines = [
        f"`{usage.model}`: {usage.tokens:,} tokens ({usage.prompt_tokens:,} in, {usage.completion_tokens:,} out), "
        f"{usage.cached_tokens / max(usage.prompt_tokens, 1):.0%} cached, {money(usage.cost)}"
        for usage in usages
    ]
    return some(lines) or "nothing"


def _limits(allowance: Allowance) -> dict[str, str]:
    limits = {"Replies a member": allowance.member_replies, "Tokens for the server": allowance.server_tokens}
    return {name: f"{limit:,} a day" if limit else "no limit" for name, limit in limits.items()}
