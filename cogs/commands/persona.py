"""`/persona`: whom a player plays."""

from discord import app_commands
from discord.ext import commands

from bot.library.entries import NAME_LENGTH
from bot.records import Actor, Persona
from bot.story.engine import Engine
from bot.story.sessions.personas import DESCRIPTION_LENGTH
from bot.text import excerpt
from cogs.context import Cog, Interaction, actor_of
from cogs.ui.answers import answer
from cogs.ui.cards import card
from cogs.ui.completion import Options, completer
from cogs.ui.markup import plain, prose
from cogs.ui.views import paged

EXCERPT_LENGTH = 100


@completer
async def _saved(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> Options:
    personas, _ = await engine.players.saved_personas(actor)
    return [(persona.name, persona.name) for persona in personas]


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
            description: What the character should know of them. Leave it out to keep the old one, or use - for none.
        """
        await adopt(interaction, Persona(name, description))

    @app_commands.command()
    @app_commands.autocomplete(name=_saved)
    async def use(self, interaction: Interaction, name: str) -> None:
        """Play a persona that you have set before. Outside a session, make it your default.

        Args:
            name: One of your personas.
        """
        await adopt(interaction, await self.engine.players.saved_persona(actor_of(interaction), name))

    @app_commands.command(name="list")
    async def list_saved(self, interaction: Interaction) -> None:
        """List your personas on this server."""
        personas, default = await self.engine.players.saved_personas(actor_of(interaction))
        lines = [_line(persona, is_default=persona == default) for persona in personas]
        await paged(interaction, "Your personas", lines, empty="You have none yet. `/persona set` makes one.")

    @app_commands.command()
    @app_commands.autocomplete(name=_saved)
    async def delete(self, interaction: Interaction, name: str) -> None:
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
    where = "in this session" if session else "by default on this server, in the stories that you join from now on"
    await answer(interaction, f"You play **{plain(persona.name)}** {where}.")


def _line(persona: Persona, *, is_default: bool) -> str:
    line = f"**{plain(persona.name)}**"
    if is_default:
        line += " (default)"
    if persona.description:
        line += f": {plain(excerpt(persona.description, EXCERPT_LENGTH))}"
    return line
