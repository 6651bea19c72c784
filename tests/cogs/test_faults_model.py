"""A failing model, as a player sees it."""

import logging
from functools import partial

import pytest
from pydantic import SecretStr

from bot.llm.models import Models
from tests.fakes.model import LEAK, Reply

KEY = "sk-of-the-operator-0123456789"
HALF = "Mira lifts the halberd and swings."
REASONS = {
    "rate_limit": "rate limit",
    "server_error": "provider's side",
    "bad_key": "API key",
    "no_credit": "out of credit",
    "disconnect": "could not be reached",
    "cut": "broke off",
    "truncated": "broke off",
    "stream_error": "broke off",
    "overflow": "too long",
}

pytestmark = pytest.mark.settings(api_key=SecretStr(KEY))


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("bot.cli.wiring.Models", partial(Models, backoff=0))


@pytest.fixture(autouse=True)
def nothing_leaks(offline_harness, caplog):
    for ours in "bot", "cogs":
        caplog.set_level(logging.DEBUG, ours)
    yield
    log = "\n".join(map(logging.Formatter().format, caplog.get_records("call")))
    channels = offline_harness.discord.channels.values()
    shown = "\n".join(v.text for channel in channels for message in channel.log.values() for v in message.versions)
    assert "The model" in log
    assert not [word for word in (KEY, LEAK, "quince", "halberd") if word in log]
    assert not [word for word in (KEY, LEAK) if word in shown]


async def failure(harness, thread, reply):
    """Post while the model answers like that, and return the notice. It is all that comes of the post."""
    harness.model.respond = lambda call: reply
    before = await harness.transcript(thread)
    post = await harness.alice.say(thread, "I order the quince tart.")
    await harness.discord.until(lambda: thread.last.buttons == ["Retry"])
    assert await harness.transcript(thread) == [*before, ("Alice", post.text)]
    assert thread.messages[-2] is post
    return thread.last


async def retry(harness, notice):
    before = await harness.transcript(notice.channel)
    harness.model.script.append("Mira nods.")
    await harness.alice.click(notice, "Retry")
    await harness.reply(notice.channel, after=notice)
    await harness.discord.until(lambda: notice.deleted)
    assert await harness.transcript(notice.channel) == [*before, ("Mira", "Mira nods.")]
    assert "halberd" not in harness.prompt


async def test_each_fault_gives_its_reason_and_a_retry_that_works(harness):
    thread = await harness.open()
    faults = [(Reply(HALF, fault, after=4), reason) for fault, reason in REASONS.items()]
    for reply, reason in [*faults, (Reply(fault="empty"), "empty reply")]:
        notice = await failure(harness, thread, reply)
        assert reason in notice.text, reply.fault
        await retry(harness, notice)


@pytest.mark.settings(model_timeout=0.2)
async def test_a_stall_is_given_up_and_its_half_withdrawn(harness):
    thread = await harness.open()
    notice = await failure(harness, thread, Reply(HALF, "stall", after=4))
    assert "timed out" in notice.text


async def test_a_refused_connection_can_be_retried_after_a_restart(harness):
    thread = await harness.open()
    await harness.model.stop()
    notice = await failure(harness, thread, None)
    assert "could not be reached" in notice.text
    await harness.model.__aenter__()
    await harness.restart(api_base=harness.model.url)
    await retry(harness, notice)


async def test_a_passing_fault_goes_unnoticed(harness):
    thread, model = await harness.open(), harness.model
    model.script += [Reply(fault="rate_limit", retry_after=0.2), Reply(HALF, "cut", after=4)]
    post, reply = await harness.play(thread, "I order the quince tart.", "Mira nods.")
    assert model.calls[1].arrival - model.calls[0].arrival >= 0.2
    assert thread.messages[-2:] == [post, reply]
    assert reply.text == "Mira nods."


async def test_a_prompt_that_overflows_is_shrunk(harness):
    thread, model = await harness.open(), harness.model
    for turn in range(4):
        await harness.play(thread, f"I tell tale {turn}. " + "The sea was wide. " * 100)
    limit = len(harness.prompt) * 0.9
    model.respond = lambda call: Reply("Mira nods.", "overflow" if len(call.prompt) > limit else None)
    _, reply = await harness.play(thread, "I order the quince tart.")
    assert reply.text == "Mira nods."
    assert [len(call.prompt) > limit for call in model.calls[4:6]] == [True, False]
    assert "quince" in model.calls[5].prompt
    assert len(await harness.transcript(thread)) == 11


@pytest.mark.settings(fallback_model="openai/spare")
async def test_the_fallback_answers_until_it_fails_too(harness):
    thread = await harness.open()
    harness.model.respond = lambda call: "Mira nods." if call.body["model"] == "spare" else Reply(HALF, "cut", after=4)
    post, reply = await harness.play(thread, "I order the quince tart.")
    assert (thread.messages[-2:], reply.text) == ([post, reply], "Mira nods.")
    notice = await failure(harness, thread, Reply(fault="unavailable"))
    assert "fallback `openai/spare`" in notice.text
    await retry(harness, notice)


async def test_a_failed_reroll_keeps_the_reply(harness):
    thread = await harness.open()
    _, reply = await harness.play(thread, "I order the quince tart.", "Mira nods.")
    harness.model.respond = lambda call: Reply(HALF, "cut", after=4)
    await harness.alice.click(reply, "Reroll")
    await harness.discord.until(lambda: thread.last.buttons == ["Retry"])
    assert (reply.text, reply.buttons[0]) == ("Mira nods.", "Reroll")
    harness.model.script.append("Mira frowns.")
    await harness.alice.click(thread.last, "Retry")
    await harness.discord.until(lambda: "Previous" in reply.buttons and thread.last is reply)
    assert (await harness.transcript(thread))[-1] == ("Mira", "Mira frowns.")
