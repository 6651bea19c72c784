"""The providers with protocols of their own, through litellm's real translations."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from aiohttp import web

from bot.errors import ContextOverflowError, ModelError
from bot.llm import litellm_setup
from bot.llm.request import Completion
from bot.llm.route import REASONING_TOKENS
from tests.llm.asking import PICTURE_BASE64, SHOWING, STORY, EnoughError, ask, stop_reading

CLAUDE, GEMINI, OLLAMA = "anthropic/claude-haiku-4-5", "gemini/gemini-flash-latest", "ollama/bard:8b"
HANG = "hang"
MANUAL = Path(__file__).parents[2] / "docs" / "models.md"


def claude(*texts, finish="end_turn"):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 30, "output_tokens": 1}
    yield {"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "A plan."}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}}
    for text in texts:
        yield {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": text}}
    if finish:
        yield {"type": "content_block_stop", "index": 1}
        yield {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": {"output_tokens": 7}}
        yield {"type": "message_stop"}


def gemini(*texts, finish="STOP"):
    for part in ({"text": "A plan.", "thought": True}, *({"text": text} for text in texts)):
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    if finish:
        usage = {"promptTokenCount": 40, "candidatesTokenCount": 7, "totalTokenCount": 47}
        content = {"role": "model", "parts": [{"text": ""}]}
        yield {"candidates": [{"content": content, "finishReason": finish}], "usageMetadata": usage}


def ollama(*texts, finish="stop"):
    for message in ({"content": "", "thinking": "A plan."}, *({"content": text} for text in texts)):
        yield {"model": "bard", "message": message, "done": False}
    if finish:
        counts = {"prompt_eval_count": 40, "eval_count": 7}
        yield {"model": "bard", "message": {"content": ""}, "done": True, "done_reason": finish} | counts


class Provider:
    """Answers every call with `answer`: a list of events, or a status and an error."""

    def __init__(self):
        self.answer = []
        self.calls = []
        self.lookups = 0
        self.details = {"model_info": {"llama.context_length": 8192}}
        self.hung_up = asyncio.Event()

    async def handle(self, request):
        body = await request.json()
        if request.path == "/api/show":
            self.lookups += 1
            return web.json_response(self.details, status=200 if self.details else 404)
        if request.path == "/api/embed":
            return web.json_response({"embeddings": [[0.5, len(text)] for text in body["input"]]})
        self.calls.append(body)
        if isinstance(self.answer, tuple):
            return web.json_response({"error": self.answer[1]}, status=self.answer[0])
        form = "{}\n" if request.path == "/api/chat" else "data: {}\n\n"
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in self.answer:
            if event == HANG:
                try:
                    await asyncio.Event().wait()
                finally:
                    self.hung_up.set()
            await response.write(form.format(json.dumps(event, ensure_ascii=False)).encode())
        return response


@pytest.fixture
async def provider(monkeypatch):
    provider = Provider()
    app = web.Application()
    app.router.add_post("/{path:.*}", provider.handle)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    provider.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    for name in ("ANTHROPIC", "GEMINI", "OLLAMA"):
        monkeypatch.setenv(f"{name}_API_BASE", provider.url)
        monkeypatch.setenv(f"{name}_API_KEY", "a-key")
    yield provider
    await runner.cleanup()


each_provider = pytest.mark.parametrize(("model", "events"), [(CLAUDE, claude), (GEMINI, gemini), (OLLAMA, ollama)])


@each_provider
async def test_streams_text_without_reasoning(provider, models, model, events):
    provider.answer = list(events("The\u2028door", " creaks."))
    texts, usages = [], []
    assert await models.complete(ask(model), texts.append, usages.append) == Completion("The\u2028door creaks.")
    assert texts == ["The\u2028door", "The\u2028door creaks."]
    [usage] = usages
    assert (usage.model, usage.prompt_tokens, usage.completion_tokens) == (model, 40, 7)
    assert usage.cost == 0 if model == OLLAMA else usage.cost > 0


@each_provider
async def test_a_stream_that_just_ends_is_not_a_reply(provider, models, model, events):
    provider.answer = list(events("The door", finish=None))
    with pytest.raises(ModelError, match="broke off"):
        await models.complete(ask(model))


@each_provider
async def test_ending_early_hangs_up(provider, models, model, events):
    provider.answer = [*events("The door", finish=None), HANG]
    with pytest.raises(EnoughError):
        await models.complete(ask(model), stop_reading)
    await provider.hung_up.wait()


async def test_a_finished_reply_stands_though_the_stream_hangs(provider, models, monkeypatch):
    monkeypatch.setattr("bot.llm.attempt.USAGE_TIMEOUT_SECONDS", 0.01)
    provider.answer = [*ollama("Creak."), HANG]
    assert await models.complete(ask(OLLAMA)) == Completion("Creak.")


@pytest.mark.parametrize(
    ("model", "events"),
    [
        (CLAUDE, claude("The", finish="max_tokens")),
        (GEMINI, gemini("The", finish="MAX_TOKENS")),
        (OLLAMA, ollama("The", finish="length")),
    ],
)
async def test_running_out_of_tokens(provider, models, model, events):
    provider.answer = list(events)
    assert await models.complete(ask(model)) == Completion("The", cut_off=True)


def refusal(status, message, **fields):
    return status, {"code": status, "message": message} | fields


@pytest.mark.parametrize(
    ("model", "answer", "calls", "reason"),
    [
        (CLAUDE, refusal(400, "Your credit balance is too low to access the Anthropic API."), 1, "credit"),
        (CLAUDE, refusal(401, "invalid x-api-key"), 1, "API key"),
        (CLAUDE, refusal(529, "Overloaded"), 3, "provider's side"),
        (CLAUDE, list(claude("The", finish="refusal")), 1, "content filter"),
        (CLAUDE, [*claude("The", finish=None), {"type": "error", "error": {"message": "Overloaded"}}], 3, "broke off"),
        (GEMINI, refusal(400, "API key not valid. Please pass a valid API key."), 1, "API key"),
        (GEMINI, refusal(429, "You exceeded your current quota."), 3, "rate limit"),
        (GEMINI, refusal(429, "You exceeded your current quota.", details=[{"retryDelay": "50s"}]), 1, "rate limit"),
        (GEMINI, refusal(503, "The model is overloaded."), 3, "provider's side"),
        (GEMINI, list(gemini("The", finish="SAFETY")), 1, "content filter"),
        (GEMINI, [{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}], 1, "content filter"),
        (OLLAMA, (404, "model 'bard:8b' not found"), 1, "not found"),
        (OLLAMA, (500, "model requires more system memory"), 3, "provider's side"),
        (OLLAMA, [*ollama("The", finish=None), {"error": "runner stopped"}], 3, "broke off"),
    ],
)
async def test_faults_in_each_providers_words(provider, models, model, answer, calls, reason):
    provider.answer = answer
    with pytest.raises(ModelError, match=reason):
        await models.complete(ask(model))
    assert len(provider.calls) == calls


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CLAUDE, "prompt is too long: 210000 tokens > 200000 maximum"),
        (GEMINI, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."),
        ("openrouter/acme/bard", "This endpoint's maximum context length is 8192 tokens. However, you requested 9000."),
        ("openrouter/acme/bard", "the request exceeds the available context size, try increasing it"),
    ],
)
async def test_overflow_in_each_providers_words(server, provider, models, monkeypatch, model, message):
    monkeypatch.setenv("OPENROUTER_API_BASE", provider.url)
    provider.answer = refusal(400, message)
    with pytest.raises(ContextOverflowError):
        await models.complete(ask(model))


@pytest.mark.parametrize(("model", "variable"), [(CLAUDE, "ANTHROPIC_API_KEY"), (GEMINI, "GEMINI_API_KEY")])
async def test_a_missing_key(provider, models, monkeypatch, model, variable):
    monkeypatch.delenv(variable)
    with pytest.raises(ModelError, match="API key"):
        await models.complete(ask(model))


async def test_claude_gets_cache_marks_and_a_temperature_that_it_takes(provider, models):
    provider.answer = list(claude("Creak."))
    usages = []
    await models.complete(ask(CLAUDE, temperature=1.5), on_usage=usages.append)
    [body] = provider.calls
    assert ["cache_control" in str(part) for part in body["system"] + body["messages"]] == [True, False, True, False]
    assert (body["temperature"], usages[0].cached_tokens) == (1, 30)


@pytest.mark.parametrize("name", re.findall(r"`THREADBARD_MODEL=(\S+)` \| `\w+_KEY`", MANUAL.read_text("utf-8")))
async def test_the_models_in_the_manual_are_current_and_answer(server, provider, models, name):
    provider.answer = list((gemini if name.startswith("gemini") else claude)("Creak."))
    server.script.append("Creak.")
    usages = []
    assert await models.complete(ask(name, temperature=0.8), on_usage=usages.append) == Completion("Creak.")
    assert usages[0].cost > 0
    assert not litellm_setup.load().get_model_info(name).get("deprecation_date")


async def test_ollama_is_told_its_window_and_asked_about_it_once(provider, models):
    provider.answer = list(ollama("Creak."))
    await models.complete(ask(OLLAMA))
    assert await models.window(OLLAMA) == 8192
    [body] = provider.calls
    assert body["options"] == {"num_ctx": 8192, "num_predict": 100}
    assert [message["content"] for message in body["messages"]] == [turn.text for turn in STORY]
    assert provider.lookups == 1


async def test_ollama_is_asked_again_once_it_has_the_model(provider, models):
    details, provider.details = provider.details, None
    assert await models.window(OLLAMA) == 16_000
    provider.details = details
    assert await models.window(OLLAMA) == 8192


async def test_ollamas_inline_thoughts_stay_hidden(provider, models):
    provider.answer = list(ollama("<think>A plan", ", and more.</think>Creak."))
    texts = []
    await models.complete(ask(OLLAMA), texts.append)
    assert texts == ["Creak."]


async def test_embeddings_are_retried_in_one_place(provider, make_models):
    provider.answer = refusal(503, "Overloaded")
    with pytest.raises(ModelError, match="THREADBARD_EMBEDDING_MODEL"):
        await make_models(api_base=provider.url).embed("openai/embedder", ["a"])
    assert len(provider.calls) == 3


async def test_ollama_embeds(provider, models):
    assert await models.embed("ollama/embedder", ["a", "bb"]) == [[0.5, 1], [0.5, 2]]
    assert provider.lookups == 1


@pytest.mark.parametrize(
    ("model", "events"),
    [
        (CLAUDE, claude("The", finish="a_new_reason")),
        (GEMINI, gemini("The", finish="MALFORMED_RESPONSE")),
        (GEMINI, gemini("The", finish="A_NEW_REASON")),
        (OLLAMA, ollama("The", finish="unload")),
    ],
)
async def test_an_unknown_finish_is_not_a_reply(provider, models, model, events):
    provider.answer = list(events)
    with pytest.raises(ModelError, match="broke off"):
        await models.complete(ask(model))


async def test_a_full_window_is_an_overflow(provider, models):
    provider.answer = list(claude("The", finish="model_context_window_exceeded"))
    with pytest.raises(ContextOverflowError):
        await models.complete(ask(CLAUDE))


async def test_ollama_refuses_a_long_prompt_rather_than_cut_it(provider, models):
    provider.answer = (400, "the input length exceeds the context length")
    with pytest.raises(ContextOverflowError):
        await models.complete(ask(OLLAMA))
    assert (provider.calls[0]["truncate"], provider.calls[0]["shift"]) == (False, False)


async def test_ollama_tells_what_its_model_can_do(provider, models):
    provider.details = {
        "capabilities": ["thinking", "vision"],
        "model_info": {"llama.context_length": 131_072, "general.parameter_count": 4_300_000_000},
    }
    provider.answer = list(ollama("Creak."))
    await models.complete(ask(OLLAMA))
    assert (await models.can_see(OLLAMA), await models.billions_of_parameters(OLLAMA)) == (True, 4.3)
    assert provider.calls[0]["options"] == {"num_ctx": 16_000 + REASONING_TOKENS, "num_predict": 100 + REASONING_TOKENS}


@each_provider
async def test_a_picture_reaches_the_model(provider, models, model, events):
    provider.answer = list(events("Red."))
    await models.complete(ask(model, SHOWING))
    assert f'"{PICTURE_BASE64}"' in json.dumps(provider.calls[0])
    assert await models.can_see(model) == (model != OLLAMA)


@pytest.mark.parametrize(
    ("model", "events", "place"),
    [
        (CLAUDE, claude, lambda body: body["top_k"]),
        (GEMINI, gemini, lambda body: body["generationConfig"]["top_k"]),
        (OLLAMA, ollama, lambda body: body["options"]["top_k"]),
    ],
)
async def test_options_go_where_the_protocol_keeps_them(provider, make_models, model, events, place):
    provider.answer = list(events("Creak."))
    await make_models(model_options={model: {"top_k": 7, "extra_body": {"mine": 1}}}).complete(ask(model))
    assert (place(provider.calls[0]), provider.calls[0]["mine"]) == (7, 1)
