"""What happens before and after every slash command, menu and autocompletion."""

import discord
from discord import Interaction, app_commands

from bot.errors import ForbiddenError
from cogs.delivery.errors import CALL_ERRORS
from cogs.guilds import ServedGuilds
from cogs.ui.answers import answer_with_error, defer_if_slow, expect_form


class CommandTree(app_commands.CommandTree[discord.Client]):
    """Defers slow commands, turns away servers that are not served, and shows errors to the member."""

    def __init__(self, client: discord.Client, guilds: ServedGuilds) -> None:
        super().__init__(client)
        self._guilds = guilds

    async def interaction_check(self, interaction: Interaction) -> bool:
        if _is_command(interaction):
            defer_if_slow(interaction)
            if not self._guilds.serves(interaction.guild_id or 0):
                expect_form(interaction)  # asking Discord takes a moment, and the command may open one
        try:
            await self._guilds.require_served(interaction)
        except (ForbiddenError, *CALL_ERRORS) as error:
            if _is_command(interaction):
                await answer_with_error(interaction, error)
            else:
                await interaction.response.autocomplete([])
            return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        if _is_command(interaction):
            await answer_with_error(interaction, error)


def _is_command(interaction: Interaction) -> bool:
    return interaction.type is discord.InteractionType.application_command
