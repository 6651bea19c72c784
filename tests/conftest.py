import os

import pytest

from bot.settings import Settings
from tests.fakes.model import FakeModel
from tests.story.game import Game


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    """A developer's own token or model must never reach a test."""
    for name in list(os.environ):
        if name.startswith("THREADBARD_") or name == "DISCORD_TOKEN":
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def patient_recall(monkeypatch):
    """A busy machine must not turn a test of vectors into one of keywords."""
    monkeypatch.setattr("bot.memory.vectors.search.SEARCH_TIMEOUT_SECONDS", 60)


@pytest.fixture(autouse=True)
def small_reserve(monkeypatch):
    """Each test has a state directory of its own, and should not fill it with megabytes."""
    monkeypatch.setattr("bot.storage.disk_reserve.RESERVE_BYTES", 1024)


@pytest.fixture
async def model():
    async with FakeModel() as model:
        yield model


@pytest.fixture
def settings(request, model, tmp_path):
    """Change them with `@pytest.mark.settings(context_tokens=2000)`."""
    values = {"model": "openai/fake", "api_base": model.url, "state_dir": tmp_path / "state"}
    values["journal"] = False  # most tests count or script the model's calls
    for mark in reversed(list(request.node.iter_markers("settings"))):
        values |= mark.kwargs
    return Settings(**values)


@pytest.fixture
def no_lull(monkeypatch):
    """Several players are answered without the wait for quiet."""
    monkeypatch.setattr("bot.story.transcript.posts.QUIET_SECONDS", 0)


@pytest.fixture
async def game(settings, no_lull):
    async with Game(settings) as game:
        yield game
