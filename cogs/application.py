"""The bot's application, as Discord describes it before any connection to the gateway."""

import asyncio
from dataclasses import dataclass
from typing import Self

import discord

from bot.errors import SettingsError, ThreadbardError
from cogs.delivery.errors import CALL_ERRORS

PORTAL = "https://discord.com/developers/applications"
LOGIN_TIMEOUT_SECONDS = 20
WRONG_TOKEN = f"Discord does not accept DISCORD_TOKEN: reset the token under Bot at {PORTAL} and use the new one."
MISSING_INTENT = f"The bot may not read messages: switch on Message Content Intent under Bot at {PORTAL} and save."
UNREACHABLE = "Discord cannot be reached: check this machine's connection and try again."
HAS_ENDPOINT = (
    f"Commands and buttons do not reach the bot: clear Interactions Endpoint URL under General Information at {PORTAL}."
)
NEEDS_CODE_GRANT = f"The invite link cannot add the bot: switch off Requires OAuth2 Code Grant under Bot at {PORTAL}."

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,  # a forum's posts
    send_messages_in_threads=True,
    create_public_threads=True,
    create_private_threads=True,
    manage_threads=True,
    manage_webhooks=True,
    read_message_history=True,
    embed_links=True,
    attach_files=True,
)


def invite_link(application: int) -> str:
    return discord.utils.oauth_url(application, permissions=PERMISSIONS)


@dataclass(frozen=True, slots=True)
class Application:
    """What is set in the Developer Portal, and who may set it."""

    id: int
    name: str
    owner_name: str
    operators: frozenset[int]  # its owner, or the members of the team that owns it
    reads_messages: bool
    faults: tuple[str, ...]  # other settings that are in the way, each with its cure

    @classmethod
    def of(cls, client: discord.Client) -> Self:
        """Read it from a client that has logged in."""
        info = client.application
        assert info, "the client has logged in"
        owner: discord.abc.User = info.owner
        operators = {owner.id}
        team = info.team
        if team:
            owner = team.owner or owner
            accepted = discord.TeamMembershipState.accepted
            operators = {member.id for member in team.members if member.membership_state is accepted}
        faults = {HAS_ENDPOINT: info.interactions_endpoint_url, NEEDS_CODE_GRANT: info.bot_require_code_grant}
        return cls(
            id=info.id,
            name=client.user.name if client.user else info.name,
            owner_name=owner.name,
            operators=frozenset(operators),
            reads_messages=info.flags.gateway_message_content or info.flags.gateway_message_content_limited,
            faults=tuple(fault for fault, is_set in faults.items() if is_set),
        )

    def require_intent(self) -> None:
        if not self.reads_messages:
            raise SettingsError(MISSING_INTENT)


async def look_up(token: str) -> Application:
    """Ask Discord which application a token belongs to."""
    if not (token.isascii() and token.isprintable()):
        raise ThreadbardError(WRONG_TOKEN)
    try:
        async with discord.Client(intents=discord.Intents.none()) as client, asyncio.timeout(LOGIN_TIMEOUT_SECONDS):
            await client.login(token)
    except discord.LoginFailure:
        raise ThreadbardError(WRONG_TOKEN) from None
    except CALL_ERRORS:
        raise ThreadbardError(UNREACHABLE) from None
    return Application.of(client)
