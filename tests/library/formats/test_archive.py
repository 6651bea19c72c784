import json

import pytest

from bot.errors import BadFileError
from bot.library.formats.read import read_story_file
from bot.library.formats.story_file import Line, PinnedFact, Span, StoryFile
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Role
from tests.library.formats.files import dumped, story, unzipped, zipped

LINE = Line(role=Role.PLAYER, speaker="Ada", text="Hi")


def archive(story_file):
    (file,) = write_story_file(story_file, StoryFileFormat.ARCHIVE, 10**7)
    return file.data


def read(data):
    return read_story_file(data, "story.zip")


@pytest.fixture(scope="module")
def parts():
    return write_story_file(story(30), StoryFileFormat.ARCHIVE, 9000)


@pytest.mark.parametrize("story_file", [story(), story(12), StoryFile()], ids=["full", "over ten chapters", "empty"])
def test_a_story_comes_back_whole(story_file):
    assert read(archive(story_file)) == story_file


def test_layout():
    files = unzipped(archive(story()))
    history = {f"history/part-{number}.jsonl" for number in (1, 2, 3)}
    assert files.keys() == {"meta.json", "messages.jsonl", "portrait.png", *history}
    assert json.loads(files["meta.json"])["version"] == 2
    assert [len(files[name].splitlines()) for name in history] == [10, 10, 10]
    rows = [json.loads(row) for row in files["messages.jsonl"].splitlines()]
    assert [row.get("summary") for row in rows[:4]] == ["Chapter 0.", None, "Chapter 2.", "So far."]
    assert [row["text"] for row in rows[4:]] == [line.text for line in story().lines[30:]]


def test_an_archive_that_was_unpacked_edited_on_windows_and_packed_again():
    files = {
        f"story/{name}": data if name.endswith(".png") else b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
        for name, data in unzipped(archive(story())).items()
    }
    assert read(zipped(files)) == story()


def test_a_newer_version_is_refused_before_anything_else_is_read():
    with pytest.raises(BadFileError, match="newer Threadbard"):
        read(zipped({"meta.json": dumped({"format": "threadbard", "version": 3})}))


@pytest.mark.parametrize(("name", "cause"), [("history/part-2.jsonl", "missing"), ("meta.json", "lost its `meta")])
def test_a_missing_file_is_noticed(name, cause):
    files = unzipped(archive(story()))
    del files[name]
    with pytest.raises(BadFileError, match=cause):
        read(zipped(files))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lines": (LINE.model_copy(update={"take": 1}),)}, "take"),
        ({"lines": (LINE.model_copy(update={"take": -1}),)}, "take"),
        ({"lines": (LINE.model_copy(update={"answers": 0}),)}, "answers"),
        ({"lines": (Line(role=Role.EVENT, speaker="", text="", at="0001-01-01T00:00:00"),)}, "date"),
        ({"pins": (PinnedFact(text="x", line=4),)}, "pin"),
        ({"temperature": 9}, "temperature"),
        ({"chapters": (Span(first=1, last=2),)}, "chapters"),
        ({"chapters": (Span(first=0, last=1), Span(first=1, last=2))}, "chapters"),
        ({"chapters": (Span(first=0, last=1), Span(first=0, last=2, overview=True))}, "overview"),
    ],
)
def test_indexes_and_numbers_out_of_range(fields, cause):
    with pytest.raises(BadFileError, match=f"damaged.*{cause}"):
        read(archive(StoryFile(**{"lines": (LINE,) * 4} | fields)))


def test_text_in_an_archive_is_cleaned_too():
    files = unzipped(archive(StoryFile(lines=(LINE,))))
    files["messages.jsonl"] = dumped({"role": "player", "speaker": "A\nda", "text": "H\0i\ud800"})
    story_file = read(zipped(files | {"portrait.png": b"no picture"}))
    assert story_file == StoryFile(lines=(LINE.model_copy(update={"speaker": "A da"}),))


def test_each_part_is_a_story_that_knows_nothing_later(parts):
    story_files = [read_story_file(part.data, part.name) for part in parts]
    assert len(story_files) > 2
    assert [line.text for story_file in story_files for line in story_file.lines] == [
        line.text for line in story(30).lines
    ]
    assert all(story_file.world == story().world and "one zip" in story_file.notice for story_file in story_files)
    first, last = story_files[0], story_files[-1]
    assert (first.recap, [pin.text for pin in first.pins]) == ("Last winter.", ["Always", "Early"])
    assert last.recap.startswith("Last winter.\n\nChapter 0.\n\nChapter 2.")
    assert [pin.line for pin in last.pins] == [None, None, len(last.lines) - 1]
    assert last.chapters[-1] == Span(first=len(last.lines) - 15, last=len(last.lines) - 6, summary="Chapter 29.")


def test_parts_zipped_together_are_the_whole_story(parts):
    assert read(zipped({part.name: part.data for part in reversed(parts)})) == story(30)


def test_parts_with_a_gap_are_refused(parts):
    with pytest.raises(BadFileError, match="do not follow"):
        read(zipped({part.name: part.data for part in (parts[0], parts[2])}))
