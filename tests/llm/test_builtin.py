import asyncio
import sys

import pytest

from bot.errors import ContextOverflowError, ModelError
from bot.llm.request import ChatMessage
from tests.llm.asking import EnoughError, ask, stop_reading

QUESTION = [ChatMessage("user", "What is the capital of France?")]
SAGA = [ChatMessage("user", "Tell a very long story.")]


@pytest.mark.timeout(600)  # the first run downloads the model
async def test_plays_on_a_real_model_through_every_interruption(models):
    pytest.importorskip("mistralrs")
    question = ask("builtin", QUESTION, max_tokens=12, temperature=0)
    await models.window("builtin")

    loading = asyncio.create_task(models.complete(question))
    await asyncio.wait([loading], timeout=0.1)
    loading.cancel()
    await asyncio.wait([loading])
    with pytest.raises(EnoughError):
        await models.complete(ask("builtin", SAGA, max_tokens=3000), stop_reading)
    with pytest.raises(ContextOverflowError):
        await models.complete(ask("builtin", [ChatMessage("user", "word " * 9000)]))

    texts, usages = [], []
    first, second = await asyncio.gather(
        models.complete(question, texts.append, usages.append), models.complete(question)
    )
    assert "Paris" in first.text
    assert "Paris" in second.text
    assert len(texts) > 1
    assert [(usage.model, usage.cost, usage.tokens > 10) for usage in usages] == [("builtin", 0, True)]

    takes = [await models.complete(ask("builtin", SAGA, max_tokens=16, temperature=1.5)) for _ in range(3)]
    assert len(set(takes)) > 1


async def test_a_platform_without_the_engine(models, monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(ModelError, match=r"this platform.*THREADBARD_MODEL"):
        await models.complete(ask("builtin"))


async def test_a_failed_download(models, monkeypatch, tmp_path):
    pytest.importorskip("mistralrs")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError, match="could not be downloaded"):
        await models.complete(ask("builtin"))
