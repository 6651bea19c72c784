"""Decides which address and key a model's name stands for.

litellm sends a call that has no address to OpenAI, so nothing here is left to its defaults.
"""

import os

from bot.errors import SettingsError
from bot.settings import Settings

# These mean OpenAI itself, unless THREADBARD_API_BASE is set.
OPENAI_PREFIXES = ("openai", "custom_openai", "text-completion-openai")
# These have no address but the operator's.
SELF_HOSTED_PREFIXES = ("lm_studio", "hosted_vllm", "litellm_proxy", "xinference")
# The client insists on a key, and would otherwise send OpenAI's to the operator's server.
NO_KEY = "none"


def own_server(model: str, settings: Settings) -> dict[str, str]:
    """litellm's `api_base` and `api_key` for a model on the operator's own server. Empty for any other model.

    Raises SettingsError if the model's server is meant to be the operator's, but has no address.
    """
    prefix = model.partition("/")[0]
    if prefix in OPENAI_PREFIXES:
        if settings.api_base:
            return _threadbard_server(settings, default_key=NO_KEY)
        if settings.api_key:
            raise SettingsError(
                f"THREADBARD_API_KEY is set without THREADBARD_API_BASE, so `{model}` would be sent to OpenAI. "
                "Set your server's address. Or, for OpenAI itself, rename the key to OPENAI_API_KEY."
            )
        return {}

    if prefix not in SELF_HOSTED_PREFIXES:
        return {}
    address = os.environ.get(f"{prefix.upper()}_API_BASE")
    key = os.environ.get(f"{prefix.upper()}_API_KEY") or NO_KEY
    if address:
        return {"api_base": address, "api_key": key}
    if settings.api_base:
        return _threadbard_server(settings, default_key=key)
    raise SettingsError(f"`{model}` needs its server's address. Set THREADBARD_API_BASE.")


def connection_options(model: str, settings: Settings) -> dict[str, object]:
    """The options that every litellm call to that model takes."""
    # Retrying and timing out are done in this package, so litellm's own timeout only has to stay out of the way.
    options: dict[str, object] = {"max_retries": 0, "timeout": 2 * settings.model_timeout}
    if model.startswith("mistral/") and os.environ.get("MISTRAL_API_BASE"):
        options["api_base"] = os.environ["MISTRAL_API_BASE"]  # litellm ignores it for chat
    return options | own_server(model, settings)


def check_addresses(settings: Settings) -> None:
    """Raise SettingsError if any model in the settings lacks the address that it needs."""
    for model in (*settings.chat_models, settings.embedding_model):
        own_server(model, settings)


def _threadbard_server(settings: Settings, default_key: str) -> dict[str, str]:
    key = settings.api_key.get_secret_value() if settings.api_key else default_key
    return {"api_base": str(settings.api_base), "api_key": key}
