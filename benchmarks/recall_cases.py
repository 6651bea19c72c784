"""Turns public question-answering data into stories, and into the ways that players bring up their past.

The questions and their evidence are the data's authors'. The rewordings are made by the rules here.
"""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from pathlib import Path

from bot.memory.corpus import Annotation, Conversation, Passage
from bot.sentences import sentences

PLAYER, CHARACTER = "Player", "Narrator"
POST_WORDS, REPLY_WORDS = 100, 60
ANSWERABLE = {1, 2, 3, 4}  # LoCoMo's categories of question; the fifth has no answer in the conversation
HELD_OUT_CONVERSATIONS = {"42", "43"}

TALES = "Tales in long replies"

FOLLOW_UPS = ["You tell me.", "I have no idea.", "Good question. Do you remember?", "*shrugs*", "Remind me."]
GO_ONS = ["Go on.", "And then?", "Tell me more.", "I nod and wait."]
STATEMENTS = ["I think back to", "I try to remember", "I still wonder", "I tell them"]

NARRATION = """
The rain had not let up since noon, and the road was little more than a ribbon of mud between the hedges.
I pull my coat tighter and watch the last of the light drain out of the valley.
Somewhere below us a door slams, and a dog starts barking at nothing.
The innkeeper wipes the same cup for the third time, pretending not to listen.
A cart rattles past with its lantern swinging, and the driver does not look up.
My boots are soaked through, so I set them by the fire and stretch out my legs.
Nobody speaks for a while.
The map on the table has been folded so often that the river has worn away.
Smoke gathers under the rafters and hangs there like a second ceiling.
I count the coins again, although I know very well how few there are.
Out in the harbour the ships creak against their ropes as the tide turns.
An old woman in the corner is dealing cards to an empty chair.
The bell in the tower strikes nine, then seems to think better of it.
I lean back, rub my eyes and try to remember when I last slept in a bed.
A cold draught slips under the door and sets the candles trembling.
Two guards stroll across the square, arguing about whose turn it is to pay.
The soup arrives at last, thin and grey, with a heel of bread beside it.
Far off, thunder rolls along the mountains and fades.
I take a slow breath and let my hand fall from the hilt.
The stairs groan as someone heavy makes his way up to the rooms above.
Frost has drawn ferns on the inside of the window, and I scrape a hole to look through.
A boy runs in with a message, sees our faces and runs out again.
The horses are restless tonight, stamping and blowing in the dark of the stable.
It smells of wet wool, tallow and onions in here.
I turn the ring on my finger, an old habit that I have never managed to break.
The market is packing up, and gulls are fighting over what the fishwives left behind.
For a moment the clouds part, and the moon lays a white path across the roofs.
A fiddler tunes his strings by the hearth without ever quite beginning to play.
I nod to the stranger at the bar, who looks away a little too quickly.
The wind has changed, and it carries the salt of the marshes with it.
Wax runs down the bottle and pools on the scarred oak.
Then I push my plate aside and lower my voice.
"""


@dataclass(frozen=True)
class Question:
    """Something that the story answers."""

    text: str
    evidence: Sequence[Passage]  # the words that should reach the prompt, and the messages that hold them
    answer: str = ""


@dataclass(frozen=True)
class Case:
    """The talk that leads up to a reply. The player and the character take turns, and the player comes last."""

    talk: Sequence[str]
    evidence: Sequence[Passage]
    player: str = PLAYER
    character: str = CHARACTER

    def conversation(self) -> Conversation:
        speakers = [self.character, self.player] * len(self.talk)
        *earlier, post = [Passage(0, *line) for line in zip(speakers[-len(self.talk) :], self.talk, strict=True)]
        return Conversation(posts=[post], addressee=self.character, earlier=earlier)


@dataclass(frozen=True)
class Story:
    """Messages whose keys count from 0, with the cases for each row of the table."""

    name: str
    messages: Sequence[Passage]
    cases: dict[str, list[Case]]
    annotations: Sequence[Annotation] = field(default_factory=list)


def stories(locomo: Path, passages: Path, *, held_out: bool) -> Iterator[Story]:
    """The stories that the ranking was fitted on, or the ones that it was not."""
    paths = [path for path in sorted(locomo.glob("*.json")) if (path.stem in HELD_OUT_CONVERSATIONS) == held_out]
    for path in paths:
        yield from conversation_stories(path)
    for path in sorted(passages.glob("*.json")):
        story = passage_story(path, held_out=held_out)
        yield story
        if path.stem == "tales":
            yield _with_a_player(story)


def conversation_stories(path: Path) -> Iterator[Story]:
    """A LoCoMo conversation: as it is, with its observations as a journal, and retyped as a messy chat."""
    data = json.loads(path.read_bytes())
    sittings = takewhile(bool, (data.get(f"session_{number}") for number in count(1)))
    turns = [turn for sitting in sittings for turn in sitting]
    by_id = {turn["dia_id"]: Passage(key, turn["speaker"], turn["text"].strip()) for key, turn in enumerate(turns)}
    questions = []
    for entry in data["qa"]:
        evidence = [by_id[id] for id in entry["evidence"] if id in by_id]
        if evidence and entry["category"] in ANSWERABLE:
            questions.append(Question(entry["question"], evidence, str(entry.get("answer", ""))))
    observations = [
        Annotation(by_id[id].key, text)
        for name, by_speaker in data.items()
        if name.endswith("_observation")
        for lines in by_speaker.values()
        for text, ids in lines
        for id in re.findall(r"D\d+:\d+", str(ids))
        if id in by_id
    ]
    messages = list(by_id.values())
    chance = random.Random(path.stem)
    story = Story(path.stem, messages, _ways_of_asking(questions, messages, chance))
    yield story
    with_journal = {f"{row}, with a journal": story.cases[row] for row in ("Plain question", "First-person statement")}
    yield replace(story, name=f"{path.stem}-journal", cases=with_journal, annotations=observations)
    yield _messy_chat(story, questions, chance)


def passage_story(path: Path, *, held_out: bool) -> Story:
    """Passages told as long replies. Questions on the first half are for fitting, and the others are held out."""
    data = json.loads(path.read_bytes())
    messages = [Passage(key, CHARACTER, text) for key, text in enumerate(data["passages"])]
    cases = []
    for entry in data["questions"]:
        source = next(message for message in messages if entry["answer"] in message.text)
        cases.append(Case([entry["question"]], [Passage(source.key, "", entry["answer"])]))
    half = len(cases) // 2
    row = TALES if path.stem == "tales" else f"Language: {path.stem.removeprefix('xquad-')}"
    return Story(path.stem, messages, {row: cases[half:] if held_out else cases[:half]})


def _with_a_player(tales: Story) -> Story:
    """A post of the player's after each reply, and statements that say "I" of what only the narrator has told."""
    chance = random.Random(tales.name)
    messages = []
    for reply in tales.messages:
        post = _bury("", chance.randint(1, REPLY_WORDS), chance)
        messages += [replace(reply, key=2 * reply.key), Passage(2 * reply.key + 1, PLAYER, post)]
    cases = [
        Case([_statement(case.talk[-1], chance)], [replace(part, key=2 * part.key) for part in case.evidence])
        for case in tales.cases[TALES]
    ]
    return Story("tales-played", messages, {"Tales, by a first-person statement": cases})


def _ways_of_asking(
    questions: Sequence[Question], messages: Sequence[Passage], chance: random.Random
) -> dict[str, list[Case]]:
    speakers = list(dict.fromkeys(message.speaker for message in messages))

    def narration(words: int, around: str = "") -> str:
        return _bury(around, words, chance)

    def cases(question: Question) -> dict[str, Case]:
        text, evidence = question.text, question.evidence
        another = chance.choice(questions).text
        statement = _as_statement(question, speakers, chance)
        return {
            "Plain question": Case([text], evidence),
            "Buried in narration": Case([narration(POST_WORDS, text)], evidence),
            "After a change of subject": Case([another, narration(REPLY_WORDS), text], evidence),
            "First-person statement": statement,
            "A statement, buried": replace(statement, talk=[narration(POST_WORDS, statement.talk[0])]),
            "Follow-up to the reply": Case([narration(REPLY_WORDS, text), chance.choice(FOLLOW_UPS)], evidence),
            "Go on, a turn later": Case([text, narration(REPLY_WORDS), chance.choice(GO_ONS)], evidence),
        }

    by_row: dict[str, list[Case]] = {}
    for question in questions:
        for row, case in cases(question).items():
            by_row.setdefault(row, []).append(case)
    return by_row


def _bury(sentence: str, words: int, chance: random.Random) -> str:
    """The sentence, anywhere among enough narration to make that many words."""
    filler = sentences(NARRATION)
    chance.shuffle(filler)
    post: list[str] = []
    while len(" ".join([*post, sentence]).split()) < words:
        post.append(filler.pop())
    post.insert(chance.randint(0, len(post)), sentence)
    return " ".join(filter(None, post))


def _as_statement(question: Question, speakers: Sequence[str], chance: random.Random) -> Case:
    """The question with no names and no question mark, as said by the first person whom it names."""
    player, character = sorted(speakers, key=lambda name: f"{question.text} {name}".index(name))
    text = question.text
    for name, pronoun, possessive in (player, "I", "my"), (character, "you", "your"):
        text = re.sub(rf"\b{name}['’]s\b", possessive, text)
        text = re.sub(rf"\b{name}\b", pronoun, text)
    text = re.sub(r"\b(?:her|his)\b", "my", text)
    return Case([_statement(text, chance)], question.evidence, player, character)


def _statement(question: str, chance: random.Random) -> str:
    text = re.sub(r"\b(?:did|does) ", "", question).rstrip("? ")
    return f"{chance.choice(STATEMENTS)} {text[0].lower()}{text[1:]}."


def _messy_chat(story: Story, questions: Sequence[Question], chance: random.Random) -> Story:
    """Each sentence as a message of its own, in lower case, unpunctuated, and with a slip in one word of twenty."""
    messages: list[Passage] = []
    pieces: dict[int, list[Passage]] = {}
    for message in story.messages:
        for sentence in sentences(message.text):
            words = [_mistyped(word, chance) for word in _words(sentence)]
            messages.append(Passage(len(messages), message.speaker, " ".join(words) or sentence))
            pieces.setdefault(message.key, []).append(messages[-1])

    def telling_piece(question: Question, turn: Passage) -> Passage:
        wanted = {word for word in _words(f"{question.text} {question.answer}") if len(word) > 3}
        return max(pieces[turn.key], key=lambda piece: (len(wanted & set(piece.text.split())), len(piece.text)))

    cases = [Case([q.text], [telling_piece(q, turn) for turn in q.evidence]) for q in questions]
    return Story(f"{story.name}-messy", messages, {"Retyped as a messy chat": cases})


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def _mistyped(word: str, chance: random.Random) -> str:
    if len(word) < 4 or chance.random() > 0.05:
        return word
    dropped = chance.randrange(1, len(word))
    return word[:dropped] + word[dropped + 1 :]
