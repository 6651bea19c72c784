import pytest

from bot.library.entries import Character
from bot.records import NO_CHARACTER, CastMember, Message, Role
from bot.story.cast.characters import CastCharacter
from bot.story.cast.speakers import choose_speakers
from bot.story.cast.whispers import whispered_to

NAMES = ("Mira", "Bram", "Captain Cora", "Captain Reed", "Иван")
CAST = [CastCharacter(CastMember(id, id), Character(name=name)) for id, name in enumerate(NAMES, 1)]
NARRATOR = CastCharacter(CastMember(9, 9), Character(name="Narrator", narrator=True))
BRAMS_REPLY = Message(1, Role.CHARACTER, "Bram", "Hm.")


def speakers(text, cast=CAST, **fields):
    post = Message(2, Role.PLAYER, "Alice", text, whisper_to=whispered_to(cast, text), **fields)
    return [character.name for character in choose_speakers(cast, [BRAMS_REPLY, post], [post], {1: BRAMS_REPLY})]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is late.", ["Bram"]),
        ("mira, a drink please", ["Mira"]),
        ("Mira and Bram, come here.", ["Mira", "Bram"]),
        ("Bram stole it. What do you say, Mira?", ["Mira", "Bram"]),
        ("While Bram sleeps I turn to Mira.", ["Mira", "Bram"]),
        ("Has Bram seen Mira? Hey Cora!", ["Captain Cora", "Bram"]),
        ("Captain Reed, at ease.", ["Captain Reed"]),
        ("I admire the brambles.", ["Bram"]),
        ("Я даю ключ Ивану.", ["Иван"]),
        ("(Whisper to MIRA) Bram is a forger.", ["Mira"]),
        ("*whispers to Cora* Mira lies.", ["Captain Cora"]),
        ("(whisper to Myra) A secret.", []),
    ],
)
def test_who_answers(text, expected):
    assert speakers(text) == expected


def test_a_reply_to_a_message_outranks_the_names_in_it():
    assert speakers("Mira would disagree.", answers=1) == ["Bram"]


def test_the_narrator_answers_what_calls_nobody():
    assert speakers("It is late.", [*CAST, NARRATOR]) == ["Narrator"]
    assert speakers("(whisper to the guard) Look away.", [*CAST, NARRATOR]) == ["Narrator"]


@pytest.mark.parametrize(
    ("text", "listener"),
    [
        ("I whisper to Mira.", None),
        ("Hello. (whisper to Mira) Psst.", None),
        ("(whisper to Mira: the key is here)", 1),
        ("_whispers to Bram_ Psst.", 2),
        ("（whisper to captain reed）Psst.", 4),
        ("((whisper to Bram)) Psst.", 2),
        ("*whispers to the guard about Mira*", NO_CHARACTER),
        ("(whisper to the captain) Which of you?", NO_CHARACTER),
    ],
)
def test_whom_a_whisper_is_for(text, listener):
    assert whispered_to(CAST, text) == listener


def test_a_lone_character_hears_every_whisper():
    assert whispered_to(CAST[:1], "(whisper to the guard) Psst.") == 1


@pytest.mark.parametrize(("author", "expected"), [(1, ["Mira"]), (2, ["Mira", "Narrator"])])
def test_the_narrator_answers_a_second_player_who_called_nobody(author, expected):
    posts = [
        Message(2, Role.PLAYER, "A", "Mira, a drink.", author=1),
        Message(3, Role.PLAYER, "B", "I pick the lock.", author=author),
    ]
    assert [character.name for character in choose_speakers([*CAST, NARRATOR], posts, posts, {})] == expected
