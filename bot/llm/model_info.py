"""What is known of a model, and how litellm is to call it."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from bot.llm import litellm_setup
from bot.llm.request import Request
from bot.settings import BUILTIN_MODEL, Settings

BUILTIN_WINDOW = 4096
OLLAMA = "ollama_chat"
OLLAMA_PATIENCE = 3
# Providers count reasoning against `max_tokens`, so a model that reasons gets this much more.
ROOM_TO_THINK = 4096


@dataclass
class Route:
    name: str  # as the operator wrote it
    target: str  # as litellm knows it
    provider: str
    window: int
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # may hold the key
    max_output: int | None = None
    priced: bool = False
    provisional: bool = False  # its server did not say how large its window is; ask again
    reasons: bool = False  # by litellm's table, or as found out
    starts_in_thought: bool = False  # its last reply closed a block of reasoning that it had not opened

    @property
    def free(self) -> bool:
        return self.provider in (BUILTIN_MODEL, OLLAMA)

    def arguments(self, request: Request) -> dict[str, Any]:
        """For `litellm.acompletion`."""
        messages: list[dict[str, Any]] = [{"role": turn.role, "content": turn.text} for turn in request.turns]
        if "claude" in self.target.lower() and self.provider not in ("openai", OLLAMA):
            for index, turn in enumerate(request.turns):
                if turn.role == "system" or index == len(messages) - 2:
                    mark = {"type": "ephemeral"}
                    messages[index]["content"] = [{"type": "text", "text": turn.text, "cache_control": mark}]
        max_tokens = request.max_tokens + (ROOM_TO_THINK if self.reasons else 0)
        temperature = request.temperature
        if temperature and "claude" in self.target.lower():
            temperature = min(temperature, 1)  # Claude refuses more
        return self.options | {
            "model": self.target,
            "messages": messages,
            "max_tokens": min(max_tokens, self.max_output or max_tokens),
            "temperature": temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            "drop_params": True,
        }


def connection(name: str, settings: Settings) -> dict[str, Any]:
    """The options that any call to that model takes."""
    # Retrying and timing out are done here, so litellm's own timeout only has to stay out of the way.
    options: dict[str, Any] = {"max_retries": 0, "timeout": 2 * settings.model_timeout}
    if name.startswith("openai/"):
        if settings.api_base:
            # The client insists on a key, and would otherwise send OpenAI's to that server.
            options |= {"api_base": str(settings.api_base), "api_key": "none"}
        if settings.api_key:
            options["api_key"] = settings.api_key.get_secret_value()
    return options


def find_route(name: str, settings: Settings) -> Route:
    """Blocks. A name that litellm does not know gets a route too, and fails when it is called."""
    litellm = litellm_setup.load()
    route = Route(name, name, "", settings.context_tokens, connection(name, settings))
    prefix, _, rest = name.partition("/")
    if name == BUILTIN_MODEL:
        route.target, route.provider = f"{name}/{name}", name
        route.window = min(route.window, BUILTIN_WINDOW)
    elif prefix in ("ollama", OLLAMA):
        _describe_ollama(route, rest, litellm)
    else:
        with contextlib.suppress(Exception):  # a plain Exception is how it says that the model is not in its table
            route.provider = litellm.get_llm_provider(name)[1]
            _describe(route, litellm.get_model_info(name))
    return route


def _describe(route: Route, info: dict[str, Any]) -> None:
    window = info.get("max_input_tokens") or route.window
    route.reasons = bool(info.get("supports_reasoning")) and window >= route.window + ROOM_TO_THINK
    route.window = min(route.window, window)
    route.max_output = info.get("max_output_tokens")
    # A price of 0 stands for a missing one, and the table's prices are not those of another server.
    route.priced = bool(info.get("input_cost_per_token")) and "api_base" not in route.options


def _describe_ollama(route: Route, model: str, litellm: Any) -> None:
    import httpx
    from litellm.llms.ollama.common_utils import OllamaModelInfo

    # The `ollama/` route would flatten the turns into one prompt, past the model's chat template.
    route.target, route.provider = f"{OLLAMA}/{model}", OLLAMA
    key = OllamaModelInfo.get_api_key()
    try:
        shown = httpx.post(
            f"{OllamaModelInfo.get_server_api_base()}/api/show",
            json={"model": model},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=OLLAMA_PATIENCE,
        )
        details = shown.raise_for_status().json()
    except (httpx.HTTPError, ValueError):
        route.provisional = True
    else:
        lengths = [size for name, size in details.get("model_info", {}).items() if name.endswith(".context_length")]
        route.window = min([route.window, *lengths])
        route.reasons = "thinking" in details.get("capabilities", ())
    route.options["num_ctx"] = route.window  # or Ollama silently cuts the prompt to its default
    # litellm asks the server about any model that is not in its table, and blocks the loop to do so.
    litellm.model_cost[route.target] = {"litellm_provider": OLLAMA, "mode": "chat"}
