import pytest

from bot.llm.models import Models
from bot.settings import Settings
from tests.fakes.model import FakeModel


@pytest.fixture
async def server(monkeypatch):
    """Stands in for the providers that speak OpenAI's protocol."""
    async with FakeModel() as server:
        for provider in ("OPENAI", "OPENROUTER", "DEEPSEEK"):
            monkeypatch.setenv(f"{provider}_API_BASE", server.url)
            monkeypatch.setenv(f"{provider}_API_KEY", f"key-of-{provider.lower()}")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
async def make_models(server):
    made = []

    def make(**settings):
        made.append(Models(Settings(**settings), backoff=0, builtin_repo="HuggingFaceTB/SmolLM2-135M-Instruct"))
        return made[-1]

    yield make
    for models in made:
        await models.close()


@pytest.fixture
def models(make_models):
    return make_models()
