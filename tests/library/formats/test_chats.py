from datetime import UTC, datetime

import pytest

from bot.errors import BadFileError
from bot.library.formats.read import read_story_file
from bot.library.formats.story_file import Line, Span
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Persona, Role
from tests.library.formats.files import dumped, jsonl, story

HEADER = {"user_name": "unused", "character_name": "unused", "chat_metadata": {}}
HELLO = {"name": "Maren", "is_user": False, "mes": "Hello\u2028there"}
REPLY = {"name": "Ada", "is_user": True, "mes": "Hi"}
CHAT = jsonl(HEADER, HELLO, REPLY)


def read(*rows):
    return read_story_file(jsonl(*rows), "chat.jsonl")


@pytest.mark.parametrize(
    "data",
    [
        CHAT,
        jsonl(HELLO, REPLY),
        b"\xef\xbb\xbf" + CHAT.replace(b"\n", b"\r\n\r\n") + b"\r\n",
        CHAT.replace(b"\\u2028", "\u2028".encode()),
        dumped([HEADER, HELLO, REPLY]),
        jsonl(HEADER, HELLO | {"mes": {"message": HELLO["mes"]}, "extra": None}, REPLY | {"mes": "H\0i\udc00"}),
        jsonl({"user_name": "Ada", "character_name": "Maren"}, HELLO | {"name": None}, REPLY | {"name": ""}),
    ],
    ids=["clean", "no header", "windows", "line separator", "one list", "chub", "names in the header"],
)
def test_every_way_to_save_a_chat_gives_the_same_story(data):
    story_file = read_story_file(data, "download")
    assert (story_file.character_name, story_file.personas) == ("Maren", (Persona("Ada"),))
    assert story_file.lines == (
        Line(role=Role.CHARACTER, speaker="Maren", text=HELLO["mes"]),
        Line(role=Role.PLAYER, speaker="Ada", text="Hi"),
    )


@pytest.mark.parametrize(
    ("swipes", "chosen", "take", "others"),
    [
        (["a", "b", "c"], 1, 1, ("a", "c")),
        (["a", "before an edit"], 1, 1, ("a",)),
        (["b", "c"], 7, 0, ("c",)),
        (["a"], None, 1, ("a",)),
        (["", None, {"message": "a"}, "b"], "3", 1, ("a",)),
        ([], 0, 0, ()),
    ],
)
def test_swipes_are_takes(swipes, chosen, take, others):
    (line,) = read(HELLO | {"mes": "b", "swipes": swipes, "swipe_id": chosen}).lines
    assert (line.text, line.take, line.other_takes) == ("b", take, others)


def test_a_group_chat_with_narration_and_hidden_lines():
    story_file = read(
        HEADER | {"chat_metadata": {"note_prompt": "Rain.", "scenario": "An inn."}},
        HELLO | {"mes": "Hello, {{user}}", "swipes": ["", "I am {{char}}"], "swipe_id": 0},
        HELLO | {"name": "System", "extra": {"type": "narrator"}},
        HELLO | {"name": "Bo", "is_system": True},
        REPLY | {"mes": " "},
    )
    assert [(line.role, line.speaker, line.hidden) for line in story_file.lines] == [
        (Role.CHARACTER, "Maren", False),
        (Role.EVENT, "System", False),
        (Role.CHARACTER, "Bo", True),
        (Role.PLAYER, "Ada", True),
    ]
    assert (story_file.lines[0].text, story_file.lines[0].other_takes) == ("Hello, Ada", ("I am Maren",))
    assert (story_file.character_name, story_file.note) == ("Maren", "Rain.")
    assert "scenario" in story_file.notice


@pytest.mark.parametrize(
    "spelling",
    [
        1687184400000,
        "1687184400000",
        1687184400,
        "June 19, 2023 2:20pm",
        "June 19, 2023 2:20 PM",
        "2023-6-19 @14h 20m 0s 0ms",
        "2023-6-19@14h20m00s",
        "2023-06-19T14:20:00.000Z",
        "2023-06-19T19:50:00+05:30",
    ],
)
def test_dates(spelling):
    at = read(HELLO | {"send_date": spelling}).lines[0].at
    assert (at, at.tzinfo) == (datetime(2023, 6, 19, 14, 20, tzinfo=UTC), UTC)


@pytest.mark.parametrize("spelling", [None, "", "soon", "nan", 1e300, -5, "0001-01-01T00:00:00+05:00", {}])
def test_an_unreadable_date_costs_only_the_date(spelling):
    assert read(HELLO | {"send_date": spelling}).lines[0].at is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CHAT[:-3], "line 3.*cut short"),
        (jsonl(HEADER), "no messages"),
        (jsonl(HEADER, HELLO, {"text": "Hi"}), "Message 2"),
        (jsonl(HEADER, HELLO | {"mes": {"a": 1}}), "`mes` in message 1"),
    ],
)
def test_no_message_is_lost_in_silence(data, cause):
    with pytest.raises(BadFileError, match=cause):
        read_story_file(data, "chat.jsonl")


def test_an_exported_chat_keeps_what_sillytavern_can_hold():
    story_file = story()
    (file,) = write_story_file(story_file, StoryFileFormat.SILLYTAVERN, 10**6)
    back = read_story_file(file.data, file.name)
    takes = (" first\n\u2028", "third")
    assert (back.character_name, back.note, back.personas) == (story_file.character_name, "Rain.", (Persona("Ada"),))
    assert list(back.lines) == [
        line.model_copy(update={"answers": None, "other_takes": line.other_takes and takes})
        for line in story_file.lines
    ]


def test_a_models_reasoning_is_left_out_of_every_take():
    reply = HELLO | {"mes": "<think>Lie.</think>\nNo.", "swipes": ["", "<think>Or not.</think>Yes."], "swipe_id": 0}
    post, line = read(REPLY | {"mes": "I <think> so"}, reply).lines
    assert (post.text, line.text, line.other_takes) == ("I <think> so", "No.", ("Yes.",))


def test_a_past_that_was_hidden_to_save_room_is_remembered():
    hidden = REPLY | {"is_system": True}
    story_file = read(HELLO, *[hidden] * 10, hidden | {"extra": {"type": "comment"}}, HELLO, hidden, REPLY)
    assert story_file.chapters == (Span(first=0, last=11),)
    assert [place for place, line in enumerate(story_file.lines) if line.hidden] == [11, 13]
    assert "first 12 messages" in story_file.notice
    assert "2 of 15 messages" in story_file.notice


def test_a_few_hidden_messages_stay_hidden_and_are_counted():
    story_file = read(*[HELLO | {"is_system": True}] * 3, REPLY)
    assert (story_file.chapters, story_file.notice) == ((), "Hidden from the model: 3 of 4 messages.")


def test_the_latest_summary_stands_after_the_last_message_that_it_covers():
    lines = read(HELLO | {"extra": {"memory": "Old."}}, REPLY | {"extra": {"memory": "Ada came."}}, HELLO).lines
    assert [line.role for line in lines] == [Role.CHARACTER, Role.PLAYER, Role.EVENT, Role.CHARACTER]
    assert lines[2].text == "The story so far: Ada came."


def test_a_long_chat_is_read_in_batches_and_a_fault_is_told_by_its_line():
    data = jsonl(HEADER, *(REPLY | {"mes": f"{number} " + "北" * 500} for number in range(400)))
    assert [line.text.split()[0] for line in read_story_file(data, "a").lines] == list(map(str, range(400)))
    with pytest.raises(BadFileError, match="line 401"):
        read_story_file(data[:-2], "a")
