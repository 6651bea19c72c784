import random

import pytest

from bot.llm.tokens import tokenized_length
from bot.memory.corpus import Conversation, Corpus, Passage
from tests.memory.stories import PARAPHRASE, SWORD, ask, corpus, story, texts

NARRATION = "Rain drums on the roof while I wring out my cloak. Somewhere a door slams. Smoke curls under the rafters. "


async def test_keywords_find_what_is_not_embedded_yet(memory):
    assert SWORD in texts(await ask(memory, corpus(story()), "Where are the swords?", 100))


@pytest.mark.usefixtures("_either_search")
async def test_vectors_find_a_paraphrase(memory):
    past = corpus(story())
    assert await ask(memory, past, PARAPHRASE, 100) == []
    await memory.index(past)
    assert SWORD in texts(await ask(memory, past, PARAPHRASE, 100))


async def test_a_question_is_heard_in_a_very_long_post(memory):
    past = corpus(story())
    await memory.index(past)
    steps = " ".join(f"I climb step {number}." for number in range(100))
    assert SWORD in texts(await ask(memory, past, f"{NARRATION}{PARAPHRASE} {steps}", 100))


async def test_a_fact_from_turn_5_comes_back_at_turn_5000(memory):
    past = corpus(story(5000, "The innkeeper is called Zorblat."))
    assert 5 in [passage.key for passage in await ask(memory, past, NARRATION + "I wave to Zorblat.", 100)]


async def test_an_answer_comes_with_its_question(memory):
    passages = story(fact="What is the password of the guild?")
    passages[6] = Passage(6, "Ann", "Marmalade.")
    assert "Marmalade." in texts(await ask(memory, corpus(passages), "Do you know the guild's password?", 100))


@pytest.mark.parametrize(("query", "speaker"), [("What does Ann fear?", "Ann"), ("What does Bard fear?", "Bard")])
async def test_the_one_who_is_asked_about_comes_first(memory, query, speaker):
    passages = story(fact="I fear wolves.")
    passages[20] = Passage(20, "Ann", "I fear storms.")
    assert [passage.speaker for passage in await ask(memory, corpus(passages), query, 14)] == [speaker]


@pytest.mark.parametrize(
    ("fact", "dull", "post"),
    [
        ("林黛玉把钥匙交给了守门人。", "我们在第{}个村子里休息了一会儿。", "天黑了，我坐下来，又想起了林黛玉。"),
        (
            "アリスは鍵を門番に渡した。",
            "私たちは{}番目の村で少し休んだ。",
            "夜になった。火のそばでアリスのことを考える。",
        ),
        ("Я отдал ключ Радомиру.", "Мы отдыхали в деревне номер {}.", "Стемнело. Я сажусь у огня и жду Радомира."),
    ],
)
async def test_a_name_is_found_in_other_scripts(memory, fact, dull, post):
    past = corpus(story(fact=fact, dull=[dull.format(number) for number in range(40)]))
    await memory.index(past)
    found = texts(await ask(memory, past, post, 900))
    assert fact in found
    assert len(found) <= 9


@pytest.mark.parametrize("query", ["", "...", "And so?", "Please explain quantum chromodynamics.", "\ud800"])
async def test_nothing_comes_back_when_nothing_bears(memory, query):
    past = corpus(story())
    await memory.index(past)
    assert await ask(memory, past, query, 900) == []


@pytest.mark.parametrize("budget", [0, 1, 30, 100, 250, 900])
async def test_passages_fit_the_budget_in_story_order(memory, budget):
    wordy = [f"The amber crown {number} gleams.{' ' * 300}\n\nA jade throne {number} looms." for number in range(9)]
    passages = story(200) + [Passage(200 + key, "Ann", text) for key, text in enumerate([*wordy, " ".join(wordy)])]
    found = await ask(memory, corpus(reversed(passages)), "Who has the amber crown and the jade throne?", budget)
    assert sum(tokenized_length(f"{passage}\n\n") for passage in found) <= budget
    assert [passage.key for passage in found] == sorted(passage.key for passage in found)
    assert all(passage.text in passages[passage.key].text for passage in found)
    assert found or budget < 100


async def test_odd_stories_and_posts_give_only_words_that_are_in_the_story(memory):
    chance = random.Random(1)
    pieces = ["", " ", "\n", "🙂", "?", "the ", "Ann ", "sword. ", "Sword? ", "剑。", "ดาบ ", "меч ", "x" * 400]

    def lines(count):
        spoken = ("".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(count))
        return [Passage(key, chance.choice(["Ann", "", "🙂"]), text) for key, text in enumerate(spoken)]

    found = 0
    for _ in range(150):
        passages = lines(chance.choice([1, 2, 30]))
        for passage in await memory.recall(corpus(passages), Conversation(lines(2), "Ann", lines(3)), 60):
            assert passage.text.strip()
            assert passage.text in passages[passage.key].text
            found += 1
    assert found


async def test_a_long_message_comes_back_as_one_excerpt(memory):
    lines = texts(story(80))
    message = Passage(7, "Bard", " ".join([*lines[6:], "The vault opens to moonlight.", *reversed(lines[6:])]))
    (found,) = await ask(memory, corpus([message]), "How does the vault open?", 900)
    assert "The vault opens to moonlight." in found.text
    assert found.text in message.text
    assert 400 < len(found.text) < len(message.text) / 2


async def test_a_repeated_line_is_recalled_once(memory):
    passages = story() + [Passage(key, "Bard", SWORD) for key in (50, 51)]
    assert texts(await ask(memory, corpus(passages), "Where is the sword?", 900)).count(SWORD) == 1


async def test_an_edit_takes_effect_before_the_vectors_follow(memory):
    await memory.index(corpus(story()))
    edited = corpus(story(fact="I sold my flute."))
    assert 5 not in [passage.key for passage in await ask(memory, edited, PARAPHRASE, 900)]
    assert SWORD not in texts(await ask(memory, edited, SWORD, 900))
    assert "I sold my flute." in texts(await ask(memory, edited, "Where is the flute?", 900))


@pytest.mark.parametrize("elsewhere", [{"name": "other"}, {"guild": 2}])
async def test_corpora_do_not_mix(memory, elsewhere):
    ours, theirs = corpus(story()), corpus(story(fact="Hello."), **elsewhere)
    await memory.index(ours)
    assert SWORD not in texts(
        await ask(memory, Corpus(theirs.guild, theirs.name, ours.version, theirs.load), SWORD, 900)
    )


async def test_a_version_is_loaded_once(memory):
    loads = []

    async def load():
        loads.append(1)
        return story()

    for version in 1, 1, 2, 2:
        await ask(memory, Corpus(1, "story", version, load), "sword", 100)
    assert len(loads) == 2


async def test_search_covers_recent_messages_best_first(memory):
    recent = [Passage(100, "Ann", "A sword? " + "Well, well. " * 50 + "A sword!"), Passage(101, "Bard", "Hush.")]
    found = await memory.search(corpus(story()), recent, "sword mill", 10)
    assert [passage.key for passage in found] == [5, 100]
    assert texts(await memory.search(corpus([]), recent, "hush", 10)) == ["Hush."]
    assert await memory.search(corpus([]), [], "hush", 10) == []


async def test_search_finds_common_words_and_paraphrases(memory):
    past = corpus(story())
    assert ["cook" in text for text in texts(await memory.search(past, [], "cook", 7))] == [True] * 7
    await memory.index(past)
    assert texts(await memory.search(past, [], PARAPHRASE, 1)) == [SWORD]
