"""`/persona`: whom a player plays."""

from discord import app_commands
from discord.ext import commands

from bot.library.entries import NAME_LENGTH
from bot.records import Persona
from bot.story.sessions.players import DESCRIPTION_LENGTH
from cogs.context import Cog, Interaction, actor_of
from cogs.ui.answers import answer
from cogs.ui.cards import card
from cogs.ui.markup import plain, prose


class PersonaCommands(Cog, commands.GroupCog, group_name="persona"):
    """Choose whom you play."""

    @app_commands.command(name="set")
    async def choose(
        self,
        interaction: Interaction,
        name: app_commands.Range[str, 1, NAME_LENGTH],
        description: app_commands.Range[str, 1, DESCRIPTION_LENGTH] = "",
    ) -> None:
        """Set whom you play in this session. Outside a session, your default on this server.

        Args:
            name: The name that your posts have in the story.
            description: What the character should know of them.
        """
        await adopt(interaction, Persona(name, description))

    @app_commands.command()
    async def show(self, interaction: Interaction) -> None:
        """Show whom you play here."""
        if persona := await self.engine.players.persona(actor_of(interaction)):
            await answer(interaction, embed=card(plain(persona.name), prose(persona.description, 4096)))
        else:
            await answer(
                interaction, "You have no persona here, so you play under your own name. `/persona set` makes one."
            )

    @app_commands.command()
    async def clear(self, interaction: Interaction) -> None:
        """Drop your persona for this session. Outside a session, your default."""
        actor = actor_of(interaction)
        await self.engine.players.set_persona(actor, None)
        default = await self.engine.players.persona(actor)
        name = f"your default persona, {plain(default.name)}" if default else "under your own name"
        await answer(interaction, f"The persona is cleared, so you play {name}.")


async def adopt(interaction: Interaction, persona: Persona) -> None:
    session = await interaction.client.engine.players.set_persona(actor_of(interaction), persona)
    where = "in this session" if session else "by default on this server"
    await answer(interaction, f"You play **{plain(persona.name)}** {where}.")
