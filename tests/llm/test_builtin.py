import asyncio
import json
import logging
import sys
from dataclasses import replace

import pytest
from pydantic import ValidationError

from bot.errors import ContextOverflowError, ModelError
from bot.llm.builtin_files import fetch_model, repo_of
from bot.llm.request import ChatMessage
from bot.settings import Settings
from tests.llm.asking import SHOWING, EnoughError, ask, stop_reading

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


@pytest.mark.timeout(600)
async def test_a_named_model_loads_ahead_and_stands_in_with_its_options(make_models, server, caplog):
    pytest.importorskip("mistralrs")
    name = "builtin/HuggingFaceTB/SmolLM2-135M-Instruct"
    models = make_models(fallback_model=name, model_options={name: {"max_tokens": 5}})
    await asyncio.to_thread(fetch_model, repo_of(name))
    caplog.set_level(logging.INFO, "bot.llm.builtin")
    await models.preload(ask(name, [ChatMessage("system", "Be brief."), *QUESTION]))
    assert "Loading the built-in model" in caplog.text

    await server.stop()
    reply = await models.complete(ask(turns=QUESTION, max_tokens=12, temperature=0))
    assert reply.text == "The capital of France is"
    assert (await models.billions_of_parameters(name), await models.can_see(name)) == (0.135, False)
    with pytest.raises(ModelError, match="cannot see pictures"):
        await models.complete(ask(name, SHOWING))
    assert caplog.text.count("Loading the built-in model") == 1


@pytest.mark.parametrize(
    ("tokenizer", "words"), [({}, "no chat template"), ({"chat_template": "{{ messages }}"}, "UnheardOfForCausalLM")]
)
async def test_a_model_that_the_engine_cannot_run(models, monkeypatch, tmp_path, tokenizer, words):
    pytest.importorskip("mistralrs")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repo, revision = tmp_path / "models--acme--odd", "0" * 40
    files = {"config.json": {"architectures": [words]}, "tokenizer.json": {}, "tokenizer_config.json": tokenizer}
    if tokenizer:
        files["model.safetensors"] = {}
    (repo / "snapshots" / revision).mkdir(parents=True)
    (repo / "refs").mkdir()
    (repo / "refs" / "main").write_text(revision)
    for name, content in files.items():
        (repo / "snapshots" / revision / name).write_text(json.dumps(content))

    with pytest.raises(ModelError, match="not one that the built-in engine can run") as caught:
        await models.complete(ask("builtin/acme/odd"))
    assert words in caught.value.last_attempt.words


@pytest.mark.parametrize("name", ["builtin/", "builtin/SmolLM3-3B", "builtin/../etc", "builtin/a/b/c"])
def test_half_a_name_stops_the_start(name):
    with pytest.raises(ValidationError, match="builtin/OWNER/NAME"):
        Settings(summary_model=name)


@pytest.mark.timeout(600)
async def test_a_request_that_restates_its_prompt_is_free_to_repeat_words(make_models):
    pytest.importorskip("mistralrs")
    models = make_models(model_options={"builtin": {"repetition_penalty": 50}})
    question = ask("builtin", QUESTION, max_tokens=8, temperature=0)
    assert "capital of France" not in (await models.complete(question)).text
    assert "capital of France" in (await models.complete(replace(question, restates_prompt=True))).text
