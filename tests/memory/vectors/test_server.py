import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bot.errors import StorageError
from tests.memory.stories import PARAPHRASE, SWORD, ask, corpus, index, story, texts


@pytest.fixture
def url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = address = probe.getsockname()
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", "data", "--host", host, "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            while not listening(address):
                assert server.poll() is None
                time.sleep(0.05)
            yield f"http://{host}:{port}"
        finally:
            server.kill()


def listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


async def test_processes_share_a_server(open_memory, url, folder):
    one, two = open_memory(chroma_url=url), open_memory(chroma_url=url)
    a, b, other = corpus(story(), "a"), corpus(story(), "b"), corpus(story(), "a", guild=12)
    for past in a, b, other:
        await one.index(past)
    assert SWORD in texts(await ask(two, a, PARAPHRASE, 100))
    await two.erase(1, ["a", "unknown"])
    assert [await index(one, past) for past in (a, b, other)] == [40, 0, 0]
    await two.erase(1, None)
    assert [await index(one, past) for past in (a, b, other)] == [40, 40, 0]
    assert {path.suffix for path in folder.glob("*/*")} == {".terms"}


async def test_a_silent_server_leaves_keywords(open_memory, monkeypatch, folder):
    past = corpus(story(6))
    await open_memory().index(past)
    monkeypatch.setattr("bot.memory.vectors.chroma_client.SERVER_TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        memory = open_memory(chroma_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert SWORD in texts(await ask(memory, past, "Where is the sword?", 100))
        with pytest.raises(StorageError, match="Chroma server"):
            await memory.index(past)
        with pytest.raises(StorageError, match="Chroma server"):
            await memory.erase(1, None)
    assert list(folder.iterdir()) == []
