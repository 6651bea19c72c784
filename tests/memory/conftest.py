import asyncio

import pytest

from bot.errors import LimitError
from bot.llm.models import Models
from bot.memory.recall import Memory
from bot.settings import Settings
from tests.fakes.model import FakeModel


@pytest.fixture(params=[1000, 0], ids=["copied", "in Chroma"])
def _either_search(request, monkeypatch):
    monkeypatch.setattr("bot.memory.vectors.store.LARGEST_COPY", request.param)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "chroma"


@pytest.fixture
async def open_memory(folder):
    opened = []

    def open_memory(models=None, folder=folder, **settings):
        opened.append(Memory(folder, Settings(**settings), models))
        return opened[-1]

    yield open_memory
    for memory in opened:
        await memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()


class SlowModels(Models):
    """Embeds only while its gate is open, and not for the servers that are over their limit."""

    def __init__(self, settings):
        super().__init__(settings, backoff=0)
        self.gate, self.waiting = asyncio.Event(), asyncio.Event()
        self.gate.set()
        self.over_limit = set()

    async def embed(self, guild, model, texts):
        if guild in self.over_limit:
            raise LimitError("The limit is reached.")
        if not self.gate.is_set():
            self.waiting.set()
            await self.gate.wait()
        return await super().embed(model, texts)


@pytest.fixture
async def provider():
    async with FakeModel() as provider:
        yield provider


@pytest.fixture
async def models(provider):
    models = SlowModels(Settings(api_base=provider.url))
    yield models
    await models.close()


@pytest.fixture
def hosted(open_memory, models):
    return open_memory(models, embedding_model="openai/embedder")
