"""How to call one model: what is known of it, and what its refusals have taught since the start."""

import base64
import logging
import math
import re
from dataclasses import dataclass, field
from typing import Any

from bot.llm.failures import AttemptError, Fault
from bot.llm.request import ChatMessage, Request

log = logging.getLogger(__name__)

# Providers count reasoning against `max_tokens`, so a model that reasons gets up to this much more.
REASONING_TOKENS = 4096
# Another vendor's tokenizer and template may make this much more of a prompt than our estimate does.
ESTIMATE_MARGIN = 1.1
# A server that refuses a prompt without naming its window is taken to have this share of the prompt's size.
GUESSED_WINDOW_SHARE = 0.75
SMALLEST_GUESSED_WINDOW = 2048
SMALLEST_STATED_LIMIT = 512  # a smaller number in an error's text is something else
STATED_WINDOW = re.compile(
    r"(?:maximum (?:context|model|prompt) length (?:is|of)|context length (?:is|of) only|n_ctx|available context size"
    r"|context length(?= \()|tokens allowed|tokens >)\W{1,4}(\d[\d,]*)",
    re.IGNORECASE,
)
OUTPUT_LIMIT_NAME = re.compile(r"max_(completion_|output_)?tokens")
TOO_LARGE = re.compile(r"too (large|high)|at most|less than|maximum|range|exceed|<=", re.IGNORECASE)
# What to call the output limit once a name for it has been refused. None leaves it out.
NEXT_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": None}


@dataclass
class Route:
    """One model, and the arguments that it takes."""

    name: str  # as the operator wrote it
    target: str  # as litellm knows it
    context_tokens: int  # the operator's ceiling for prompt plus reply
    provider: str = ""
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # sent with every call; may hold the key

    model_window: int | None = None  # the model's own, where it is known
    window_is_guessed: bool = False
    max_output: int | None = None
    billions: float | None = None  # of parameters
    sees: bool = False
    reasons: bool = False
    free: bool = False
    priced: bool = False  # litellm's table has its prices
    provisional: bool = False  # it could not be looked up, and is to be looked up again

    starts_in_reasoning: bool = False  # its template opens a block of reasoning, which the reply only closes
    hidden_tokens: int | None = None  # how much its recent replies were billed beyond what they streamed
    limit_name: str | None = "max_tokens"
    refused_temperature: float = math.inf  # this one and all above it are left out
    takes_stream_options: bool = True

    @property
    def window(self) -> int:
        """The tokens that prompt and reply may take together."""
        return min(self.context_tokens, self.model_window or self.context_tokens)

    def reasoning_allowance(self, request: Request) -> int:
        """The output tokens to add for reasoning: as many as the model's window has left."""
        if not self.reasons:
            return 0
        if not self.model_window or self.model_window >= self.context_tokens + 2 * REASONING_TOKENS:
            return REASONING_TOKENS
        prompt_tokens = math.ceil(request.estimate_prompt_tokens() * ESTIMATE_MARGIN)
        left = self.model_window - prompt_tokens - request.max_tokens
        return max(min(left, REASONING_TOKENS), 0)

    def arguments(self, request: Request, reasoning_allowance: int) -> dict[str, Any]:
        """The arguments for `litellm.acompletion`."""
        arguments = {"model": self.target, "messages": self._messages(request), "stream": True, "drop_params": True}
        if self.limit_name:
            max_tokens = request.max_tokens + reasoning_allowance
            arguments[self.limit_name] = min(max_tokens, self.max_output or max_tokens)
        if request.temperature is not None and request.temperature < self.refused_temperature:
            arguments["temperature"] = request.temperature
            if self._is_claude:
                arguments["temperature"] = min(request.temperature, 1)  # Claude refuses more
        if self.takes_stream_options:
            arguments["stream_options"] = {"include_usage": True}
        return arguments | self.options

    def learn_from_refusal(self, error: AttemptError, sent: dict[str, Any]) -> None:
        """Stop sending whichever argument the model has rejected, or send it another way."""
        if error.fault is not Fault.BAD_REQUEST:
            return
        if "temperature" in sent and "temperature" in error.words.lower():
            # A high one may only be out of range, which says nothing about lower ones.
            self.refused_temperature = sent["temperature"] if sent["temperature"] > 1 else 0
        if "stream_options" in error.words:
            self.takes_stream_options = False
        if self.limit_name in sent and OUTPUT_LIMIT_NAME.search(error.words):
            numbers = [int(number) for number in re.findall(r"\b\d{3,7}\b", error.words)]
            lower_limits = [number for number in numbers if SMALLEST_STATED_LIMIT <= number < sent[self.limit_name]]
            if lower_limits and TOO_LARGE.search(error.words):
                self.max_output = max(lower_limits)
            else:
                self.limit_name = NEXT_LIMIT_NAME[self.limit_name]

    def learn_stated_window(self, error: AttemptError) -> None:
        """Take the model's window from the text of an overflow, if it is named there."""
        stated = STATED_WINDOW.search(error.words)
        tokens = int(stated[1].replace(",", "")) if stated else 0
        if tokens >= SMALLEST_STATED_LIMIT:
            self._set_window(tokens, guessed=False)

    def guess_window(self, refused: Request) -> None:
        """Unless the window is known, take it to be somewhat smaller than a request that overflowed it."""
        is_known = self.model_window and not self.window_is_guessed
        if is_known or refused.has_pictures:
            return
        refused_tokens = min(refused.estimate_prompt_tokens() + refused.max_tokens, self.window)
        if refused_tokens > SMALLEST_GUESSED_WINDOW:
            self._set_window(max(int(refused_tokens * GUESSED_WINDOW_SHARE), SMALLEST_GUESSED_WINDOW), guessed=True)

    def _set_window(self, tokens: int, *, guessed: bool) -> None:
        if tokens < self.window:
            log.warning("The model %s overflowed. Its window counts as %d tokens until a restart.", self.name, tokens)
        self.model_window = tokens
        self.window_is_guessed = guessed

    @property
    def _is_claude(self) -> bool:
        return "claude" in self.target.lower()

    def _messages(self, request: Request) -> list[dict[str, Any]]:
        marks_cache = self._is_claude and self.provider not in ("openai", "ollama_chat")
        last_shared = len(request.turns) - 2
        messages = []
        for index, turn in enumerate(request.turns):
            cached = marks_cache and (turn.role == "system" or index == last_shared)
            messages.append({"role": turn.role, "content": _content(turn, cached=cached)})
        return messages


def _content(turn: ChatMessage, *, cached: bool) -> str | list[dict[str, Any]]:
    """A message's content in OpenAI's shape: a plain string where that will do, as every server takes one."""
    if not (turn.pictures or cached):
        return turn.text
    text: dict[str, Any] = {"type": "text", "text": turn.text}
    if cached:
        text["cache_control"] = {"type": "ephemeral"}
    urls = [f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" for picture in turn.pictures]
    return [*({"type": "image_url", "image_url": {"url": url}} for url in urls), text]
