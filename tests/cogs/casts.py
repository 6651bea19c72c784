"""For tests of a cast in Discord."""

from tests.fakes.discord import File
from tests.library.formats.files import png_card

BRAM = {"name": "Bram", "description": "Bram forges coins."}
CORA = {"name": "Cora", "description": "Cora spies for the duke."}


async def open_with_cast(harness, **options):
    """A thread with Mira, who has no portrait, and Bram and Cora, who do."""
    for card in (BRAM, CORA):
        await harness.alice.slash(harness.hall, "character import", file=File("card.png", png_card(card)))
    thread = await harness.open(**options)
    await harness.alice.slash(thread, "cast add", name="Bram", intro="A sooty smith.")
    await harness.alice.slash(thread, "cast add", name="Cora")
    return thread


async def go(harness, thread, character):
    """Have that character speak, and return their reply. `harness.prompt` is then theirs."""
    before = thread.last
    await harness.alice.slash(thread, "go", character=character)
    return await harness.reply(thread, after=before)


async def prompt_of(harness, thread, character):
    await go(harness, thread, character)
    return harness.prompt
