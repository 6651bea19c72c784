"""Looks a model up, in litellm's table or on its own server, to make its route."""

import contextlib
import os
import re
from typing import Any

from bot.errors import ModelError
from bot.llm import builtin_files, litellm_setup
from bot.llm.route import REASONING_TOKENS, Route
from bot.llm.servers import connection_options, own_server
from bot.llm.sizes import billions_in_config, billions_in_name
from bot.settings import BUILTIN_MODEL, Settings

BUILTIN_WINDOW = 4096  # a CPU takes minutes to read more
LOOKUP_TIMEOUT_SECONDS = 3
OLLAMA = "ollama_chat"
OPENROUTER_ADDRESS = "https://openrouter.ai/api/v1"
# These speak OpenAI's protocol, though litellm's list of those that do leaves them out.
ALSO_OPENAI_COMPATIBLE = ("openrouter", "azure", "mistral", "custom_openai")
# The families whose chat templates open a block of reasoning themselves.
STARTS_IN_REASONING = re.compile(r"\br1\b|qwq|thinking|qwen3\.5|minimax-m2|glm-(4\.7|5)", re.IGNORECASE)


def find_route(name: str, settings: Settings) -> Route:
    """Blocks. A name that litellm does not know gets a route too, and fails when it is called."""
    route = Route(
        name=name,
        target=name,
        context_tokens=settings.context_tokens,
        options=connection_options(name, settings),
        billions=billions_in_name(name),
    )
    prefix, _, model = name.partition("/")
    if prefix == "ai21":  # under this prefix, litellm sends a model that it does not know to OpenAI
        route.target = f"ai21_chat/{model}"
    if prefix in ("ollama", OLLAMA):
        _describe_ollama(route, model)
    else:
        _describe_from_table(route, is_own_server=bool(own_server(name, settings)))
    if prefix == "openrouter":
        _describe_openrouter(route, model)
    _add_operator_options(route, settings.model_options.get(name, {}))
    return route


def find_builtin_route(name: str, repo: str, settings: Settings) -> Route:
    """Blocks. It downloads a named model's `config.json` if need be, but never its weights."""
    route = Route(
        name=name,
        target=repo,
        context_tokens=settings.context_tokens,
        provider=BUILTIN_MODEL,
        options={"extra_body": settings.model_options.get(name, {})},
        model_window=BUILTIN_WINDOW,
        billions=billions_in_name(repo),
        free=True,
    )
    if name == BUILTIN_MODEL:
        return route
    try:
        config = builtin_files.read_config(repo)
    except ModelError:
        route.provisional = True
        return route
    text_config = config.get("text_config", config)
    route.model_window = min(BUILTIN_WINDOW, text_config.get("max_position_embeddings") or BUILTIN_WINDOW)
    route.billions = route.billions or billions_in_config(text_config)
    route.sees = builtin_files.has_vision(config)
    return route


def _describe_from_table(route: Route, *, is_own_server: bool) -> None:
    litellm = litellm_setup.load()
    route.starts_in_reasoning = is_own_server and bool(STARTS_IN_REASONING.search(route.name))
    with contextlib.suppress(Exception):  # a plain Exception is how it says that the model is not in its table
        route.provider = litellm.get_llm_provider(route.name)[1]
        info = litellm.get_model_info(route.name)
        route.model_window = info.get("max_input_tokens")
        route.window_is_guessed = is_own_server  # which may have been started with less
        route.max_output = info.get("max_output_tokens")
        route.reasons = bool(info.get("supports_reasoning"))
        route.sees = bool(info.get("supports_vision"))
        # A price of 0 stands for a missing one, and the table's prices are not those of another server.
        route.priced = bool(info.get("input_cost_per_token")) and not is_own_server


def _describe_ollama(route: Route, model: str) -> None:
    litellm = litellm_setup.load()
    from litellm.llms.ollama.common_utils import OllamaModelInfo

    # The `ollama/` route would flatten the turns into one prompt, past the model's chat template.
    route.target = f"{OLLAMA}/{model}"
    route.provider = OLLAMA
    route.free = True
    # litellm asks the server about any model that is not in its table, and blocks the loop to do so.
    litellm.model_cost[route.target] = {"litellm_provider": OLLAMA, "mode": "chat"}

    address = f"{OllamaModelInfo.get_server_api_base()}/api/show"
    shown = _ask_server("POST", address, key=OllamaModelInfo.get_api_key(), body={"model": model})
    route.provisional = not shown
    details = shown.get("model_info", {})
    route.reasons = "thinking" in shown.get("capabilities", ())
    route.sees = "vision" in shown.get("capabilities", ())
    if details.get("general.parameter_count"):
        route.billions = details["general.parameter_count"] / 1e9

    wanted = route.context_tokens + (REASONING_TOKENS if route.reasons else 0)
    lengths = [length for key, length in details.items() if key.endswith(".context_length")]
    route.model_window = min([wanted, *lengths])
    route.options["num_ctx"] = route.model_window
    # By default Ollama silently drops the start of a prompt that does not fit.
    route.options["extra_body"] = {"truncate": False, "shift": False}


def _describe_openrouter(route: Route, model: str) -> None:
    """OpenRouter is asked, because litellm's table has few of its models."""
    # By default it silently drops the middle of a prompt that does not fit a small window.
    route.options["extra_body"] = {"plugins": [{"id": "context-compression", "enabled": False}]}

    address = os.environ.get("OPENROUTER_API_BASE") or OPENROUTER_ADDRESS
    listing = _ask_server("GET", f"{address.rstrip('/')}/models")
    entries = {entry.get("id"): entry for entry in listing.get("data", ())}
    entry = entries.get(model) or entries.get(model.partition(":")[0])  # a suffix such as ":nitro" is not listed
    if not entry:
        return
    route.model_window = entry.get("context_length") or route.model_window
    route.max_output = (entry.get("top_provider") or {}).get("max_completion_tokens") or route.max_output
    route.reasons |= "reasoning" in (entry.get("supported_parameters") or ())
    route.sees |= "image" in (entry.get("architecture") or {}).get("input_modalities", ())


def _ask_server(method: str, address: str, key: str | None = None, body: object = None) -> dict[str, Any]:
    """The server's JSON answer. It is empty if the server gave none."""
    import httpx  # slow to import

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        response = httpx.request(method, address, json=body, headers=headers, timeout=LOOKUP_TIMEOUT_SECONDS)
        return dict(response.raise_for_status().json())
    except (httpx.HTTPError, TypeError, ValueError):
        return {}


def _add_operator_options(route: Route, given: dict[str, Any]) -> None:
    """Add THREADBARD_MODEL_OPTIONS to every call.

    In OpenAI's protocol they go straight into the request's body, past litellm, which drops what it does not know.
    Other protocols keep such parameters in places of their own, so there litellm places them.
    """
    options = dict(given)
    body = route.options.get("extra_body", {}) | options.pop("extra_body", {})
    if route.provider in (*litellm_setup.load().openai_compatible_providers, *ALSO_OPENAI_COMPATIBLE):
        body |= options
    else:
        route.options |= options
    if body:
        route.options["extra_body"] = body
    if route.provider == OLLAMA:
        route.model_window = route.options["num_ctx"]
