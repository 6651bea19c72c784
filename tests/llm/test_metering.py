import asyncio

import pytest

from bot.llm import metering
from bot.llm.request import PICTURE_TOKENS
from bot.llm.route import REASONING_TOKENS
from tests.fakes.model import Reply
from tests.llm.asking import SHOWING, EnoughError, ask, stop_reading


async def booked(models, server, reply, request=None):
    server.script.append(reply)
    usages = []
    await models.complete(request or ask("openrouter/acme/bard"), on_usage=usages.append)
    return usages[0]


async def booked_when_stopped(models, server, name):
    server.script.append(Reply("One two", after=1, hold=asyncio.Event()))
    usages = []
    with pytest.raises(EnoughError):
        await models.complete(ask(name), stop_reading, usages.append)
    return usages[0].completion_tokens


async def test_a_stopped_reasoning_model_is_booked_its_allowance_until_its_habit_is_known(models, server):
    server.listing = [{"id": "acme/bard", "supported_parameters": ["reasoning"]}]
    assert await booked_when_stopped(models, server, "openrouter/acme/bard") == 1 + REASONING_TOKENS
    await booked(models, server, Reply("One", usage={"completion_tokens": 3300}))
    assert await booked_when_stopped(models, server, "openrouter/acme/bard") == 3300


async def test_a_long_silence_is_booked_as_reasoning(models, server, monkeypatch):
    monkeypatch.setattr(metering, "PROMPT_READING_SECONDS", -60)
    assert await booked_when_stopped(models, server, "openai/local") == 100


async def test_tokens_that_only_the_total_counts_are_booked(models, server):
    usage = await booked(
        models, server, Reply(usage={"prompt_tokens": 40, "completion_tokens": 6, "total_tokens": 3340})
    )
    assert (usage.prompt_tokens, usage.completion_tokens) == (40, 3300)


@pytest.mark.parametrize(
    ("report", "cost"),
    [
        ({"cost": 0.05, "cost_details": {"upstream_inference_cost": 1}}, 1.05),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}, 1),
        ({"cost": 1, "is_byok": False, "cost_details": {"upstream_inference_cost": 1}}, 1),
    ],
)
async def test_the_upstream_cost_is_booked_once(models, server, report, cost):
    assert (await booked(models, server, Reply(usage=report))).cost == cost


async def test_an_unreported_picture_is_booked(models, server):
    assert (await booked(models, server, Reply(usage=False), ask(turns=SHOWING))).prompt_tokens > PICTURE_TOKENS
