"""The story and the key go only where the operator has said. The `server` fixture stands in for OpenAI."""

import pytest
from pydantic import ValidationError

from bot.errors import SettingsError
from bot.settings import Settings
from tests.llm.asking import ask

SELF_HOSTED = ["lm_studio/bard", "hosted_vllm/bard", "litellm_proxy/bard", "xinference/bard"]


def keys_sent_to(server):
    return [call.headers["Authorization"].removeprefix("Bearer ") for call in server.calls]


@pytest.mark.parametrize("name", [*SELF_HOSTED, "custom_openai/bard"])
async def test_a_self_hosted_name_gets_the_address_and_the_key(make_models, server, model, name):
    await make_models(api_base=model.url, api_key="secret-of-mine").complete(ask(name))
    await make_models(api_base=model.url).complete(ask(name))
    assert (keys_sent_to(model), server.calls) == (["secret-of-mine", "none"], [])


@pytest.mark.parametrize("name", ["lm_studio/embedder", "hosted_vllm/embedder"])
async def test_so_does_its_embedder(make_models, server, model, name):
    await make_models(api_base=model.url).embed(name, ["Creak."])
    assert (model.embedded, server.embedded) == ([["Creak."]], [])


@pytest.mark.parametrize("setting", ["model", "summary_model", "fallback_model", "embedding_model"])
@pytest.mark.parametrize("name", SELF_HOSTED)
def test_without_an_address_the_start_is_refused(make_models, setting, name):
    with pytest.raises(SettingsError, match="THREADBARD_API_BASE"):
        make_models(**{setting: name})


def test_a_key_without_an_address_is_not_sent_to_openai(make_models):
    with pytest.raises(SettingsError, match="THREADBARD_API_KEY is set without"):
        make_models(model="openai/local", api_key="secret-of-mine")


@pytest.mark.parametrize("provider", ["lm_studio", "mistral", "ai21"])
async def test_a_providers_own_address_wins_and_gets_its_own_key(make_models, server, model, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_API_BASE", model.url)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "its-own")
    await make_models(api_base=server.url, api_key="secret-of-mine").complete(ask(f"{provider}/bard"))
    assert (keys_sent_to(model), server.calls) == (["its-own"], [])


@pytest.mark.parametrize("name", ["openai/local", "openrouter/acme/bard", "deepseek/bard"])
async def test_options_arrive_as_given_and_for_their_model_alone(make_models, server, monkeypatch, name):
    monkeypatch.setenv(
        "THREADBARD_MODEL_OPTIONS", f'{{"{name}": {{"min_p": 0.05, "reasoning_effort": "none", "temperature": 2}}}}'
    )
    models = make_models()
    await models.complete(ask(name, temperature=0.5))
    await models.complete(ask("openai/other"))
    given, other = (call.body for call in server.calls)
    assert (given["min_p"], given["reasoning_effort"], given["temperature"]) == (0.05, "none", 2)
    assert "min_p" not in other


@pytest.mark.parametrize("options", ["{min_p: 1}", "[]", '{"min_p": 0.05}', '{"openai/local": {"stream": false}}'])
def test_bad_options_stop_the_start(monkeypatch, options):
    monkeypatch.setenv("THREADBARD_MODEL_OPTIONS", options)
    with pytest.raises(ValidationError, match="model_options"):
        Settings()
