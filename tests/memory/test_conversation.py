import random

import pytest

from bot.memory.corpus import Annotation, Conversation, Passage
from tests.memory.stories import PARAPHRASE, SWORD, ask, corpus, index, story, texts


def talk(*lines):
    """Ann and Bard take turns, and Ann posts last."""
    speakers = ["Bard", "Ann"] * len(lines)
    *earlier, post = [Passage(1000, *line) for line in zip(speakers[-len(lines) :], lines, strict=True)]
    return Conversation(posts=[post], addressee="Bard", earlier=earlier)


@pytest.mark.parametrize(
    "lines",
    [
        ["He leans closer. And the sword?", "You tell me."],
        ["The sword was wonderful to hold.", "Was it?"],
        ["Where is the sword?", "Let me think.", "Go on."],
    ],
)
async def test_the_talk_before_a_post_is_searched_for(memory, lines):
    assert SWORD in texts(await memory.recall(corpus(story()), talk(*lines), 100))


async def test_a_new_subject_comes_before_the_old_one(memory):
    passages = story()
    passages[20] = Passage(20, "Ann", "I dropped my mother's flute down the well.")
    found = await memory.recall(corpus(passages), talk("And the sword?", "Where is the flute?"), 25)
    assert [passage.key for passage in found] == [20]


@pytest.mark.parametrize(
    ("post", "speaker"),
    [("What do I fear?", "Ann"), ("What do you fear?", "Bard"), ("Do you remember what I fear?", "Ann")],
)
async def test_i_and_you_are_the_speakers(memory, post, speaker):
    passages = story(fact="I fear wolves.")
    passages[20] = Passage(20, "Ann", "I fear storms.")
    assert [passage.speaker for passage in await memory.recall(corpus(passages), talk(post), 14)] == [speaker]


@pytest.mark.parametrize("left", ["my purse is down to 5.", "only 5 crowns are left."])
async def test_the_latest_mention_of_a_matter_is_among_the_passages(memory, left):
    passages = story(200)
    for key in range(4, 150, 12):
        passages[key] = Passage(key, "Ann", f"There are {key} crowns in my purse.")
    latest = f"After the toll, the ferry and a night's lodging for us both, {left}"
    passages[180] = Passage(180, "Ann", latest)
    assert texts(await memory.recall(corpus(passages), talk("How many crowns are in my purse?"), 100))[-1] == latest


async def test_a_passage_says_how_long_ago_it_was(memory):
    found = await memory.recall(corpus(story(55)), talk("Hello.", "Where is the sword?"), 25)
    assert [(passage.key, passage.age) for passage in found] == [(5, 50)]


@pytest.mark.usefixtures("_either_search")
async def test_hidden_messages_might_never_have_been_written(memory):
    passages = story(30)
    visible = set(random.Random(1).sample(range(30), 20)) - {5} | {4, 6}
    whole, witnessed = corpus(passages), corpus([p for p in passages if p.key in visible], "witnessed")
    await memory.index(whole)
    await memory.index(witnessed)
    for post in SWORD, PARAPHRASE, "Who counts the geese?", "The cook sleeps.":
        assert await ask(memory, whole, post, 200, visible) == await ask(memory, witnessed, post, 200)
    assert await ask(memory, whole, "Who counts the geese?", 200, visible)
    assert await ask(memory, whole, SWORD, 200, visible=()) == []


async def test_an_annotation_leads_to_its_message_and_is_hidden_with_it(memory):
    past = corpus(story(fact="It is under the mill."), annotations=[Annotation(5, "Bard hid his sword.")])
    assert "It is under the mill." in texts(await ask(memory, past, "Where is the sword?", 100))
    assert await index(memory, past) == 41
    assert "It is under the mill." in texts(await ask(memory, past, PARAPHRASE, 100))
    hidden = await ask(memory, past, "Where is the sword?", 100, visible=range(6, 40))
    assert {passage.key for passage in hidden}.isdisjoint([5, 6, 7])


async def test_a_hidden_message_between_two_others_lends_them_nothing(memory):
    assert {4, 5, 6} <= {passage.key for passage in await ask(memory, corpus(story()), "The sword?", 300)}
    assert await ask(memory, corpus(story()), "The sword?", 300, visible=set(range(40)) - {5}) == []
