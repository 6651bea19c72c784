"""The personas that a member has saved, and the checks that a new one must pass."""

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import NAME_LENGTH
from bot.llm.tokens import count_tokens
from bot.records import Persona
from bot.remedies import Remedy
from bot.storage.store import Transaction
from bot.story.sessions.setup import NONE
from bot.text import excerpt

DESCRIPTION_LENGTH = 4000
DESCRIPTION_SHARE = 0.25  # of the model's window
MAX_SAVED = 100


def checked(persona: Persona, window: int) -> Persona:
    """The persona with tidy texts, unless it is too large for a model with that window."""
    name = excerpt(persona.name, NAME_LENGTH)
    if not name:
        raise ThreadbardError("A persona needs a name.")
    if len(persona.description) > DESCRIPTION_LENGTH:
        raise ThreadbardError(f"A persona's description can have {DESCRIPTION_LENGTH:,} characters. Shorten this one.")
    tokens, limit = count_tokens(persona.description), int(window * DESCRIPTION_SHARE)
    if tokens > limit:
        raise ThreadbardError(
            f"With this model a persona's description can take {limit:,} tokens, and this one takes {tokens:,}. "
            "Shorten it."
        )
    return Persona(name, persona.description.strip())


async def save(db: Transaction, member: int, persona: Persona, current: Persona | None) -> Persona:
    """Save a persona under its name. Without a description it keeps its namesake's, or else the current one's."""
    saved = await db.players.saved_personas(member)
    namesake = _named(saved, persona.name)
    if not namesake and len(saved) >= MAX_SAVED:
        raise ThreadbardError(f"You can keep {MAX_SAVED} personas on a server.", Remedy.DELETE_PERSONA)
    previous = namesake or current
    if persona.description == NONE:
        persona = Persona(persona.name)
    elif previous and not persona.description:
        persona = Persona(persona.name, previous.description)
    await db.players.save_persona(member, persona, replacing=namesake.name if namesake else None)
    return persona


async def require_saved(db: Transaction, member: int, name: str) -> Persona:
    persona = _named(await db.players.saved_personas(member), excerpt(name, NAME_LENGTH))
    if not persona:
        raise NotFoundError("You have no persona of that name on this server.", Remedy.LIST_PERSONAS)
    return persona


def _named(personas: list[Persona], name: str) -> Persona | None:
    return next((persona for persona in personas if persona.name.casefold() == name.casefold()), None)
