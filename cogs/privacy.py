"""`/privacy`: a member's own data on this server."""

from discord import app_commands
from discord.ext import commands

from bot.library.formats.write import File
from cogs.context import Cog, Interaction, actor_of
from cogs.erasing import ask_to_erase
from cogs.ui import files


class Privacy(Cog, commands.GroupCog, group_name="privacy"):
    """Your own data on this server."""

    @app_commands.command()
    async def export(self, interaction: Interaction) -> None:
        """Download all that is stored about you on this server."""
        data, limit = await self.engine.privacy.export(actor_of(interaction)), files.upload_limit(interaction)
        text, parts = "All that is stored about you on this server.", [File("my-data.json", data)]
        if len(data) > limit:
            text += " Join the files in order to get one JSON file."
            starts = enumerate(range(0, len(data), limit), 1)
            parts = [File(f"my-data.json.{number:03}", data[start : start + limit]) for number, start in starts]
        await files.deliver(interaction, text, parts)

    @app_commands.command()
    async def erase(self, interaction: Interaction) -> None:
        """Erase all that is stored about you on this server."""
        await ask_to_erase(interaction, "Erase your data on this server?", self.engine.privacy.plan_own)
