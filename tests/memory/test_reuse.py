"""What was embedded or stemmed once is not done again, and leaves the disk with its corpus."""

import asyncio

import pytest

from bot.memory.corpus import Conversation, Passage
from bot.memory.keywords.terms import Vocabulary
from bot.memory.vectors.indexing import BATCH
from tests.memory.stories import PARAPHRASE, SWORD, ask, corpus, index, story, texts


@pytest.fixture
def stemmed(monkeypatch):
    seen, packed = [], Vocabulary.packed
    monkeypatch.setattr(Vocabulary, "packed", lambda self, text: seen.append(text) or packed(self, text))
    return seen


def on_disk(folder, word):
    term = Vocabulary("english").packed(word)
    return any(term in path.read_bytes() for path in folder.rglob("*.terms"))


@pytest.mark.parametrize("damaged", [False, True])
async def test_a_restart_stems_again_only_if_the_file_is_damaged(open_memory, folder, stemmed, damaged):
    first = open_memory()
    await first.index(corpus(story(8)))
    await first.close()
    if damaged:
        (path,) = folder.rglob("*.terms")
        path.write_bytes(path.read_bytes().replace(Vocabulary("english").packed("sword"), b"oops"))
    stemmed.clear()
    assert SWORD in texts(await ask(open_memory(), corpus(story(8)), "Where is the sword?", 100))
    assert (SWORD in stemmed) == damaged


async def test_the_first_turn_after_a_restart_opens_no_database(open_memory, monkeypatch):
    first = open_memory()
    await first.index(corpus(story(fact="I sold it.")))
    await first.index(corpus(story()))
    await first.close()
    monkeypatch.delattr("bot.memory.vectors.chroma_client.ChromaClient.in_folder")
    assert SWORD in texts(await ask(open_memory(), corpus(story()), PARAPHRASE, 100))


async def test_a_fork_copies_what_it_shares_and_nothing_later(hosted, provider, folder, stemmed):
    await hosted.index(corpus([*story(8), Passage(8, "Ann", "The dragon wakes.")]))
    provider.embedded.clear()
    stemmed.clear()
    hosted.note_fork(1, "fork", "story")
    assert await index(hosted, corpus([*story(8), Passage(9, "Ann", "We rest.")], "fork")) == 9
    assert provider.embedded == [["We rest."]]
    assert SWORD not in stemmed
    await hosted.erase(1, ["story"])
    assert on_disk(folder, "sword")
    assert not on_disk(folder, "dragon")


async def test_the_terms_of_a_former_wording_leave_the_disk(memory, folder):
    await memory.index(corpus(story(8)))
    assert on_disk(folder, "sword")
    await memory.index(corpus(story(8, fact="I sold it.")))
    assert not on_disk(folder, "sword")


async def test_after_preparation_a_turn_embeds_only_its_posts(hosted, provider):
    past, earlier = corpus(story(8)), [Passage(50, "Ann", "I sit down."), Passage(51, "Bard", "And the sword?")]
    await hosted.index(past)
    await hosted.prepare(past, Conversation(posts=[], addressee="Bard", earlier=earlier))
    provider.embedded.clear()
    posts = [Passage(52, "Ann", "You tell me.")]
    assert SWORD in texts(await hosted.recall(past, Conversation(posts, "Bard", earlier), 100))
    assert provider.embedded == [["You tell me."]]


async def test_a_turn_does_not_wait_for_the_vectors_of_an_import(hosted, models, monkeypatch):
    monkeypatch.setattr("bot.memory.vectors.search.LARGEST_BACKLOG", 10)
    past = corpus(story(70))
    indexing = asyncio.create_task(hosted.index(past, lambda done, total: done == BATCH and models.gate.clear()))
    await models.waiting.wait()
    models.waiting.clear()
    assert SWORD in texts(await ask(hosted, past, "Where is the sword?", 100))
    assert not models.waiting.is_set()
    models.gate.set()
    await indexing
