import json

import pytest

from bot.errors import BadFileError
from bot.library.formats.read import read_saga
from bot.library.formats.story_file import Line, PinnedFact, Saga, Span
from bot.library.formats.write import SagaFormat, write_saga
from bot.records import Role
from tests.library.formats.files import dumped, story, unzipped, zipped

LINE = Line(role=Role.PLAYER, speaker="Ada", text="Hi")


def archive(saga):
    (file,) = write_saga(saga, SagaFormat.ARCHIVE, 10**7)
    return file.data


def read(data):
    return read_saga(data, "story.zip")


@pytest.fixture(scope="module")
def parts():
    return write_saga(story(30), SagaFormat.ARCHIVE, 9000)


@pytest.mark.parametrize("saga", [story(), story(12), Saga()], ids=["full", "over ten chapters", "empty"])
def test_a_story_comes_back_whole(saga):
    assert read(archive(saga)) == saga


def test_layout():
    files = unzipped(archive(story()))
    history = {f"history/part-{number}.jsonl" for number in (1, 2, 3)}
    assert files.keys() == {"meta.json", "messages.jsonl", "portrait.png", *history}
    assert json.loads(files["meta.json"])["version"] == 1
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
        read(zipped({"meta.json": dumped({"format": "threadbard", "version": 2})}))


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
        read(archive(Saga(**{"lines": (LINE,) * 4} | fields)))


def test_text_in_an_archive_is_cleaned_too():
    files = unzipped(archive(Saga(lines=(LINE,))))
    files["messages.jsonl"] = dumped({"role": "player", "speaker": "A\nda", "text": "H\0i\ud800"})
    saga = read(zipped(files | {"portrait.png": b"no picture"}))
    assert saga == Saga(lines=(LINE.model_copy(update={"speaker": "A da"}),))


def test_each_part_is_a_story_that_knows_nothing_later(parts):
    sagas = [read_saga(part.data, part.name) for part in parts]
    assert len(sagas) > 2
    assert [line.text for saga in sagas for line in saga.lines] == [line.text for line in story(30).lines]
    assert all(saga.world == story().world and "one zip" in saga.notice for saga in sagas)
    first, last = sagas[0], sagas[-1]
    assert (first.recap, [pin.text for pin in first.pins]) == ("Last winter.", ["Always", "Early"])
    assert last.recap.startswith("Last winter.\n\nChapter 0.\n\nChapter 2.")
    assert [pin.line for pin in last.pins] == [None, None, len(last.lines) - 1]
    assert last.chapters[-1] == Span(first=len(last.lines) - 15, last=len(last.lines) - 6, summary="Chapter 29.")


def test_parts_zipped_together_are_the_whole_story(parts):
    assert read(zipped({part.name: part.data for part in reversed(parts)})) == story(30)


def test_parts_with_a_gap_are_refused(parts):
    with pytest.raises(BadFileError, match="do not follow"):
        read(zipped({part.name: part.data for part in (parts[0], parts[2])}))
