import shutil
from types import SimpleNamespace

import chromadb
import pytest

from bot.cli.probes import try_index_files
from bot.errors import StorageError
from bot.memory.vectors.integrity import seal
from bot.settings import Settings
from tests.memory.stories import corpus, index, story

USER = "Zoë Иванова 林"


def remove_index_files(root):
    for header in list(root.rglob("header.bin")):
        shutil.rmtree(header.parent)


@pytest.fixture
def _no_files_are_written(monkeypatch, tmp_path):
    """Chroma as it is on Windows, under a path that the C library cannot open."""
    upsert = chromadb.Collection.upsert

    def upsert_without_files(*arguments):
        upsert(*arguments)
        remove_index_files(tmp_path)

    monkeypatch.setattr(chromadb.Collection, "upsert", upsert_without_files)


@pytest.mark.parametrize(("name", "locales"), [(USER, [".UTF-8"]), ("Zoe", [])])
async def test_windows_is_told_that_such_a_path_is_utf8(open_memory, tmp_path, monkeypatch, name, locales):
    chosen = []
    monkeypatch.setattr("bot.memory.vectors.chroma_client.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("locale.setlocale", lambda category, locale: chosen.append(locale))
    assert await index(open_memory(folder=tmp_path / name), corpus(story(6))) == 6
    assert chosen == locales
    assert list((tmp_path / name).rglob("header.bin"))


@pytest.mark.usefixtures("_no_files_are_written")
async def test_indexing_and_the_doctor_fail_when_no_files_are_written(memory, tmp_path):
    for _ in range(2):
        with pytest.raises(StorageError, match="no index files"):
            await memory.index(corpus(story(6)))
    with pytest.raises(StorageError, match="no index files"):
        await try_index_files(Settings(state_dir=tmp_path / USER))


async def test_the_doctor_leaves_nothing_behind(tmp_path):
    (tmp_path / "home").mkdir()
    assert "can be written" in await try_index_files(Settings(state_dir=tmp_path / "home" / USER / "state"))
    assert list((tmp_path / "home").iterdir()) == []


async def test_an_index_that_was_sealed_without_files_is_rebuilt(open_memory, folder):
    first = open_memory()
    await first.index(corpus(story(6)))
    await first.close()
    remove_index_files(folder)
    seal(next(folder.rglob("seal")).parent)
    assert await index(open_memory(), corpus(story(6))) == 6
