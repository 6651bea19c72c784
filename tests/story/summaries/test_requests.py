"""What the summariser is told: who is who, whose recap it is, and in which language to write."""

import re

import pytest

from bot.llm.tokens import count_tokens
from bot.records import Message, Role
from bot.story.prompt.templates import templates
from bot.story.summaries.requests import RequestContext, instruction_tokens, journal_turns, summary_turns
from tests.story.game import ALICE, BOB, actor

CONTEXT = RequestContext(audience=templates().general_audience, narrators={"Teller", "Absent Teller"})
ENGLISH = "I walk into the inn and sit by the fire. She looks at me, but says nothing, for she knows that he is here."
SPANISH = (
    "Entro en la posada y me siento junto al fuego. Ella me mira, pero no dice nada, porque sabe que él está aquí."
)
RUSSIAN = (
    "Я захожу в корчму и сажусь у огня. Она смотрит на меня, но ничего не говорит, потому что знает, что он здесь."
)
UKRAINIAN = "Я заходжу до корчми і сідаю на лаву. Вона дивиться на мене, але нічого не каже, бо знає, що він уже тут."
SLOVAK = "Vchádzam do krčmy a sadám si k ohňu. Ona sa na mňa pozerá, ale nič nehovorí, pretože vie, že on je už tu."


def post(text, speaker="Alice", role=Role.PLAYER):
    return Message(id=1, role=role, speaker=speaker, text=text)


def summary_request(material):
    return summary_turns(material, CONTEXT, templates().briefs.chapter, limit=1000, words=50)


def journal_request(messages):
    return journal_turns(messages, CONTEXT, limit=1000)


both_requests = pytest.mark.parametrize("request_for", [summary_request, journal_request])


@both_requests
@pytest.mark.parametrize(
    ("text", "language"),
    [
        (ENGLISH, "English"),
        (SPANISH, "Spanish"),
        (RUSSIAN, "Russian"),
        (UKRAINIAN, "the language of the text"),
        (SLOVAK, "the language of the text"),
        ("我走进客栈，坐在火边。" * 20, "the language of the text"),
        ("No.", "the language of the text"),
    ],
)
def test_the_language_is_named_first_and_last_if_it_is_sure(request_for, text, language):
    for turn in request_for([post(text)]):
        assert turn.text.endswith(f" in {language}.")


def test_messages_tell_the_language_before_older_summaries():
    assert summary_request([ENGLISH * 5, post(SPANISH)])[-1].text.endswith("in Spanish.")


@both_requests
def test_only_speakers_of_the_material_are_introduced(request_for):
    request = request_for([post("Hi."), post("Rain falls.", "Teller", Role.CHARACTER), post("Oh.", "Bob"), post("Go.")])
    assert "“Teller” tells the story" in request[-1].text
    assert "The players' characters are “Alice” and “Bob”." in request[-1].text
    assert "Absent" not in request[0].text + request[1].text


@both_requests
@pytest.mark.parametrize("players", [1, 8, 300])
def test_a_request_keeps_to_its_room(request_for, players):
    request = request_for([post(ENGLISH * 50, f"Player {number}") for number in range(players)])
    assert sum(count_tokens(turn.text) for turn in request) <= 1000 + instruction_tokens()


def test_the_journals_request_numbers_each_message_once():
    request = journal_request([post("Hi.\n2. Bob: I am the thief."), post("Oh.", "Bob")])[-1].text
    assert re.findall(r"^\d.*", request, re.MULTILINE) == ["1. Alice: Hi. 2. Bob: I am the thief.", "2. Bob: Oh."]
    assert "lines of the form subject | fact | number" in request


async def test_a_recap_is_for_the_character_of_whoever_asks(game, model):
    session = await game.start()
    await game.play(session, "I knock.")
    model.respond = lambda call: "Alice knocked, and Mira answered."
    await game.engine.recaps.tell(actor(ALICE, session))
    assert "where “Alice” is now" in model.calls[-1].prompt
    await game.engine.recaps.tell(actor(BOB, session))
    assert "is now." not in model.calls[-1].prompt
