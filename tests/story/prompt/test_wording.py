"""Whole prompts, as the model reads them."""

import re

from bot.library.entries import Character, LoreEntry, World
from tests.story.casts import BRAM, TELLER, Table
from tests.story.long_stories import assert_sound

SAMPLE = '{{user}}: "Whose is the garnet?"\n{{char}}: "Mine."'


async def test_only_a_narrator_is_told_to_move_the_scene(game):
    table = await Table.of(game, BRAM, TELLER)
    assert "move the scene" not in await table.prompt("Mira")
    narrators = await table.prompt("Teller")
    assert "move the scene" in narrators
    assert "## Mira\nMira keeps the inn.\n\n## Bram\nBram forges coins." in narrators


async def test_no_heading_is_empty(game, model):
    await game.play(await game.start(Character(name="Mira"), World(name="Hill")), "Hello.")
    system = model.calls[0].messages[0]["content"]
    assert "“Hill”" in system
    assert re.findall(r"^# .*", system, re.MULTILINE) == ["# The players' characters"]


async def test_dialogue_in_lore_is_marked_as_never_having_happened(game, model):
    world = World(name="Hill", lore=SAMPLE, entries=(LoreEntry(content=SAMPLE, keys=("garnet",)),))
    await game.play(await game.start(world=world), "I pick up the garnet.")
    for turn in model.calls[0].messages[0], model.calls[0].messages[-1]:
        assert re.search(r'did not happen\W+Alice: "Whose is the garnet', turn["content"])


async def test_long_wording_of_the_operators_is_given_room(game, model):
    (game.settings.state_dir / "prompts.yaml").write_text(f"relevant_lore: {'Mind this. ' * 200}{{text}}")
    await game.restart(context_tokens=2000, embedding_model="openai/embedder")
    session = await game.start(world=World(name="Hill", entries=(LoreEntry(content="It is red.", keys=("garnet",)),)))
    await game.play(session, "I polish the garnet. " * 400)
    assert "It is red." in model.calls[0].prompt
    assert_sound(model.calls[0], 2000)
