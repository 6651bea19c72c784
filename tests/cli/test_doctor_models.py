import pytest
from pydantic import SecretStr

from bot.cli.probes import try_model, try_vision_model
from bot.errors import ModelError
from tests.fakes.model import LEAK, Reply

KEY = "the-operators-own-secret"


async def test_the_model_is_asked_for_a_summary(settings, model):
    assert "window of 16,000 tokens" in await try_model(settings, settings.model)
    assert (model.calls[0].body["temperature"], model.calls[0].body["max_tokens"]) == (0.2, 2000)
    model.script.append(Reply(finish_reason="length"))
    with pytest.raises(ModelError, match="did not finish a short summary"):
        await try_model(settings, settings.model)


@pytest.mark.settings(api_key=SecretStr(KEY))
async def test_a_refusal_is_shown_with_its_status_and_without_keys(settings, model):
    model.script.append(Reply(fault="bad_request", error=f"Project 7 is suspended for {KEY}."))
    with pytest.raises(ModelError, match=r"status 400, code invalid_request_error.*Project 7 is suspended") as caught:
        await try_model(settings, settings.model)
    assert not [secret for secret in (KEY, LEAK) if secret in str(caught.value)]


async def test_the_vision_model_must_see_a_colour(settings, model):
    model.script.extend(["Yellow.", "There is no picture."])
    assert "sees pictures" in await try_vision_model(settings, "openai/eyes")
    with pytest.raises(ModelError, match="did not see"):
        await try_vision_model(settings, "openai/eyes")
