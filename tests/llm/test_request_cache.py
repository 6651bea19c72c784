"""A call that repeats a request of litellm's cannot be told from one that litellm makes."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Front

from bot.errors import ModelError
from bot.llm import litellm_setup
from bot.llm.request import ChatMessage
from bot.llm.request_cache import PROVIDERS
from tests.fakes.model import FAULTS, Reply
from tests.llm.asking import SHOWING, STORY, EnoughError, ask, stop_reading

LATER = (*STORY, ChatMessage("assistant", " Ein Gruß,\u2028你好 🎲\n"), ChatMessage("user", 'Ann: "Who?"'))


@pytest.fixture
def litellm_calls(monkeypatch):
    litellm, calls = litellm_setup.load(), []
    acompletion = litellm.acompletion
    monkeypatch.setattr(litellm, "acompletion", lambda **arguments: calls.append(1) or acompletion(**arguments))
    return calls


def sent(call):
    return call.body, {name.lower(): value for name, value in call.headers.items() if name.lower() != "content-length"}


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_the_server_gets_what_litellm_would_have_sent(make_models, server, litellm_calls, provider):
    settings = {"api_base": server.url, "model_options": {f"{provider}/bard": {"top_k": 3}}}
    warm, cold = make_models(**settings), make_models(**settings)
    await warm.complete(ask(f"{provider}/bard", temperature=0.5))
    await warm.complete(ask(f"{provider}/bard", LATER, temperature=0.5))
    assert len(litellm_calls) == 1

    await cold.complete(ask(f"{provider}/bard", LATER, temperature=0.5))
    assert sent(server.calls[1]) == sent(server.calls[2])
    assert server.calls[1].peer == server.calls[0].peer


@pytest.mark.parametrize(
    "other", [ask(temperature=1.0), ask(max_tokens=7), ask("openai/other"), ask(turns=STORY[1:]), ask(turns=SHOWING)]
)
async def test_any_other_difference_goes_through_litellm(models, litellm_calls, other):
    await models.complete(ask())
    await models.complete(other)
    assert len(litellm_calls) == 2


async def test_messages_that_litellm_changes_always_go_through_it(models, server, litellm_calls):
    for _ in range(2):
        await models.complete(ask("openrouter/anthropic/claude-haiku-4.5"))
    assert len(litellm_calls) == 2


@pytest.mark.parametrize("model", ["openai/local", "openrouter/acme/bard"])
@pytest.mark.parametrize("fault", sorted(FAULTS - {"stall"}))
async def test_a_failure_is_judged_the_same(make_models, server, model, fault):
    async def failure(models):
        server.respond = lambda _: Reply(fault=fault, retry_after=60 if fault == "rate_limit" else 0)
        with pytest.raises(ModelError) as caught:
            await models.complete(ask(model))
        attempt = getattr(caught.value, "last_attempt", None)
        return str(caught.value), attempt and (attempt.status, attempt.code, attempt.retry_after)

    warm = make_models()
    await warm.complete(ask(model))
    assert await failure(warm) == await failure(make_models())


async def test_ending_early_hangs_up(models, server):
    await models.complete(ask())
    server.script.append(Reply("One two three", fault="stall", after=2))
    with pytest.raises(EnoughError):
        await models.complete(ask(), stop_reading)
    await server.calls[1].closed.wait()
    assert not server.calls[1].finished


@pytest.mark.parametrize("redirects_from", [0, 1])
async def test_a_server_that_redirects_is_followed(make_models, server, redirects_from):
    async def answer(request):
        if len(server.calls) >= redirects_from:
            raise web.HTTPPermanentRedirect(f"{server.url}/chat/completions")
        return await server._chat(request)

    app = web.Application()
    app.router.add_post("/chat/completions", answer)
    async with Front(app, host="127.0.0.1") as front:
        models = make_models(api_base=str(front.make_url("/")))
        server.script += ["One.", "Two.", "Three."]
        assert [(await models.complete(ask())).text for _ in range(3)] == ["One.", "Two.", "Three."]


async def test_a_server_that_has_gone_is_unreachable(models, server):
    await models.complete(ask())
    await server.stop()
    with pytest.raises(ModelError, match="could not be reached"):
        await models.complete(ask())
