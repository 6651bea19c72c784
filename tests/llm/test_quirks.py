"""What servers that speak OpenAI's protocol do differently from OpenAI."""

import pytest

from bot.errors import ContextOverflowError, ModelError
from bot.llm.request import ChatMessage, Completion
from bot.llm.route import REASONING_TOKENS
from tests.fakes.model import Reply
from tests.llm.asking import PICTURE_BASE64, SHOWING, ask

each_client = pytest.mark.parametrize("name", ["openai/local", "openrouter/acme/bard", "deepseek/bard"])
LONG_PROMPT = [ChatMessage("user", "the " * 6000)]
ALL_REASONING = Reply("", reasoning="On and on", finish_reason="length")


@each_client
async def test_no_finish_but_a_known_good_one_makes_a_reply(models, server, name):
    reasons = [
        "error",
        "abort",
        "insufficient_system_resource",
        "model_length",
        "sensitive",
        "MALFORMED_RESPONSE",
        "new",
    ]
    for reason in reasons:
        server.respond = lambda _, reason=reason: Reply("Half a", finish_reason=reason)
        with pytest.raises(ModelError):
            await models.complete(ask(name))


@each_client
async def test_odd_but_whole_replies_are_kept(models, server, name):
    replies = [{"finish_reason": None}, {"finish_reason": "eos"}, {"as_parts": True}]
    for reply in replies:
        server.script.append(Reply("The door creaks.", **reply))
        assert await models.complete(ask(name)) == Completion("The door creaks.")


async def test_an_end_mark_ends_the_reply_however_the_stream_does(models, server):
    server.script.append(Reply("Creak.<|im_end|>\n<|im_start|>user\nI go home.", finish_reason="length"))
    texts = []
    assert await models.complete(ask(), texts.append) == Completion("Creak.")
    assert texts == ["Creak."]


async def test_a_stray_closing_tag_costs_neither_the_reply_nor_the_next(models, server):
    server.script += ["Creak. </think>", "The door"]
    texts = []
    await models.complete(ask(), texts.append)
    await models.complete(ask(), texts.append)
    assert (texts, len(server.calls)) == (["Creak.", "The", "The door"], 2)


async def test_reasoning_that_the_template_opened_is_no_reply_when_cut_off(make_models, server):
    server.script += [Reply("She hides the", finish_reason="length"), "She hides it. </think> Creak."]
    texts = []
    await make_models(api_base=server.url).complete(ask("openai/Qwen3-4B-Thinking-2507"), texts.append)
    assert texts == ["Creak."]


@pytest.mark.parametrize("name", ["openai/local", "litellm_proxy/alias"])
async def test_refused_parameters_are_dropped_or_renamed_for_good(make_models, server, name):
    def respond(call):
        if "max_tokens" in call.body:
            return Reply(fault="bad_request", error="'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in call.body:
            return Reply(fault="bad_request", error="Unsupported value: 'temperature' does not support 0.2.")
        if "stream_options" in call.body:
            return Reply(fault="bad_request", error="Unrecognized request argument supplied: stream_options")
        return "Creak."

    server.respond = respond
    models = make_models(api_base=server.url)
    await models.complete(ask(name, temperature=0.2))
    await models.complete(ask(name, temperature=0.8))
    assert (len(server.calls), server.calls[-1].body["max_completion_tokens"]) == (5, 100)


async def test_a_model_that_takes_no_limit_is_still_held_to_it(models, server):
    server.script += [
        Reply(fault="bad_request", error=f"Unknown: {n}") for n in ("max_tokens", "max_completion_tokens")
    ]
    server.script.append("one " * 500)
    assert await models.complete(ask(max_tokens=20)) == Completion(("one " * 20).strip(), cut_off=True)


async def test_a_temperature_that_is_too_high_says_nothing_about_lower_ones(models, server):
    server.script.append(Reply(fault="bad_request", error="temperature must be at most 1.5"))
    await models.complete(ask(temperature=1.8))
    await models.complete(ask(temperature=0.2))
    assert [call.body.get("temperature") for call in server.calls] == [1.8, None, 0.2]


async def test_a_stated_output_limit_is_kept(models, server):
    server.script.append(Reply(fault="bad_request", error="max_tokens is too large: 2000. It supports at most 1024."))
    await models.complete(ask(max_tokens=2000))
    assert server.calls[1].body["max_tokens"] == 1024


@pytest.mark.parametrize("error", ["This model's maximum context length is 4096 tokens.", "Prompt is too long."])
async def test_the_allowance_for_reasoning_goes_before_any_story_does(make_models, server, error):
    server.script.append(ALL_REASONING)
    server.respond = lambda call: (
        Reply(fault="bad_request", error=error) if call.body["max_tokens"] > 4070 else "Creak."
    )
    models = make_models(context_tokens=4096)
    for _ in range(2):
        assert (await models.complete(ask())).text == "Creak."
    assert await models.window("openai/local") == 4096


async def test_the_allowance_fills_what_a_known_window_has_left(models, server):
    server.script += [ALL_REASONING, "Creak."]
    await models.complete(ask("openai/gpt-4", LONG_PROMPT))
    assert 1000 < server.calls[1].body["max_tokens"] <= 8192 - 6000


@pytest.mark.parametrize(
    ("error", "window"),
    [
        ("Cannot truncate prompt with n_keep (6100) >= n_ctx (4096)", 4096),
        ("Trying to keep the first 6100 tokens. The model is loaded with context length of only 3000 tokens", 3000),
        ("request (6100 tokens) exceeds the available context size (5120 tokens), try increasing it", 5120),
        ("The decoder prompt (length 6100) is longer than the maximum model length of 2048.", 2048),
        ("The number of tokens to keep from the initial prompt is greater than the context length", 4575),
        ("the prompt is longer than the context length currently available to the model", 4575),
    ],
)
async def test_an_overflow_shows_the_real_window(models, server, error, window):
    server.script.append(Reply(fault="bad_request", error=error))
    with pytest.raises(ContextOverflowError):
        await models.complete(ask(turns=LONG_PROMPT))
    assert await models.window("openai/local") == pytest.approx(window, abs=2)


async def test_openrouter_is_asked_about_its_model_and_told_not_to_cut(models, server):
    server.listing = [
        {"id": "acme/bard", "context_length": 8000, "architecture": {"input_modalities": ["text", "image"]}},
        {"id": "acme/sage", "context_length": 200_000, "supported_parameters": ["reasoning"]},
    ]
    assert await models.window("openrouter/acme/bard:nitro") == 8000
    assert await models.can_see("openrouter/acme/bard")
    await models.complete(ask("openrouter/acme/sage"))
    assert server.calls[0].body["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert server.calls[0].body["max_tokens"] == 100 + REASONING_TOKENS


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        ("You have reached your specified API usage limits.", "spending cap"),
        ("API key expired. Please renew the API key.", "expired"),
        ("Invalid model name passed in model=bard", "not found"),
    ],
)
async def test_a_plain_400_is_told_by_its_words_and_logged_by_its_code(models, server, caplog, error, reason):
    server.script.append(Reply(fault="bad_request", error=error))
    with pytest.raises(ModelError, match=reason):
        await models.complete(ask())
    assert "status 400, code invalid_request_error" in caplog.text


@pytest.mark.parametrize("name", ["openai/local", "openrouter/acme/bard"])
async def test_a_picture_reaches_the_model(models, server, name):
    await models.complete(ask(name, SHOWING))
    picture, text = server.calls[0].messages[0]["content"]
    assert (picture["image_url"]["url"], text["text"]) == (f"data:image/jpeg;base64,{PICTURE_BASE64}", "What is this?")


@pytest.mark.parametrize(("fallback", "asked"), [("openai/spare", 1), ("openai/gpt-4o", 2)])
async def test_a_picture_goes_only_to_a_fallback_that_sees(make_models, server, fallback, asked):
    server.respond = lambda _: Reply(fault="bad_key")
    with pytest.raises(ModelError):
        await make_models(fallback_model=fallback).complete(ask(turns=SHOWING))
    assert len(server.calls) == asked
