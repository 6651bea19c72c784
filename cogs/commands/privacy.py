"""`/privacy`: a member's own data on this server."""

from discord import app_commands
from discord.ext import commands

from bot.library.formats.write import File
from cogs.commands.confirm_erase import ask_to_erase
from cogs.context import Cog, Interaction, actor_of
from cogs.ui import files


class PrivacyCommands(Cog, commands.GroupCog, group_name="privacy"):
    """Your own data on this server."""

    @app_commands.command()
    async def export(self, interaction: Interaction) -> None:
        """Download all that is stored about you on this server."""
        data = await self.engine.privacy.export(actor_of(interaction))
        await files.deliver(interaction, "All that is stored about you on this server.", [File("my-data.json", data)])

    @app_commands.command()
    async def erase(self, interaction: Interaction) -> None:
        """Erase all that is stored about you on this server."""
        await ask_to_erase(interaction, "Erase your data on this server?", self.engine.privacy.plan_own)
