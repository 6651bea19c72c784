import asyncio
import logging
import subprocess
import sys
import traceback

import pytest

from bot.errors import ContextOverflowError, ModelError
from bot.llm import litellm_setup
from bot.llm.request import ChatMessage, Completion
from bot.llm.route import REASONING_TOKENS
from bot.llm.tokens import count_tokens
from bot.records import Usage
from tests.fakes.model import LEAK, Reply, embedding
from tests.llm.asking import STORY, EnoughError, ask, stop_reading

PROMPT_ESTIMATE = sum(count_tokens(turn.text) for turn in STORY)


@pytest.fixture(params=["openai/local", "openrouter/acme/bard", "deepseek/bard"])
def model(request):
    """litellm has a different client for each of these, though they speak one protocol."""
    return request.param


def listed(provider, *, reasons):
    """The name and entry of a priced chat model in litellm's table."""
    return next(
        (f"{provider}/{name}", entry)
        for name, entry in litellm_setup.load().model_cost.items()
        if (entry.get("litellm_provider"), entry.get("mode")) == (provider, "chat")
        and name.startswith("gpt-")
        and entry.get("cache_read_input_token_cost")
        and bool(entry.get("supports_reasoning")) == reasons
    )


def allowance(call):
    return call.body.get("max_tokens") or call.body["max_completion_tokens"]


async def test_streams_the_text_so_far_and_reports_use(models, server, model):
    counts = {"prompt_tokens": 40, "completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": 30}}
    server.script.append(Reply(" The door creaks.\n", usage=counts))
    texts, usages = [], []
    assert await models.complete(ask(model, temperature=0.5), texts.append, usages.append) == Completion(texts[-1])
    assert texts == ["The", "The door", "The door creaks."]
    assert usages == [Usage(model, 40, 3, 30, None)]
    call = server.calls[0]
    assert [(message["role"], message["content"]) for message in call.messages] == [(t.role, t.text) for t in STORY]
    assert (allowance(call), call.body["temperature"]) == (100, 0.5)


async def test_says_when_the_reply_ran_out_of_tokens(models, server, model):
    server.script.append(Reply("The door", finish_reason="length"))
    assert await models.complete(ask(model)) == Completion("The door", cut_off=True)


@pytest.mark.parametrize(
    ("fault", "calls", "billed", "reason"),
    [
        ("rate_limit", 3, 0, "rate limit"),
        ("server_error", 3, 0, "provider's side"),
        ("unavailable", 3, 0, "provider's side"),
        ("disconnect", 3, 0, "could not be reached"),
        ("cut", 3, 3, "broke off"),
        ("truncated", 3, 3, "broke off"),
        ("stream_error", 3, 3, "broke off"),
        ("empty", 3, 3, "empty reply"),
        ("filtered", 1, 1, "content filter"),
        ("policy", 1, 0, "content filter"),
        ("bad_key", 1, 0, "API key"),
        ("no_credit", 1, 0, "credit"),
        ("payment_required", 1, 0, "credit"),
        ("no_model", 1, 0, "not found"),
        ("bad_request", 1, 0, "rejected"),
    ],
)
async def test_a_lasting_fault_ends_in_its_reason(models, server, model, fault, calls, billed, reason):
    server.respond = lambda _: Reply(fault=fault, after=0 if fault == "empty" else 2)
    usages = []
    with pytest.raises(ModelError, match=reason) as caught:
        await models.complete(ask(model), on_usage=usages.append)
    assert (len(server.calls), len(usages)) == (calls, billed)
    assert LEAK not in "".join(traceback.format_exception(caught.value))


async def test_a_retry_starts_the_text_over(models, server, model):
    server.script += [Reply("A lost beginning", fault="cut", after=3), "Again now."]
    texts = []
    assert (await models.complete(ask(model), texts.append)).text == "Again now."
    assert texts[-2:] == ["Again", "Again now."]


async def test_keep_alive_comments_do_not_hide_a_stall(make_models, server, model):
    server.respond = lambda _: Reply(fault="stall", after=1)
    with pytest.raises(ModelError, match="timed out"):
        await make_models(model_timeout=0.15).complete(ask(model))
    for call in server.calls:
        await call.closed.wait()


async def test_a_refused_connection(models, server, model):
    await server.stop()
    with pytest.raises(ModelError, match="could not be reached"):
        await models.complete(ask(model))


async def test_waits_as_long_as_the_provider_asks(models, server, model):
    server.script.append(Reply(fault="rate_limit", retry_after=0.2))
    await models.complete(ask(model))
    assert server.calls[1].arrival - server.calls[0].arrival >= 0.2


async def test_a_long_wait_goes_straight_to_the_fallback(make_models, server):
    server.script.append(Reply(fault="rate_limit", retry_after=3600))
    usages = []
    await make_models(fallback_model="openai/spare").complete(ask(), on_usage=usages.append)
    assert [call.body["model"] for call in server.calls] == ["local", "spare"]
    assert [usage.model for usage in usages] == ["openai/spare"]


async def test_names_both_reasons_when_the_fallback_fails_too(make_models, server):
    server.script += [Reply(fault="bad_key"), Reply(fault="no_credit")]
    with pytest.raises(ModelError, match=r"`openai/local`.*API key.*fallback `openai/spare`.*credit"):
        await make_models(fallback_model="openai/spare").complete(ask())


async def test_a_model_is_not_its_own_fallback(make_models, server):
    server.script.append(Reply(fault="bad_key"))
    with pytest.raises(ModelError):
        await make_models(fallback_model="openai/local").complete(ask())


async def test_a_fallback_with_a_smaller_window_loses_the_oldest_turns(make_models, server):
    models = make_models(fallback_model="openai/gpt-4", context_tokens=50_000)
    turns = (STORY[0], ChatMessage("user", "word " * 9000), ChatMessage("assistant", "Indeed."), *STORY[1:])
    server.script.append(Reply(fault="bad_key"))
    await models.complete(ask(turns=turns))
    assert [message["content"] for message in server.calls[1].messages] == [turn.text for turn in STORY]


async def test_overflow_is_raised_at_once(make_models, server, model):
    server.script.append(Reply(fault="overflow"))
    with pytest.raises(ContextOverflowError):
        await make_models(fallback_model="openai/spare").complete(ask(model))
    assert len(server.calls) == 1


async def test_a_name_without_a_provider(models):
    assert await models.window("no-such-bard") == 16_000
    with pytest.raises(ModelError, match="provider/model"):
        await models.complete(ask("no-such-bard"))


async def test_an_exception_from_on_text_hangs_up_and_comes_out_unchanged(models, server, model):
    server.script.append(Reply("One two", after=1, hold=asyncio.Event()))
    usages = []
    with pytest.raises(EnoughError):
        await models.complete(ask(model), stop_reading, usages.append)
    await server.calls[0].closed.wait()
    assert usages == [Usage(model, PROMPT_ESTIMATE, 1)]


async def test_cancelling_hangs_up_and_still_counts(models, server, model):
    server.script.append(Reply("One two", after=1, hold=asyncio.Event()))
    shown, usages = asyncio.Event(), []
    task = asyncio.create_task(models.complete(ask(model), lambda _: shown.set(), usages.append))
    await shown.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await server.calls[0].closed.wait()
    assert usages == [Usage(model, PROMPT_ESTIMATE, 1)]


async def test_use_is_estimated_when_the_server_reports_none(models, server):
    server.script.append(Reply("The door creaks.", usage=False))
    usages = []
    await models.complete(ask(), on_usage=usages.append)
    assert usages == [Usage("openai/local", PROMPT_ESTIMATE, count_tokens("The door creaks."))]


async def test_cost_comes_from_the_table_or_the_provider_and_is_never_guessed(make_models, server):
    name, prices = listed("openai", reasons=False)
    counts = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 600}}
    server.script += [Reply(usage=counts), Reply(usage=counts), Reply(usage={"cost": 0.25})]
    usages = []
    await make_models().complete(ask(name), on_usage=usages.append)
    await make_models(api_base=server.url).complete(ask(name), on_usage=usages.append)
    await make_models().complete(ask("openrouter/acme/bard"), on_usage=usages.append)
    expected = (
        400 * prices["input_cost_per_token"]
        + 600 * prices["cache_read_input_token_cost"]
        + 10 * prices["output_cost_per_token"]
    )
    assert [usage.cost for usage in usages] == [pytest.approx(expected), None, 0.25]


async def test_reasoning_is_never_shown(models, server, model):
    server.script.append(Reply("<think> Plan. </think> The door creaks.", reasoning="More plans."))
    texts = []
    assert (await models.complete(ask(model), texts.append)).text == "The door creaks."
    assert texts == ["The", "The door", "The door creaks."]


async def test_a_model_that_starts_in_thought_is_found_out(models, server):
    server.respond = lambda _: "A plan. </think> Creak."
    assert (await models.complete(ask())).text == "Creak."
    texts = []
    await models.complete(ask(), texts.append)
    assert texts == ["Creak."]


@pytest.mark.parametrize("thought", [{"text": "<think> On and on"}, {"text": "", "reasoning": "On and on"}])
async def test_a_model_that_thinks_its_tokens_away_is_given_room(models, server, model, thought):
    server.script += [Reply(**thought, finish_reason="length"), "Creak."]
    assert (await models.complete(ask(model))).text == "Creak."
    assert [allowance(call) for call in server.calls] == [100, 100 + REASONING_TOKENS]


async def test_room_to_think_does_not_lengthen_the_reply(models, server):
    server.script.append("one " * 500)
    completion = await models.complete(ask(listed("openai", reasons=True)[0], max_tokens=20))
    assert allowance(server.calls[0]) == 20 + REASONING_TOKENS
    assert (count_tokens(completion.text), completion.cut_off) == (20, True)


@pytest.mark.parametrize(("api_key", "sent"), [("secret-of-mine", "secret-of-mine"), (None, "none")])
async def test_the_operators_server_and_key_serve_openai_names_only(make_models, server, api_key, sent):
    async with type(server)() as own:
        models = make_models(api_base=own.url, api_key=api_key)
        await models.complete(ask("openai/local"))
        await models.complete(ask("openrouter/acme/bard"))
    assert [call.headers["Authorization"] for call in own.calls] == [f"Bearer {sent}"]
    assert [call.headers["Authorization"] for call in server.calls] == ["Bearer key-of-openrouter"]


async def test_a_missing_key(models, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ModelError, match="API key"):
        await models.complete(ask())


async def test_claude_gets_cache_marks_through_openrouter(models, server):
    await models.complete(ask("openrouter/anthropic/claude-any"))
    assert ["cache_control" in str(message) for message in server.calls[0].messages] == [True, False, True, False]


async def test_calls_share_a_connection(models, server, model):
    await models.complete(ask(model))
    await models.complete(ask(model))
    assert server.calls[0].peer == server.calls[1].peer


async def test_window_is_the_smaller_of_the_setting_and_the_models_own(make_models):
    models = make_models(context_tokens=10_000)
    windows = [await models.window(name) for name in ("openai/gpt-4", "openai/local", "builtin")]
    assert windows == [8192, 10_000, 4096]
    assert await make_models(context_tokens=600).window("builtin") == 600


async def test_embeds_in_order_and_in_batches(models, server):
    texts = [f"word{number}" for number in range(100)]
    assert await models.embed("openai/embedder", texts) == [embedding(text) for text in texts]
    assert [len(batch) for batch in server.embedded] == [96, 4]


async def test_neither_story_nor_key_is_logged_or_printed(models, server, model, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    server.script += [Reply(fault="server_error"), Reply("Zanzibar falls", fault="stream_error", after=1), "Zanzibar."]
    await models.complete(ask(model, [ChatMessage("user", "Zanzibar?")]))
    output = caplog.text + "".join(capfd.readouterr())
    assert "attempt 2" in output
    assert not [secret for secret in ("Zanzibar", LEAK, "key-of-") if secret in output]


async def test_a_whole_process_starts_light_and_ends_silently(server):
    script = f"""
import asyncio, sys
from bot.llm.models import Models
from bot.settings import Settings
from tests.llm.asking import ask

async def main():
    models = Models(Settings(api_base={server.url!r}))
    assert "litellm" not in sys.modules
    for name in ("openai/local", "deepseek/bard"):
        await models.complete(ask(name))
    await models.close()

asyncio.run(main())
"""
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", script]
    result = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
