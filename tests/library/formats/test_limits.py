"""Small files that would cost much, and the large ones that people really bring."""

import io
import json
import tracemalloc

import pytest
from PIL import Image

from bot.errors import BadFileError
from bot.library.entries import Rule
from bot.library.formats.read import read_entry, read_story_file
from bot.library.formats.story_file import Line, PinnedFact, Span, StoryFile
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Role
from tests.library.formats.files import card, dumped, jsonl, picture, png_card, unzipped, zipped


def book(entries, keys, key="rock"):
    return {
        "entries": [
            {"content": "Lore.", "keys": [f"{key} {entry} {number}" for number in range(keys)]}
            for entry in range(entries)
        ]
    }


COSTLY_ENTRIES = {
    "too many lore keys:": book(2, 30_000),
    "too many lore keys that hold a macro": book(40, 30, "{{char}}"),
    "lore key is too long": book(1, 1, "a" * 3000),
    "too many rolls and choices in this character": card(description="{{ \n\vROLL:100d6}}" * 2000),
    "too many rolls and choices in this rule": {"name": "Dice", "prompt": "{{pick:a,b}}" * 50},
    "rule is too long": {"name": "Long", "prompt": "Obey. " * 10_000},
}


@pytest.mark.parametrize("cause", COSTLY_ENTRIES)
def test_an_entry_that_would_slow_every_turn_is_refused(cause):
    with pytest.raises(BadFileError, match=cause):
        read_entry(dumped(COSTLY_ENTRIES[cause]), "a.json", None)


def test_a_very_large_real_book_imports():
    assert len(read_entry(dumped(book(2000, 12)), "a.json", None).entry.entries) == 2000


LINE = Line(role=Role.PLAYER, speaker="Ada", text="Hi")


def archive(**fields):
    return write_story_file(StoryFile(**{"lines": (LINE,)} | fields), StoryFileFormat.ARCHIVE, 10**8)[0].data


def archive_with(session, rows=()):
    """Written by hand, as the records of such a story would be slow to build."""
    meta = json.loads(unzipped(archive())["meta.json"])
    lines = sum("role" in row for row in rows)
    meta |= {"session": session, "total": lines, "stop": lines}
    return zipped({"meta.json": dumped(meta), "messages.jsonl": jsonl(*rows)})


def one_message_chapters(count):
    summaries = [{"type": "summary", "position": place, "first": place, "last": place} for place in range(count)]
    return archive_with({}, [*summaries, *[{"role": "player", "speaker": "", "text": "."}] * count])


LONG_LINE = LINE.model_copy(update={"text": "a" * 90_000})
COSTLY_STORIES = {
    "too many chapters": lambda: one_message_chapters(10_001),
    "summary in this archive is too long": lambda: archive(chapters=(Span(first=0, last=0, summary="a" * 50_000),)),
    "recap is too long": lambda: archive(recap="a" * 50_000),
    "too many lore entries": lambda: archive_with({"world": {"name": "A", "entries": [{}] * 10_001}}),
    "too many pins": lambda: archive_with({"pins": [{}] * 2_001}),
    "has pinned is too long": lambda: archive(lines=(LONG_LINE,), pins=(PinnedFact(text="", line=0),) * 12),
    "too many rules": lambda: archive(rules=(Rule(name="A"),) * 101),
    "Message 1 is too long": lambda: jsonl({"mes": "a" * 200_000}),
    "too many takes": lambda: jsonl({"mes": "a", "swipes": ["a"] * 2_000}),
    "author's note is too long": lambda: jsonl({"chat_metadata": {"note_prompt": "a" * 50_000}}, {"mes": "a"}),
}


@pytest.mark.parametrize("cause", COSTLY_STORIES)
def test_a_story_that_would_slow_the_bot_is_refused(cause):
    with pytest.raises(BadFileError, match=cause):
        read_story_file(COSTLY_STORIES[cause](), "story")


def test_overviews_are_kept_only_so_deep_within_each_other():
    overviews = [Span(first=0, last=0, summary=str(level), overview=True) for level in range(2000)]
    story_file = read_story_file(archive(chapters=(Span(first=0, last=0), *overviews)), "a.zip")
    assert story_file.chapters == (Span(first=0, last=0), *overviews[-100:])


@pytest.mark.parametrize("kind", ["chat", "archive"])
def test_a_story_is_not_held_in_memory_while_it_may_yet_be_refused(kind):
    rows = [*[{"mes": "a" * 90_000, "role": "player", "speaker": "", "text": ""}] * 150, {"role": "nobody"}]
    if kind == "archive":
        data = archive_with({}, [row | {"text": row.get("mes"), "mes": ""} for row in rows])
    else:
        data = jsonl(*rows)
    tracemalloc.start()
    try:
        with pytest.raises(BadFileError, match="151"):
            read_story_file(data, "story")
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()


def test_a_card_of_very_many_pixels_imports_without_them():
    buffer = io.BytesIO()
    Image.new("1", (5000, 5000)).save(buffer, "PNG")
    found = read_entry(png_card(card(), pixels=buffer.getvalue()), "a.png", None)
    assert (found.portrait, found.ignored) == (None, ("the picture, which is damaged or too large",))
    assert read_entry(png_card(card(), pixels=picture((600, 900))), "a.png", None).portrait
