"""`/admin`: deletion across the server, an overview, and spending."""

from collections.abc import Sequence
from typing import TypeAlias

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from bot.errors import NotFoundError
from bot.records import Session, SessionHeading, Usage
from bot.story.daily_limits import DailyLimits
from bot.story.engine import Engine
from bot.story.privacy import LEAST_PRUNE_DAYS, OfChannel, OfMember, OfServer, OfSessions, Plan, Target
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.text import counted
from cogs.command_support import completion
from cogs.command_support.access import actor_of
from cogs.command_support.confirm_erase import EraseDialog
from cogs.command_support.family import CommandFamily
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.cards import card, fit_lines, format_cost
from cogs.ui.markup import parse_message_id, plain
from cogs.ui.views import show_pages


def _is_hidden(interaction: Interaction, session: Session | SessionHeading) -> bool:
    """Whether to hide the session's title. Managing the server is enough to delete a story, but not to read it."""
    permissions = interaction.permissions
    channel = interaction.guild and interaction.guild.get_channel(session.channel)
    if channel and isinstance(interaction.user, discord.Member):
        permissions = channel.permissions_for(interaction.user)
        if not permissions.view_channel:
            return True
    return session.private and not permissions.manage_threads


async def _sessions(request: completion.ChoiceRequest) -> completion.Choices:
    sessions = await request.engine.sessions.headings_of_server(request.actor)
    # A server can have thousands, so permissions are worked out once for each channel.
    examples = {(session.channel, session.private): session for session in sessions}
    hidden = {key: _is_hidden(request.interaction, session) for key, session in examples.items()}
    return (completion.session_choice(each, hidden=hidden[each.channel, each.private]) for each in sessions)


async def _deleted_channels(request: completion.ChoiceRequest) -> completion.Choices:
    sessions = await request.engine.sessions.headings_of_server(request.actor)
    channels = dict.fromkeys(session.channel for session in sessions)
    deleted = [id for id in channels if not request.interaction.client.get_channel(id)]
    return [completion.Choice(label=f"Deleted channel {id}", value=str(id)) for id in deleted]


AnySessionId: TypeAlias = app_commands.Transform[str, completion.SuffixedAutocomplete(_sessions)]
DeletedChannel: TypeAlias = app_commands.Transform[str, completion.LabelledAutocomplete(_deleted_channels)]


@app_commands.default_permissions(manage_guild=True)
class AdminCommands(CommandFamily, commands.GroupCog, group_name="admin"):
    """Look after Threadbard on this server."""

    delete = app_commands.Group(name="delete", description="Delete for good, anywhere on this server.")

    def __init__(self, engine: Engine, erase_dialog: EraseDialog) -> None:
        super().__init__(engine)
        self._erase_dialog = erase_dialog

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
        if deleted:
            if not deleted.strip().isdecimal():
                raise NotFoundError("That is not a channel's id. Choose one from the list.")
            id = parse_message_id(deleted)
        elif channel:
            id = channel.id
        else:
            id = actor_of(interaction).scope.channel
        found = interaction.guild and interaction.guild.get_channel(id)
        name = f"#{plain(found.name)}" if found else str(id)
        await self._erase(interaction, f"Delete all of {name}?", OfChannel(id))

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

        def describe(plan: Plan) -> str:
            lines = [session_cards.line(each, None, hidden=_is_hidden(interaction, each)) for each in plan.sessions]
            return fit_lines(lines, 3500)

        question = f"Delete the sessions unused for {counted(days, 'day')}?"
        await self._erase_dialog.ask(
            interaction, question, lambda actor: self.engine.privacy.plan_prune(actor, days), describe=describe
        )

    @app_commands.command()
    async def sessions(self, interaction: Interaction) -> None:
        """List every session of this server."""
        actor = actor_of(interaction)

        async def lines(sessions: Sequence[Session]) -> list[str]:
            setups = await self.engine.sessions.loaded_setups(actor.guild, sessions)
            return [_session_line(interaction, session, setups.get(session.id)) for session in sessions]

        sessions = await self.engine.sessions.of_server(actor)
        await show_pages(interaction, "This server's sessions", sessions, lines, empty="This server has no sessions.")

    @app_commands.command()
    async def usage(self, interaction: Interaction) -> None:
        """Show what this server has spent."""
        statement = await self.engine.spending.usage_report(actor_of(interaction))
        fields = {"Today (UTC)": _usage_lines(statement.today), "Last 30 days": _usage_lines(statement.month)}
        await answer(interaction, embed=card("Usage", fields=fields | _limit_fields(statement.limits)))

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
        await answer(interaction, embed=card("Daily limits", "They reset at midnight UTC.", _limit_fields(allowance)))

    async def _erase(self, interaction: Interaction, question: str, target: Target) -> None:
        await self._erase_dialog.ask(
            interaction, question, lambda actor: self.engine.privacy.plan_as_admin(actor, target)
        )


def _session_line(interaction: Interaction, session: Session, setup: LoadedSetup | None) -> str:
    parts = [session_cards.line(session, setup, hidden=_is_hidden(interaction, session)), f"<#{session.channel}>"]
    if session.owner:
        parts.append(f"<@{session.owner}>")
    parts.append(f"{session.tokens:,} tokens")
    return " · ".join(parts)


def _usage_lines(usages: Sequence[Usage]) -> str:
    lines = [
        f"`{usage.model}`: {usage.tokens:,} tokens ({usage.prompt_tokens:,} in, {usage.completion_tokens:,} out), "
        f"{usage.cached_tokens / max(usage.prompt_tokens, 1):.0%} cached, {format_cost(usage.cost)}"
        for usage in usages
    ]
    return fit_lines(lines) or "nothing"


def _limit_fields(allowance: DailyLimits) -> dict[str, str]:
    limits = {"Replies a member": allowance.member_replies, "Tokens for the server": allowance.server_tokens}
    return {name: f"{limit:,} a day" if limit else "no limit" for name, limit in limits.items()}
