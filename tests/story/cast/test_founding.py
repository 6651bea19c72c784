"""Casts that come with a world or a chat, and casts in exports."""

import json
import sys

import pytest

from bot.errors import NotFoundError
from bot.library.entries import CastPart, World
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.write import StoryFileFormat, write_entry, write_story_file
from bot.records import CastRole, Kind
from bot.story.sessions.founding import missing_notice
from bot.story.sessions.lifecycle import SessionOptions
from tests.library.formats.files import jsonl
from tests.story.casts import BRAM, CORA, Table
from tests.story.game import MIRA, actor

pytestmark = pytest.mark.settings(embedding_model="openai/embedder")

GOAT_PASS = "The Peace of Goat Pass"


async def started(game, **options):
    return Table(game, await game.enter(await game.engine.sessions.new(actor(), SessionOptions(**options))))


async def imported(game, chat, **options):
    return Table(
        game, await game.enter(await game.engine.transfer.import_story(actor(), chat, SessionOptions(**options)))
    )


async def names(table):
    return [character.name for character in (await table.story()).setup.cast]


async def exported(table, format):
    [file] = write_story_file(await table.game.engine.transfer.export(table.owner), format, sys.maxsize)
    return file


def group_chat(*speakers):
    rows = [{"name": name, "is_user": False, "mes": f"{name} nods."} for name in speakers]
    return read_story_file(jsonl({"character_name": "unused"}, *rows), "group.jsonl")


async def test_the_starter_brings_a_cast_whose_envoys_do_not_know_each_others_secrets(game):
    table = await started(game, world=GOAT_PASS)
    await table.play("What of the campfires, the Queen's letters, the treaty and that dispatch case?")

    assert await names(table) == ["Narrator", "Marshal Brask", "Chancellor Pell"]
    prompts = [await table.prompt(name) for name in await names(table)]
    for secret in ("has no army", "firewood"):
        assert [secret in prompt for prompt in prompts] == [True, True, False]
    for secret in ("there is no Queen", "jar of honey"):
        assert [secret in prompt for prompt in prompts] == [True, False, True]


async def test_a_character_who_is_asked_for_plays_such_a_world_alone(game):
    assert await names(await started(game, world=GOAT_PASS, character="Pannikin")) == ["Pannikin"]


async def test_a_world_keeps_its_cast_in_a_file_and_says_whom_the_library_lacks(game):
    world = World(name="Vale", lore="Green.", cast=(CastPart(name="Bram", role=CastRole.NARRATOR, intro="A smith."),))
    file = write_entry(world, None)
    assert read_entry(file.data, file.name, Kind.WORLD).entry.cast == world.cast

    await game.add(world)
    with pytest.raises(NotFoundError, match="Bram, who is not in the library"):
        await started(game, world="Vale")


async def test_a_group_chat_becomes_a_cast_of_those_whom_the_library_has(game):
    await game.add(MIRA)
    await game.add(BRAM)
    chat = group_chat("Ghost", "Ghost", "Ghost", "Mira", "Bram", "Bram")

    table = await imported(game, chat)

    assert await names(table) == ["Bram", "Mira"]
    assert (
        missing_notice(chat, (await table.story()).setup.cast, {}) == "Missing from the cast: Ghost. Their lines stay."
    )
    assert [turn.text for turn in (await table.request("Mira")).turns if turn.role == "assistant"] == ["Mira nods."]
    assert await names(await imported(game, chat, character="Mira")) == ["Mira"]
    assert await names(await imported(game, group_chat("Ghost", "Ghoul"))) == ["Narrator"]


async def test_a_chat_with_one_character_has_no_cast_and_misses_nobody():
    assert group_chat("Ghost", "Ghost").cast == ()


@pytest.fixture
async def eventful(game, model):
    """Bram misses the mat, Mira the quince, and Cora all of it."""
    table = await Table.of(game, BRAM)
    await table.leave("Bram")
    await table.play("The key is under the mat.")
    await table.enter("Bram")
    model.script.append("Under the quince.")
    await table.play("(whisper to Bram) Where is the gold?")
    await table.add(CORA, CastRole.NEWCOMER)
    return table


async def test_a_sillytavern_export_keeps_who_witnessed_what(game, eventful):
    file = await exported(eventful, StoryFileFormat.SILLYTAVERN)
    rows = [json.loads(row) for row in file.data.splitlines()[1:]]
    assert {row["extra"].get("type") for row in rows if "the scene" in row["mes"]} == {"narrator"}

    table = await imported(game, read_story_file(file.data, file.name))

    for name, knows in {"Mira": [True, False], "Bram": [False, True], "Captain Cora": [False, False]}.items():
        prompt = await table.prompt(name)
        assert ["under the mat" in prompt, "quince" in prompt] == knows, name


async def test_a_markdown_export_tells_of_the_cast_its_exits_and_its_whispers(eventful):
    page = (await exported(eventful, StoryFileFormat.MARKDOWN)).data.decode()

    assert "\n\nWith Mira, Bram and Captain Cora.\n\n" in page
    assert "\n\n> Bram leaves the scene.\n\n" in page
    assert "### Bram, in a whisper\n\nUnder the quince." in page
