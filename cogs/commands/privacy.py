"""`/privacy`: a member's own data on this server."""

from discord import Interaction, app_commands
from discord.ext import commands

from bot.library.formats.write import File
from bot.story.engine import Engine
from cogs.command_support.access import actor_of
from cogs.command_support.confirm_erase import EraseDialog
from cogs.command_support.family import CommandFamily
from cogs.ui import files


class PrivacyCommands(CommandFamily, commands.GroupCog, group_name="privacy"):
    """Your own data on this server."""

    def __init__(self, engine: Engine, erase_dialog: EraseDialog) -> None:
        super().__init__(engine)
        self._erase_dialog = erase_dialog

    @app_commands.command()
    async def export(self, interaction: Interaction) -> None:
        """Download all that is stored about you on this server."""
        data = await self.engine.privacy.export(actor_of(interaction))
        await files.send_files(
            interaction, "All that is stored about you on this server.", [File("my-data.json", data)]
        )

    @app_commands.command()
    async def erase(self, interaction: Interaction) -> None:
        """Erase all that is stored about you on this server."""
        await self._erase_dialog.ask(interaction, "Erase your data on this server?", self.engine.privacy.plan_own)
