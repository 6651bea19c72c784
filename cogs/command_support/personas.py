"""Setting a persona, by `/persona set` or from an imported card."""

from discord import Interaction

from bot.records import Persona
from bot.story.engine import Engine
from cogs.command_support.access import actor_of
from cogs.ui.answers import answer
from cogs.ui.markup import plain


async def set_persona(engine: Engine, interaction: Interaction, persona: Persona) -> None:
    """Set it for this session or as the default, and tell the member which."""
    session = await engine.players.set_persona(actor_of(interaction), persona)
    where = "in this session" if session else "by default on this server, in the stories that you join from now on"
    await answer(interaction, f"You play **{plain(persona.name)}** {where}.")
