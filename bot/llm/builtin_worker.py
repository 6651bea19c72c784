"""The process that runs the built-in model. It reads and writes one JSON value a line.

In: a job, or null to stop the current one. Out: `idle` whenever it can take a job; then that job's `text`, `finish`
and `usage`, token by token; or a `fault`.
"""

import importlib
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any, TextIO

from bot.errors import ModelError
from bot.llm.failures import Fault
from bot.llm.hub import fetch

FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
TEMPERATURE = 0.7
# A model this small soon repeats itself. DRY penalises whatever would extend a phrase that it has already used.
# A name and the words before it are such a phrase: allow fewer tokens, and the model escapes by misspelling the name.
SAMPLING = {"top_k": 40, "min_p": 0.05, "repetition_penalty": 1.1, "dry_multiplier": 0.8, "dry_allowed_length": 8}


def main(repo: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is meant for the parent
    jobs: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    parent = _reserve(sys.stdout)

    def send(event: dict[str, Any]) -> None:
        print(json.dumps(event), file=parent, flush=True)

    try:
        folder = fetch(repo, FILES)
    except ModelError:
        return send({"fault": Fault.NOT_DOWNLOADED.name})
    sys.stderr = _reserve(sys.stderr)

    # Its threads otherwise spin while they wait for each other, and it crawls as soon as anything else wants a core.
    os.environ.setdefault("CANDLE_BARRIER_POOL_SPIN_LIMIT", "200")
    engine: Any = importlib.import_module("mistralrs")  # not installed on every platform
    # With quantised weights the engine writes faster, but keeps a player waiting far longer while it reads the prompt.
    weights = engine.Which.Plain(str(folder), dtype=engine.ModelDType.F32)
    runner = engine.Runner(weights, token_source="none", prefix_cache_n=4)
    while True:
        send({"idle": True})
        while (job := jobs.get()) is None:
            pass
        if job["temperature"] is None:
            job["temperature"] = TEMPERATURE
        for event in _generate(runner, engine.ChatCompletionRequest(model="default", stream=True, **SAMPLING, **job)):
            if not jobs.empty():
                break  # dropping the stream stops the engine
            send(event)


def _generate(runner: Any, request: object) -> Iterator[dict[str, Any]]:
    try:
        for chunk in runner.send_chat_completion_request(request):
            choice, counts = chunk.choices[0], ("prompt_tokens", "completion_tokens", "total_tokens")
            usage = chunk.usage and {name: getattr(chunk.usage, name) for name in counts}
            yield {"text": choice.delta.content or "", "finish": choice.finish_reason, "usage": usage}
    except ValueError as error:
        yield {"fault": (Fault.OVERFLOW if "sequence length" in str(error) else Fault.CRASHED).name}


def _listen(jobs: queue.SimpleQueue[Any]) -> None:
    for line in sys.stdin:
        jobs.put(json.loads(line))
    os._exit(0)  # the parent is gone, however it ended


def _reserve(stream: TextIO) -> TextIO:
    """A private way to that stream. What the engine writes to the usual one is discarded."""
    private = os.fdopen(os.dup(stream.fileno()), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return private


if __name__ == "__main__":
    main(sys.argv[1])
