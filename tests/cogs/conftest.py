from dataclasses import replace

import pytest

from cogs.delivery import errors, limits, message_api, streamed_reply
from tests.cogs.harness import Harness
from tests.fakes.discord import FakeDiscord


@pytest.fixture
def set_limit(monkeypatch):
    return lambda name, **changes: monkeypatch.setattr(limits, name, replace(getattr(limits, name), **changes))


@pytest.fixture
def haste(monkeypatch, set_limit):
    """The same behaviour without the waits."""
    for name in ("WEBHOOK", "POSTS", "EDITS", "DELETIONS"):
        set_limit(name, seconds=0.01)
    monkeypatch.setattr(streamed_reply, "WEBHOOK_DRAFT_INTERVAL", 0.01)
    monkeypatch.setattr(streamed_reply, "BOT_DRAFT_INTERVAL", 0.01)
    monkeypatch.setattr(streamed_reply, "TYPING_DELAY", 60)
    monkeypatch.setattr(message_api, "UNCONFIRMED_POST_SECONDS", 0)
    monkeypatch.setattr(errors, "RETRY_DELAYS_SECONDS", (0,) * len(errors.RETRY_DELAYS_SECONDS))


@pytest.fixture
def rate_limits():
    return {}


@pytest.fixture
async def offline_harness(settings, model, haste, set_limit, rate_limits, caplog):
    """A server whose bot is yet to start. Discord must refuse it nothing but what the test expects."""
    for name in ("BOT", "ADDRESS"):
        set_limit(name, seconds=0.01)
    async with FakeDiscord(limits=rate_limits) as discord:
        harness = Harness(discord, model, settings)
        try:
            yield harness
        finally:
            await harness.stop()
        assert [call.route for call in discord.refused] == harness.expected_refusals, discord.describe()
        logged = [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]
        assert bool(logged) == harness.expects_errors, logged


@pytest.fixture
async def harness(offline_harness, no_lull):
    await offline_harness.start()
    return offline_harness
