import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from bot.library import shared_files as shared_files_module
from bot.library.shared_files import SharedFiles
from bot.records import Kind


def write(path, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(fields), encoding="utf-8")
    return path


def card(path, name, greeting="Hello."):
    return write(path, name=name, description="Someone.", first_mes=greeting)


def stocked(*folders):
    shared_files = SharedFiles(folders)
    shared_files.refresh()
    return shared_files


def names(shared_files, kind=Kind.CHARACTER):
    return [item.entry.name for item in shared_files.entries(kind)]


def test_files_are_found_at_any_depth_and_sorted_by_name(tmp_path):
    card(tmp_path / "a.json", "Zed")
    card(tmp_path / "deep/er/b.json", "ada")
    write(tmp_path / "c.yaml", id="salt_flats", name="The Flats", lore="Dry.")
    shared_files = stocked(tmp_path / "missing", tmp_path)
    assert names(shared_files) == ["ada", "Zed"]
    assert (
        shared_files.find(Kind.WORLD, " the FLATS ")
        is shared_files.find(Kind.WORLD, "Salt_Flats")
        is shared_files.entries(Kind.WORLD)[0]
    )
    assert shared_files.find(Kind.CHARACTER, "The Flats") is None
    assert shared_files.problems == []


def test_a_later_folder_wins_and_inherits_the_id(tmp_path):
    write(tmp_path / "one/a.yaml", id="old", name="Fen", lore="First.")
    write(tmp_path / "two/a.yaml", id="new", name="FEN", lore="Second.")
    shared_files = stocked(tmp_path / "one", tmp_path / "two")
    assert names(shared_files, Kind.WORLD) == ["FEN"]
    assert shared_files.find(Kind.WORLD, "old").entry.lore == "Second."
    assert shared_files.problems == []


def test_a_name_taken_twice_in_one_folder_is_reported(tmp_path):
    card(tmp_path / "a.json", "Ada", "First.")
    card(tmp_path / "b.json", "Ada", "Second.")
    shared_files = stocked(tmp_path)
    assert shared_files.find(Kind.CHARACTER, "Ada").entry.greetings == ("First.",)
    [problem] = shared_files.problems
    assert "a.json" in problem
    assert "b.json" in problem


def test_a_bad_file_is_named_logged_once_and_can_be_mended(tmp_path, caplog):
    card(tmp_path / "good.json", "Ada")
    (tmp_path / "bad.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    shared_files = stocked(tmp_path)
    shared_files.refresh()
    assert names(shared_files) == ["Ada"]
    [problem] = shared_files.problems
    assert "bad.png" in problem
    assert caplog.messages == [f"Skipped {problem}"]
    card(tmp_path / "bad.png", "Bo")
    shared_files.refresh()
    assert (names(shared_files), shared_files.problems) == (["Ada", "Bo"], [])


def test_the_nearest_folder_name_says_what_kind_to_expect(tmp_path):
    library = tmp_path / "rules/library"
    card(library / "a.json", "Ada")
    card(library / "worlds/Characters/b.json", "Bo")
    write(library / "Characters/old/book.json", entries={"0": {"key": ["a"], "content": "b"}})
    shared_files = stocked(library)
    assert (names(shared_files), names(shared_files, Kind.WORLD)) == (["Ada", "Bo"], [])
    [problem] = shared_files.problems
    assert "book.json" in problem


@pytest.mark.parametrize(
    "name", [".DS_Store", ".git/a.json", "Thumbs.db", "desktop.ini", "__MACOSX/a.json", "a.json~", "a.json.crdownload"]
)
def test_clutter_is_passed_over(tmp_path, name):
    card(tmp_path / name, "Ada")
    shared_files = stocked(tmp_path)
    assert (names(shared_files), shared_files.problems) == ([], [])


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_are_followed_and_odd_files_are_named(tmp_path):
    library = card(tmp_path / "library/a.json", "Ada").parent
    (library / "more").symlink_to(card(tmp_path / "elsewhere/b.json", "Bo").parent)
    (library / "loop").symlink_to(library)
    (library / "broken").symlink_to(tmp_path / "gone")
    os.mkfifo(library / "pipe")
    with (library / "huge").open("wb") as huge:
        huge.truncate(shared_files_module.MAX_FILE_BYTES + 1)
    shared_files = stocked(library)
    assert names(shared_files) == ["Ada", "Bo"]
    assert [Path(problem.partition(": ")[0]).name for problem in shared_files.problems] == ["broken", "huge", "pipe"]


def test_a_refresh_rereads_only_what_has_changed(tmp_path):
    _, edited, deleted = (card(tmp_path / f"{name}.json", name) for name in ("Ada", "Bo", "Cy"))
    shared_files = stocked(tmp_path)
    untouched = shared_files.find(Kind.CHARACTER, "Ada")
    os.utime(card(edited, "Di"), (1, 1))
    deleted.unlink()
    shared_files.refresh()
    assert names(shared_files) == ["Ada", "Di"]
    assert shared_files.find(Kind.CHARACTER, "Ada") is untouched


def test_readers_see_the_old_shelf_during_a_refresh(tmp_path, monkeypatch):
    card(tmp_path / "b.json", "Bo")
    shared_files = stocked(tmp_path)
    card(tmp_path / "a.json", "Ada")
    reading, resume, read_entry = Event(), Event(), shared_files_module.read_entry

    def paused(*arguments):
        reading.set()
        resume.wait()
        return read_entry(*arguments)

    monkeypatch.setattr(shared_files_module, "read_entry", paused)
    with ThreadPoolExecutor() as pool:
        pool.submit(shared_files.refresh)
        reading.wait()
        meanwhile = names(shared_files)
        resume.set()
    assert (meanwhile, names(shared_files)) == (["Bo"], ["Ada", "Bo"])
