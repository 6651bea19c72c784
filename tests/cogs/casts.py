"""For tests of a cast in Discord."""

from tests.fakes.discord import File
from tests.library.formats.files import png_card

BRAM = {"name": "Bram", "description": "Bram forges coins."}
CORA = {"name": "Cora", "description": "Cora spies for the duke."}


async def open_with_cast(tavern, **options):
    """A thread with Mira, who has no portrait, and Bram and Cora, who do."""
    for card in (BRAM, CORA):
        await tavern.alice.slash(tavern.hall, "character import", file=File("card.png", png_card(card)))
    thread = await tavern.open(**options)
    await tavern.alice.slash(thread, "cast add", name="Bram", intro="A sooty smith.")
    await tavern.alice.slash(thread, "cast add", name="Cora")
    return thread


async def go(tavern, thread, character):
    """Have that character speak, and return their reply. `tavern.prompt` is then theirs."""
    before = thread.last
    await tavern.alice.slash(thread, "go", character=character)
    return await tavern.reply(thread, after=before)


async def prompt_of(tavern, thread, character):
    await go(tavern, thread, character)
    return tavern.prompt
