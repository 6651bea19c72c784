"""Which servers the bot serves. An application's id is public, so anyone can add it to theirs."""

import discord
from cachetools import TTLCache

from bot.errors import ForbiddenError, StorageError
from bot.settings import ANY_GUILD, Settings
from bot.story.housekeeping import Housekeeping
from cogs.application import Application, invite_link
from cogs.ui.markup import plain

REFUSED_SECONDS = 60
NOT_A_SERVER = "Threadbard plays on servers, not in direct messages."


class ServedGuilds:
    """The servers that the settings name, or else those that hold stories or have an operator as a member.

    A server without stories has no events that matter, so Discord is asked about it only when a member wants something.
    One that is served stays so until the bot stops.
    """

    _application: Application

    def __init__(self, settings: Settings) -> None:
        self._serves_all = settings.guilds == ANY_GUILD
        self._is_automatic = not settings.guilds
        self._served = {guild for guild in settings.guilds if isinstance(guild, int)}
        self._refused: TTLCache[int, bool] = TTLCache(10_000, REFUSED_SECONDS)

    async def load(self, application: Application, housekeeping: Housekeeping) -> None:
        """Find the servers that hold stories. Call it before connecting, so that none of their events is ignored."""
        self._application = application
        if self._is_automatic:
            for guild in housekeeping.guilds():
                if await _holds_stories(housekeeping, guild):
                    self._served.add(guild)

    def serves(self, guild: int) -> bool:
        return self._serves_all or guild in self._served

    async def require_served(self, interaction: discord.Interaction) -> None:
        """Refuse an interaction from a server that is not served, and say what to do about it."""
        if interaction.guild_id is None:
            raise ForbiddenError(NOT_A_SERVER)
        guild = interaction.client.get_guild(interaction.guild_id)
        if not guild:
            raise ForbiddenError(
                "This server has my commands, but I am not a member of it. "
                f"Someone with Manage Server can invite me with this link: {invite_link(self._application.id)}"
            )
        if self._is_automatic and not self.serves(guild.id):
            await self._serve_if_operator_is_member(guild, interaction)
        if not self.serves(guild.id):
            raise ForbiddenError(
                "This Threadbard's operator has not opened it to this server. "
                f"Ask {plain(self._application.owner_name)}, who runs it."
            )

    async def _serve_if_operator_is_member(self, guild: discord.Guild, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.autocomplete and guild.id in self._refused:
            return  # or every keystroke would cost a call
        if await self._has_operator(guild, interaction.user.id):
            self._served.add(guild.id)
        else:
            self._refused[guild.id] = True

    async def _has_operator(self, guild: discord.Guild, asker: int) -> bool:
        """Whether an operator is a member. Without the members intent, they can be fetched only one by one."""
        operators = self._application.operators
        if asker in operators or guild.owner_id in operators:
            return True
        for operator in operators:
            try:
                await guild.fetch_member(operator)
            except discord.NotFound:
                continue
            return True
        return False


async def _holds_stories(housekeeping: Housekeeping, guild: int) -> bool:
    """Whether the server has a session. A file that cannot be read counts, so that its members hear what is wrong."""
    try:
        return bool(await housekeeping.sessions(guild))
    except StorageError:
        return True
