import pytest

from bot.library.entries import Character
from bot.library.lore.book import Lorebook, LoreQuery
from bot.library.macros import Macros
from bot.library.shared_files import NARRATOR, SharedFiles, starter_folders
from bot.llm.tokens import count_tokens
from bot.records import Kind


@pytest.fixture(scope="module")
def shared_files():
    shared_files = SharedFiles(starter_folders())
    shared_files.refresh()
    return shared_files


def starters(shared_files, kind):
    return [item.entry for item in shared_files.entries(kind)]


def test_every_starter_loads_whole(shared_files):
    assert shared_files.problems == []
    for kind, folder in zip(Kind, starter_folders(), strict=True):
        assert len(shared_files.entries(kind)) == len(list(folder.glob("*.yaml"))) >= 3
        assert not any(item.ignored or item.persona for item in shared_files.entries(kind))


def test_every_character_can_open_a_story_alone(shared_files):
    assert shared_files.find(Kind.CHARACTER, NARRATOR)
    for character in starters(shared_files, Kind.CHARACTER):
        assert all((character.greetings, character.scenario, character.examples, character.creator_notes))


def test_every_world_has_an_opening_that_leads_into_its_lore(shared_files):
    for world in starters(shared_files, Kind.WORLD):
        assert all((world.lore, world.scene, world.system_prompt))
        assert len(world.entries) >= 5
        turn = LoreQuery(
            Character(name="Ida"), [], Macros(char="Ida", user="Bo", seed=""), direction=world.start_message
        )
        assert Lorebook(world.entries, "english").select(turn).named


def test_one_rule_is_mature(shared_files):
    assert [rule.name for rule in starters(shared_files, Kind.RULE) if rule.mature] == ["Mature"]


def test_any_world_and_character_suit_a_small_model(shared_files):
    worlds = [(w.lore, w.scene, w.system_prompt, w.start_message) for w in starters(shared_files, Kind.WORLD)]
    characters = [
        (c.description, c.personality, c.scenario, c.examples) for c in starters(shared_files, Kind.CHARACTER)
    ]
    assert sum(max(count_tokens("\n".join(texts)) for texts in group) for group in (worlds, characters)) <= 900
