import json
import struct
import zipfile
import zlib

import pytest

from bot.errors import BadFileError, explain
from bot.library.formats import limits
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.write import StoryFileFormat, write_entry, write_story_file
from bot.records import Kind
from cogs.ui.remedies import REMEDIES
from tests.library.formats.files import (
    COAST,
    card,
    chunk,
    dumped,
    jsonl,
    picture,
    png,
    png_card,
    story,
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
    return explain(caught.value, REMEDIES)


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
        ("MAX_PINS", ARCHIVE),
        ("MAX_PINS_LENGTH", ARCHIVE),
        ("MAX_CHAPTERS", ARCHIVE),
        ("MAX_NOTE_LENGTH", ARCHIVE),
        ("MAX_SUMMARIES_LENGTH", ARCHIVE),
        ("MAX_MESSAGE_LENGTH", ARCHIVE),
        ("MAX_TAKES", ARCHIVE),
        ("MAX_STORY_VALUES", ARCHIVE),
        ("MAX_STORY_VALUES", CHAT),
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
