import copy
import json
import struct
import zipfile
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import BadFileError
from bot.library.entries import NAME_LENGTH
from bot.library.formats import limits
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.write import StoryFileFormat, write_entry, write_story_file
from bot.records import Kind
from tests.library.formats.files import (
    COAST,
    FULL_ENTRY,
    MAREN,
    card,
    chunk,
    dumped,
    jsonl,
    picture,
    png,
    png_card,
    story,
    unzipped,
    zipped,
)

BOOK = write_entry(COAST, None).data
MESSAGE = {"name": "Jo", "is_user": False, "mes": "Hi", "swipes": ["Hi", "Yo"], "swipe_id": 0, "send_date": 1}
CHAT = jsonl({"user_name": "Ada", "character_name": "Jo"}, MESSAGE)
ARCHIVE = write_story_file(story(2), StoryFileFormat.ARCHIVE, 10**6)[0].data
CHARX = zipped({"card.json": dumped(card(3))})
RULE = b"id: grim\nname: Grim\nprompt: &p No mercy.\nmature: true\nmore: [*p, {a: b}]\n"
LAUGHS = b"id: x\na0: &a0 [ha]\n" + b"".join(b"a%d: &a%d [%s]\n" % (n + 1, n + 1, b"*a%d," % n * 9) for n in range(12))


def refusal(read, *arguments):
    with pytest.raises(BadFileError) as caught:
        read(*arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    ("data", "expected", "command"),
    [
        (BOOK, Kind.CHARACTER, "/world import"),
        (b"Just prose.", Kind.CHARACTER, "/world import"),
        (png_card(card()), Kind.WORLD, "/character import"),
        (CHARX, Kind.RULE, "/character import"),
        (RULE, Kind.WORLD, "/rules import"),
        (CHAT, Kind.CHARACTER, "/session import"),
        (ARCHIVE, None, "/session import"),
    ],
    ids=["book", "prose", "png", "charx", "rule", "chat", "archive"],
)
def test_the_wrong_kind_of_file_names_the_command_to_use(data, expected, command):
    assert command in refusal(read_entry, data, "file", expected)
    if command != "/session import":
        assert command in refusal(read_story_file, data, "file")


BAD_FILES = {
    "is empty": ("a.txt", b"\xef\xbb\xbf \r\n"),
    "holds no card data": ("a.png", picture()),
    "original PNG": ("a.png", picture(format="WEBP")),
    "card data in this picture is damaged": ("a.png", png(chunk(b"zTXt", b"chara\0\0junk"))),
    "not UTF-8": ("a.json", json.dumps(card()).encode("utf-16")),
    "encoding UTF-8": ("a.txt", "café".encode("cp1252")),
    "web page": ("a.json", b"<!DOCTYPE html><html>"),
    "cut short": ("a.txt", dumped(card())[:-1]),
    "line 2, column 1: a trailing comma": ("a.json", b'{"name": "Jo",\n}'),
    "a comment": ("a.json", b"// mine\n" + dumped(card())),
    "code fence": ("a.json", b"```json\n{}\n```"),
    "several documents": ("a.json", dumped(card()) * 2),
    "thousands of digits": ("a.json", b'{"a": ' + b"9" * 9000 + b"}"),
    "none of the fields": ("a.json", b'{"temperature": 1}'),
    "lore entry 2": ("a.json", dumped({"entries": [{}, {"content": {"a": 1}}]})),
    "depth prompt": ("a.json", dumped(card(extensions={"depth_prompt": {"prompt": {"a": 1}}}))),
    "has no text": ("a.yaml", b"id: a\nprompt:\n"),
    "a tab": ("a.yaml", b"id: a\nlore:\n\t- b"),
    "a no-break space": ("a.yaml", "id:\xa0a\nname: b".encode()),
    "opens with `*`": ("a.yaml", b"name: Jo\ngreeting: *waves"),
    "opens with `!`": ("a.yaml", b"id: !!python/name:os.getcwd"),
    "refers to itself": ("a.yaml", b"id: &a [*a]"),
    "neither a CHARX": ("a.zip", zipped({"a.txt": b"x"})),
    "zip is damaged": ("a.charx", CHARX[:-30]),
    "unusual compression": ("a.charx", zipped({"card.json": b"{}"}, zipfile.ZIP_BZIP2)),
    "YAML aliases": ("download", LAUGHS),
    "nested too deeply": ("a.json", b'{"a":' + b"[" * 100_000),
    "64 levels": ("a.json", b'{"a":' * 65 + b"1" + b"}" * 65),
    "too deeply": ("a.yaml", b"id: " + b"[" * 100 + b"]" * 100),
    "too many lore entries": ("a.json", dumped({"entries": [{}] * (limits.MAX_LORE_ENTRIES + 1)})),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_told_its_cause(cause):
    filename, data = BAD_FILES[cause]
    assert cause in refusal(read_entry, data, filename, None)


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("MAX_DOCUMENT_BYTES", BOOK),
        ("MAX_DOCUMENT_BYTES", CHARX),
        ("MAX_DOCUMENT_BYTES", png_card(card())),
        ("MAX_DOCUMENT_BYTES", png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(dumped(card()))))),
        ("MAX_ENTRY_BYTES", BOOK),
        ("MAX_FILE_BYTES", BOOK),
        ("MAX_JSON_VALUES", BOOK),
        ("MAX_JSON_CONTAINERS", BOOK),
        ("MAX_YAML_VALUES", RULE),
        ("MAX_PIECES", png_card(card())),
        ("MAX_PIECES", ARCHIVE),
        ("MAX_STORY_BYTES", ARCHIVE),
        ("MAX_STORY_BYTES", CHAT),
        ("MAX_MESSAGES", ARCHIVE),
        ("MAX_MESSAGES", jsonl(MESSAGE, MESSAGE, MESSAGE)),
        ("MAX_NOTES", ARCHIVE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_holds(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 2)
    assert "the limit is" in refusal(read_story_file, data, "file.yaml")


def test_a_zip_that_understates_its_size_is_not_unpacked_further():
    data = bytearray(zipped({"card.json": b" " * 100_000 + dumped(card())}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 10)
    assert "damaged" in refusal(read_entry, bytes(data), "a.charx", None)


def check(data, filename):
    """Whatever a reader accepts can be stored, and written out and read again."""
    found = None
    with suppress(BadFileError):
        found = read_entry(data, filename, None)
    if found:
        assert 0 < len(found.entry.name) <= NAME_LENGTH
        assert len(found.entry.name.splitlines()) == 1
        assert type(found.entry).model_validate_json(found.entry.model_dump_json()) == found.entry
        file = write_entry(found.entry, found.portrait)
        assert read_entry(file.data, file.name, found.entry.kind).entry == found.entry
        return
    try:
        story_file = read_story_file(data, filename)
    except BadFileError:
        return
    files = {format: write_story_file(story_file, format, 10**7)[0] for format in StoryFileFormat}
    assert read_story_file(files[StoryFileFormat.ARCHIVE].data, "a.zip") == story_file.model_copy(update={"notice": ""})


SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)
FILENAMES = st.sampled_from(["a.json", "a.yaml", "a.txt", ""])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text("a1 ,/{}@\0\r\n\ud83d北", max_size=8)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["0", "prompt", "message"]), inner),
    max_leaves=5,
)
DOCUMENTS = [
    json.loads(write_entry(story().character.model_copy(update={"depth_prompt": "Hum."}), None).data),
    json.loads(write_entry(COAST.model_copy(update={"entries": (FULL_ENTRY,)}), None).data),
    card(3, assets=[{"type": "icon", "name": "main", "uri": "data:,"}], creator_notes_multilingual={"en": "x"}),
    {"name": MAREN.name, "sampleChat": "x", "persona": {"attributes": {"a": ["b"]}}, "insert": {"prompt": "x"}},
    {"id": "a", "name": "A", "prompt": "x", "mature": True},
    [{"user_name": "Ada", "chat_metadata": {"note_prompt": "x"}}, MESSAGE | {"extra": {"type": "narrator"}}, MESSAGE],
]


def with_a_value_replaced(draw, document):
    def slots(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from slots(node[key])

    document = copy.deepcopy(document)
    places = list(slots(document))
    node, key = places[draw(st.integers(0, len(places) - 1))]
    node[key] = draw(VALUES)
    return document


@SEEDED
@given(st.binary(max_size=60) | st.text(max_size=60).map(str.encode), FILENAMES)
def test_any_bytes(data, filename):
    check(data, filename)


@SEEDED
@given(st.sampled_from([BOOK, CHAT, ARCHIVE, CHARX, RULE, png_card(card())]), st.data(), FILENAMES)
def test_any_damage_to_a_good_file(good, data, filename):
    start, length = data.draw(st.integers(0, len(good))), data.draw(st.integers(0, 4))
    check(good[:start] + data.draw(st.binary(min_size=length, max_size=4)) + good[start + length :], filename)


@SEEDED
@given(st.sampled_from(DOCUMENTS), st.data())
def test_any_value_in_any_field(document, data):
    check(dumped(with_a_value_replaced(data.draw, document)), "a.json")


@SEEDED
@given(st.sampled_from(["meta.json", "messages.jsonl"]), st.data())
def test_any_value_in_an_archive(name, data):
    files = unzipped(ARCHIVE)
    rows = [json.loads(row) for row in ([files[name]] if name == "meta.json" else files[name].splitlines())]
    check(zipped(files | {name: jsonl(*with_a_value_replaced(data.draw, rows))}), "a.zip")
