"""Stories to search, in which one fact is planted among many dull lines."""

from itertools import cycle, islice, product

from bot.memory.corpus import Conversation, Corpus, Passage

SWORD = "I hid my grandfather's sword beneath the mill."
PARAPHRASE = "Where is that old blade concealed?"  # shares no word with it, so only a vector can lead there

_DULL = [
    f"{who} {does} {when}."
    for when, who, does in product(
        ["at dawn", "at noon", "at dusk", "all night", "once more"],
        ["The cook", "A farmer", "The ferryman", "A child"],
        ["peels turnips", "whistles a tune", "counts the geese", "naps in the sun"],
    )
]


def story(length=40, fact=SWORD, dull=_DULL):
    """The fact is message 5."""
    texts = list(islice(cycle(dull), length))
    texts[5] = fact
    return [Passage(key, ["Ann", "Bard"][key % 2], text) for key, text in enumerate(texts)]


def corpus(passages, name="story", guild=1, annotations=()):
    passages = tuple(passages)

    async def load():
        return passages

    async def load_annotations():
        return annotations

    return Corpus(guild, name, (passages, tuple(annotations)), load, load_annotations)


async def ask(memory, corpus, post, budget, visible=None):
    """What is recalled for one post, with no talk before it."""
    return await memory.recall(corpus, Conversation.of_text(post), budget, visible)


def texts(passages):
    return [passage.text for passage in passages]


async def index(memory, corpus):
    """How many chunks had to be embedded."""
    reports = []
    await memory.index(corpus, lambda done, total: reports.append((done, total)))
    (before, total), (after, _) = reports[0], reports[-1]
    assert after == total
    return after - before
