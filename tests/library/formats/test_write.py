import json

import pytest

from bot.errors import BadFileError
from bot.library.entries import World
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.story_file import Line, StoryFile
from bot.library.formats.write import StoryFileFormat, write_entry, write_story_file
from bot.records import Role
from tests.library.formats.files import card, dumped, story


def markdown(*lines, **fields):
    (file,) = write_story_file(StoryFile(lines=lines, **fields), StoryFileFormat.MARKDOWN, 10**6)
    return file.data.decode()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("../../etc/passwd", "etc-passwd"),
        ('-rf "a":\u202eb*\n', "rf-a-b"),
        ("NUL", "NUL-world"),
        ("🌊", "world"),
        ("हिन्दी", "हिन्दी"),
        ("北" * 80, "北" * 33),
    ],
)
def test_file_names_are_safe(name, expected):
    assert write_entry(World(name=name), None).name == f"{expected}.json"


@pytest.mark.parametrize("format", StoryFileFormat)
def test_a_long_story_comes_in_numbered_parts_within_the_limit(format):
    files = write_story_file(story(30), format, 8000)
    names = [file.name for file in files]
    assert max(len(file.data) for file in files) <= 8000
    assert names == sorted(set(names))
    assert f"{len(files)}-of-{len(files)}." in names[-1]


def test_the_parts_of_a_chat_hold_every_line_once():
    files = write_story_file(story(30), StoryFileFormat.SILLYTAVERN, 8000)
    texts = [line.text for file in files for line in read_story_file(file.data, file.name).lines]
    assert texts == [line.text for line in story(30).lines]


@pytest.mark.parametrize("format", StoryFileFormat)
def test_what_cannot_stand_in_parts_is_cut_into_pieces_that_say_how_to_join(format):
    (whole,) = write_story_file(story(), format, 10**6)
    pieces = write_story_file(story(), format, 150)
    assert max(len(piece.data) for piece in pieces) == 150
    assert b"".join(piece.data for piece in pieces) == whole.data
    with pytest.raises(BadFileError, match="Join the pieces"):
        read_story_file(pieces[1].data, pieces[1].name)


def test_markdown_shows_the_story_as_it_stands():
    text = markdown(
        Line(role=Role.PLAYER, speaker="*Ada*", text="I *knock*. 1 < 2"),
        Line(role=Role.CHARACTER, speaker="Maren", text="Come in.", other_takes=("Go away.",)),
        Line(role=Role.PLAYER, speaker="Ada", text="Forgotten", hidden=True),
        Line(role=Role.EVENT, speaker="", text="Thunder.\nRain."),
        title="Storm",
        recap="Winter.",
    )
    assert text.split("\n\n") == [
        "# Storm",
        "## Previously",
        "Winter.",
        r"### \*Ada\*",
        "I *knock*. 1 < 2",
        "### Maren",
        "Come in.",
        "> Thunder.\n> Rain.\n",
    ]


@pytest.mark.parametrize(
    ("post", "written"),
    [
        ("<script>", r"\<script>"),
        (r"\<b>", r"\\\<b>"),
        ("![x](http://example.invalid)", r"!\[x](http://example.invalid)"),
        ("a\n ### Maren\n#tag", "a\n \\### Maren\n#tag"),
        ("```", r"\```"),
    ],
)
def test_a_post_stays_text_in_markdown(post, written):
    assert markdown(Line(role=Role.PLAYER, speaker="Ada", text=post)).endswith(f"Ada\n\n{written}\n")


def test_a_cards_unused_fields_come_back_in_its_export():
    unused = {"character_version": "2.1", "source": ["a:b"], "group_only_greetings": ["Hello, all."], "mood": {"a": 1}}
    character = read_entry(dumped(card(3, **unused)), "a.json", None).entry
    assert unused.items() <= json.loads(write_entry(character, None).data)["data"].items()


@pytest.mark.parametrize("narrator", [True, False])
def test_a_narrator_is_still_one_after_export_and_import(narrator):
    character = read_entry(dumped(card(narrator=narrator)), "card.json", None).entry
    exported = write_entry(character, None)

    assert character.narrator is narrator
    assert read_entry(exported.data, exported.name, None).entry == character
