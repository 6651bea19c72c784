"""`/persona`: whom a player plays."""

from typing import TypeAlias

from discord import Interaction, app_commands
from discord.ext import commands

from bot.library.entries import NAME_LENGTH
from bot.records import Persona
from bot.story.sessions.personas import DESCRIPTION_LENGTH
from bot.text import excerpt
from cogs.command_support import completion
from cogs.command_support.access import actor_of
from cogs.command_support.family import CommandFamily
from cogs.command_support.personas import set_persona
from cogs.ui.answers import answer
from cogs.ui.cards import card
from cogs.ui.markup import plain, prose
from cogs.ui.views import show_pages

EXCERPT_LENGTH = 100


async def _saved(request: completion.ChoiceRequest) -> completion.Choices:
    personas, _ = await request.engine.players.saved_personas(request.actor)
    return completion.names(persona.name for persona in personas)


PersonaName: TypeAlias = app_commands.Transform[str, completion.Autocomplete(_saved)]


class PersonaCommands(CommandFamily, commands.GroupCog, group_name="persona"):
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
            description: What the character should know of them. Leave it out to keep the old one, or use - for none.
        """
        await set_persona(self.engine, interaction, Persona(name, description))

    @app_commands.command()
    async def use(self, interaction: Interaction, name: PersonaName) -> None:
        """Play a persona that you have set before. Outside a session, make it your default.

        Args:
            name: One of your personas.
        """
        await set_persona(
            self.engine, interaction, await self.engine.players.saved_persona(actor_of(interaction), name)
        )

    @app_commands.command(name="list")
    async def list_saved(self, interaction: Interaction) -> None:
        """List your personas on this server."""
        personas, default = await self.engine.players.saved_personas(actor_of(interaction))
        lines = [_line(persona, is_default=persona == default) for persona in personas]
        await show_pages(interaction, "Your personas", lines, empty="You have none yet. `/persona set` makes one.")

    @app_commands.command()
    async def delete(self, interaction: Interaction, name: PersonaName) -> None:
        """Delete one of your personas. The sessions where you play it keep it.

        Args:
            name: One of your personas.
        """
        persona = await self.engine.players.delete_persona(actor_of(interaction), name)
        text = f"**{plain(persona.name)}** is deleted. A session where you play it keeps it until `/persona clear`."
        await answer(interaction, text)

    @app_commands.command()
    async def show(self, interaction: Interaction) -> None:
        """Show whom you play here."""
        persona = await self.engine.players.persona(actor_of(interaction))
        if persona:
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


def _line(persona: Persona, *, is_default: bool) -> str:
    line = f"**{plain(persona.name)}**"
    if is_default:
        line += " (default)"
    if persona.description:
        line += f": {plain(excerpt(persona.description, EXCERPT_LENGTH))}"
    return line
