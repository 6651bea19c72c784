"""How much room a prompt has, and how lists that players add to are shortened to fit it."""

from collections.abc import Sequence

from bot.llm.models import Models
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.records import Actor
from bot.storage.store import Store
from bot.story.permissions import session_here
from bot.story.prompt.loader import StoryLoader

LEAST_LINE_TOKENS = 25  # a line that is clipped to less says nothing


class Windows:
    """Finds the window that a pin or a persona has to fit."""

    def __init__(self, store: Store, loader: StoryLoader, models: Models) -> None:
        self._store = store
        self._loader = loader
        self._models = models

    async def here(self, actor: Actor) -> int:
        """The window of the model of the actor's session, or else of the model that they have selected."""
        async with self._store.transaction(actor.guild) as db:
            session = await session_here(db, actor)
            setup = session.setup if session else await db.sessions.selection(actor)
        return await self._models.window(self._loader.model(setup.model))


def fit_lines(lines: Sequence[str], budget: int) -> str:
    """Join lines within a budget of tokens. The longest are clipped first, and of far too many the last are kept."""
    whole = "\n".join(lines)
    if len(whole) <= budget * CHARACTERS_PER_TOKEN and count_tokens(whole) <= budget:
        return whole
    kept = list(lines[-max(budget // LEAST_LINE_TOKENS, 1) :])
    shortest_first = sorted(range(len(kept)), key=lambda index: len(kept[index].encode(errors="replace")))
    for done, index in enumerate(shortest_first):
        clipped = clip_tokens(kept[index], budget // (len(kept) - done) - 2)
        if clipped and clipped != kept[index]:
            clipped += "…"
        kept[index] = clipped
        budget -= count_tokens(clipped) + 1
    return "\n".join(filter(None, kept))
