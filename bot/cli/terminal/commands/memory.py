"""Commands for what the story remembers: summaries, pins and search."""

from bot.cli.terminal.command import CommandGroup
from bot.cli.terminal.game import Game

SEARCH_RESULTS = 8

group = CommandGroup("Memory")


@group.command("/recap")
async def recap(game: Game) -> None:
    """The story so far.

    It covers all of the story, since a lone player has seen what came after their last post.
    """
    with game.display.busy("Looking back"):
        text = await game.engine.recaps.tell(game.actor, all_of_it=True)
    game.frontend.show_summary(text or "Nothing has happened yet.")


@group.command("/compact")
async def compact(game: Game) -> None:
    """Summarise all but the last few turns."""
    with game.display.busy("Summarising"):
        compacted = await game.engine.background.compact(game.actor)
    await game.frontend.notify(game.session, compacted)


@group.command("/memory list")
async def list_pins(game: Game) -> None:
    """The pins."""
    pins = await game.engine.pins.listed(game.actor)
    rows = [(str(pin.id), pin.text) for pin, _anchor in pins]
    game.display.table(rows, empty="Nothing is pinned. /memory pin TEXT keeps a fact in every prompt.")


@group.command("/memory pin", "TEXT")
async def pin(game: Game, text: str) -> None:
    """Keep a fact in every prompt."""
    await game.engine.pins.pin(game.actor, text)
    game.display.note("Pinned. The model sees it word for word from now on.")


@group.command("/memory unpin", "NUMBER")
async def unpin(game: Game, reference: str) -> None:
    """Remove a pin."""
    removed = await game.engine.pins.unpin(game.actor, reference)
    game.display.note(f"Unpinned: {removed.text}")


@group.command("/memory search", "WORDS")
async def search(game: Game, query: str) -> None:
    """Find passages of this story."""
    with game.display.busy("Searching"):
        found = await game.engine.inspection.search(game.actor, query)
    rows = [(source.passage.speaker, source.passage.text) for source in found[:SEARCH_RESULTS]]
    game.display.table(rows, empty="Nothing in this story matches.")
