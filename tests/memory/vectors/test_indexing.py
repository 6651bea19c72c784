import asyncio
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.errors import LimitError, ModelError, StorageError
from bot.memory.corpus import Passage
from bot.memory.vectors.backends import OPEN_FOLDERS
from bot.tasks import cancel
from tests.memory.stories import PARAPHRASE, SWORD, ask, corpus, index, story, texts

LONG = story(70)  # three batches


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def open_indexes(folder):
    held = {Path(os.path.realpath(link)) for link in Path("/proc/self/fd").iterdir()}
    return held & set(folder.rglob("data_level0.bin"))


async def test_only_changes_are_embedded_and_stale_vectors_go(memory, folder):
    assert await index(memory, corpus(story())) == 40
    assert await index(memory, corpus(story())) == 0
    assert await index(memory, corpus([*story(fact="I sold it."), Passage(99, "Ann", "Alas.")])) == 2
    assert await index(memory, corpus(story())) == 1
    await memory.index(corpus([]))
    assert files(folder) == []


@pytest.mark.parametrize("closed", [True, False])
async def test_vectors_outlast_a_restart_or_a_crash(open_memory, folder, tmp_path, closed):
    first = open_memory()
    await first.index(corpus(story()))
    if closed:
        await first.close()
    second = open_memory(folder=shutil.copytree(folder, tmp_path / "copy"))
    assert SWORD in texts(await ask(second, corpus(story()), PARAPHRASE, 100))
    assert await index(second, corpus(story())) == 0


@pytest.mark.parametrize("name", ["chroma.sqlite3", "data_level0.bin", "index_metadata.pickle"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"\xff" * 9999)])
async def test_damage_is_survived_and_mended(open_memory, folder, name, damage):
    past, first = corpus(story(10)), open_memory()
    await first.index(past)
    await first.close()
    damage(next(folder.rglob(name)))
    second = open_memory()
    assert SWORD in texts(await ask(second, past, "Where is the sword?", 100))
    await second.index(past)
    assert SWORD in texts(await ask(second, past, PARAPHRASE, 100))

    longer = corpus([*story(10), Passage(99, "Ann", "Alas.")])
    await second.index(longer)
    await second.close()
    third = open_memory()
    assert await index(third, longer) == 0
    assert SWORD in texts(await ask(third, longer, PARAPHRASE, 100))


async def test_a_start_opens_no_database_for_a_story_whose_copy_is_complete(open_memory):
    past, first = corpus(story(10)), open_memory()
    await first.index(past)
    await first.close()
    second = open_memory()
    assert SWORD in texts(await ask(second, past, PARAPHRASE, 100))
    assert await index(second, past) == 0
    assert not second._store._folders._open


async def test_a_copy_in_memory_follows_its_index(memory):
    without, past = corpus(story(fact="I sold my flute.")), corpus(story())
    await memory.index(without)
    assert SWORD not in texts(await ask(memory, past, PARAPHRASE, 100))
    await memory.index(past)
    assert SWORD in texts(await ask(memory, past, PARAPHRASE, 100))
    await memory.erase(1, None)
    assert not memory._store._copies.addresses()


async def test_a_folder_lost_in_play_is_rebuilt(memory, folder):
    await memory.index(corpus(story()))
    shutil.rmtree(folder)
    assert await index(memory, corpus(story())) == 40
    assert SWORD in texts(await ask(memory, corpus(story()), PARAPHRASE, 100))


async def test_an_unusable_folder_leaves_keywords(memory, folder):
    folder.write_text("in the way")
    with pytest.raises(StorageError, match="check the disk"):
        await memory.index(corpus(story()))
    assert SWORD in texts(await ask(memory, corpus(story()), "Where is the sword?", 100))


async def test_another_embedder_rebuilds(memory, hosted):
    await memory.index(corpus(story()))
    await memory.close()
    assert SWORD in texts(await ask(hosted, corpus(story()), "Where is the sword?", 100))
    assert await index(hosted, corpus(story())) == 40


@pytest.mark.usefixtures("_either_search")
async def test_another_embedder_under_the_same_name_rebuilds(hosted, monkeypatch):
    await hosted.index(corpus(story()))
    monkeypatch.setattr("tests.fakes.model.DIMENSIONS", 32)
    assert SWORD in texts(await ask(hosted, corpus(story()), "Where is the sword?", 100))
    assert await index(hosted, corpus(story())) == 40


async def test_play_goes_on_while_the_embedder_is_down(hosted, provider):
    await hosted.index(corpus(story()))
    provider.embeddings = False
    with pytest.raises(ModelError):
        await hosted.index(corpus(LONG))
    assert SWORD in texts(await ask(hosted, corpus(LONG), "Where is the sword?", 100))
    provider.embeddings = True
    assert await index(hosted, corpus(LONG)) == 30
    await ask(hosted, corpus(LONG), "Back again?", 100)
    assert provider.embedded[-1] == ["Back again?"]


async def test_a_server_over_its_limit_goes_by_keywords_and_others_do_not(hosted, models, provider, monkeypatch):
    ours, theirs = corpus(story()), corpus(story(), guild=2)
    await hosted.index(ours)
    await hosted.index(theirs)
    models.over_limit.add(1)
    with pytest.raises(LimitError):
        await hosted.index(corpus(LONG))
    for now in 100, 200:
        monkeypatch.setattr("bot.memory.vectors.search.time", SimpleNamespace(monotonic=lambda now=now: now))
        assert SWORD in texts(await ask(hosted, ours, "Where is the sword?", 100))
    await ask(hosted, theirs, "Still there?", 100)
    assert provider.embedded[-1] == ["Still there?"]
    models.over_limit.clear()
    assert await index(hosted, corpus(LONG)) == 30


async def test_vectors_rest_for_as_long_as_they_have_been_failing(hosted, models, monkeypatch):
    async def asks_the_embedder(at):
        monkeypatch.setattr("bot.memory.vectors.search.time", SimpleNamespace(monotonic=lambda: at))
        models.waiting.clear()
        assert SWORD in texts(await ask(hosted, corpus(story()), "Where is the sword?", 100))
        return models.waiting.is_set()

    async def stall(*_):
        models.waiting.set()
        raise TimeoutError

    await hosted.index(corpus(story()))
    monkeypatch.setattr(models, "embed", stall)
    asked = [at for at in (100, 110, 119, 121, 141, 1000, 1059, 1061) if await asks_the_embedder(at)]
    assert asked == [100, 110, 121, 1000, 1061]


async def test_a_stalled_embedder_is_given_up(hosted, models, monkeypatch, caplog):
    await hosted.index(corpus(story()))
    models.gate.clear()
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 0.01)
    assert SWORD in texts(await ask(hosted, corpus(story()), "Where is the sword?", 100))
    assert "keywords alone" in caplog.text


async def test_waiting_in_line_does_not_cost_a_turn_its_vectors(open_memory, models, monkeypatch, caplog):
    monkeypatch.setattr("bot.memory.vectors.embedders.HostedEmbedder.concurrent_searches", 1)
    memory, past = open_memory(models, embedding_model="openai/embedder"), corpus(story())
    await memory.index(past)
    models.gate.clear()
    first = asyncio.create_task(ask(memory, past, "Where is the sword?", 100))
    await models.waiting.wait()
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 0)
    second = asyncio.create_task(ask(memory, past, "Where is the mill?", 100))
    await asyncio.wait([second], timeout=0.1)
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 60)
    models.gate.set()
    await asyncio.gather(first, second)
    assert "keywords alone" not in caplog.text


async def test_an_index_that_has_just_answered_is_not_gone_over_again(memory, folder):
    past, reports = corpus(story()), []
    await memory.index(past)
    await ask(memory, past, PARAPHRASE, 100)
    await memory.index(past, lambda *report: reports.append(report))
    assert reports == []
    await ask(memory, past, PARAPHRASE, 100)
    longer = corpus(LONG)
    assert await index(memory, longer) == 30
    shutil.rmtree(folder)
    await ask(memory, longer, PARAPHRASE, 100)
    assert await index(memory, longer) == 70


async def test_a_cancelled_index_keeps_its_work(hosted, models):
    indexing = asyncio.create_task(hosted.index(corpus(LONG), lambda done, total: done and models.gate.clear()))
    await models.waiting.wait()
    await cancel(indexing)
    models.gate.set()
    assert 0 < await index(hosted, corpus(LONG)) < len(LONG)


async def test_erasure_stops_an_index_in_flight(hosted, models, folder):
    indexing = asyncio.create_task(hosted.index(corpus(LONG), lambda done, total: done and models.gate.clear()))
    await models.waiting.wait()
    queued = asyncio.create_task(hosted.index(corpus(LONG)))
    await asyncio.sleep(0)
    await hosted.erase(1, ["story"])
    models.gate.set()
    await asyncio.gather(indexing, queued)
    assert files(folder) == []


async def test_erasure_takes_what_is_named_and_no_more(memory, folder):
    a, b, other = corpus(story(6), "../a"), corpus(story(6), "b"), corpus(story(6), "b", guild=12)
    for past in a, b, other:
        await memory.index(past)
    await memory.erase(1, [])
    await memory.erase(1, ["../a", "unknown"])
    assert [await index(memory, past) for past in (a, b, other)] == [6, 0, 0]
    for _ in range(2):
        await memory.erase(1, None)
    assert [path.name for path in folder.iterdir()] == ["12"]
    assert await index(memory, other) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.usefixtures("_either_search")
async def test_open_files_level_off_and_no_vector_is_lost(memory, folder):
    corpora = [corpus(story(6), str(number)) for number in range(3 * OPEN_FOLDERS)]
    for past in corpora:
        await memory.index(past)
    assert 0 < len(open_indexes(folder)) < 2 * OPEN_FOLDERS  # the last to be closed may still be letting go
    for past in corpora:
        assert SWORD in texts(await ask(memory, past, PARAPHRASE, 100))


def run_alone(script, folder, **environment):
    """What the script prints, in a process of its own, with `memory` at hand."""
    preamble = (
        "import asyncio, pathlib, sys\n"
        "from bot.memory.recall import Memory, Settings\n"
        "from tests.memory.stories import ask, corpus, story\n"
        "memory = Memory(pathlib.Path(sys.argv[1]), Settings(), None)\n"
    )
    command = [sys.executable, "-c", preamble + script, folder]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, text=True).stdout


def test_an_empty_corpus_loads_nothing(folder):
    script = """
async def play():
    await ask(memory, corpus([]), "Where is the sword?", 100)
    await memory.index(corpus([]))
    await memory.erase(1, None)
    await memory.close()
asyncio.run(play())
print(sorted({"chromadb", "onnxruntime", "litellm"} & sys.modules.keys()))
"""
    assert run_alone(script, folder) == "[]\n"
    assert not folder.exists()


def test_no_text_reaches_the_disk_even_from_the_heap(folder):
    script = """
def litter(done, total):
    texts = [b"grandfather" * size for size in range(1, 3000, 3)]
    kept.append(texts[-1])
kept = []
asyncio.run(memory.index(corpus(story(6)), litter))
"""
    run_alone(script, folder, MALLOC_ARENA_MAX="1")
    assert files(folder)
    assert not any(b"grandfather" in path.read_bytes() for path in files(folder))


async def test_a_failed_download_is_logged_and_leaves_keywords(memory, folder, monkeypatch, caplog):
    def fail(*_):
        raise ModelError("No connection.")

    monkeypatch.setattr("bot.memory.vectors.embedders.fetch", fail)
    memory.warm_up()
    assert not caplog.text, "nothing is loaded before some story has vectors"
    (folder / "2" / "another-story").mkdir(parents=True)
    memory.warm_up()
    assert "No connection." in caplog.text
    with pytest.raises(ModelError):
        await memory.index(corpus(story()))
    assert SWORD in texts(await ask(memory, corpus(story()), "Where is the sword?", 100))


async def test_stories_that_are_slow_to_read_hold_up_no_other(memory):
    async def never():
        await asyncio.Event().wait()

    slow = [replace(corpus(story()), name=f"slow-{number}", load=never) for number in range(40)]
    stuck = [asyncio.create_task(ask(memory, past, "Where is the sword?", 100)) for past in slow]
    await asyncio.wait(stuck, timeout=0.01)
    assert SWORD in texts(await ask(memory, corpus(story()), "Where is the sword?", 100))
    await cancel(*stuck)


async def test_a_crowd_of_searches_takes_turns(memory, monkeypatch):
    running, most = set(), 0

    async def nearest(_search, *_arguments):
        nonlocal most
        running.add(asyncio.current_task())
        most = max(most, len(running))
        await asyncio.sleep(0.05)
        running.remove(asyncio.current_task())
        return {}

    monkeypatch.setattr("bot.memory.vectors.search.VectorSearch.nearest", nearest)
    slots = memory._embedder.concurrent_searches
    await asyncio.gather(*(memory.search(corpus(story(10)), [], "sword", 5) for _ in range(2 * slots)))
    assert 0 < most <= slots
