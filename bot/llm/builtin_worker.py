"""The process that runs a built-in model. It reads and writes one JSON value a line.

In: a job, or null to stop the current one. Out: `idle` whenever it can take a job; then that job's `text`,
`reasoning`, `finish` and `usage`, token by token; or a `fault`, with the engine's own `words`.
"""

import importlib
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from bot.errors import ModelError
from bot.llm.builtin_files import CONFIG, UnsuitableModelError, fetch_model, has_vision, read_json
from bot.llm.failures import Fault
from bot.llm.sizes import billions_in_config

# A small model soon repeats itself. DRY penalises whatever would extend a phrase that it has already used.
# A name and the words before it are such a phrase: allow fewer tokens, and the model escapes by misspelling the name.
SAMPLING = {
    "temperature": 0.7,
    "top_k": 40,
    "min_p": 0.05,
    "repetition_penalty": 1.1,
    "dry_multiplier": 0.8,
    "dry_allowed_length": 8,
}
EIGHT_BIT_BILLIONS = 4.5  # of parameters; a larger model gets four bits a weight, to fit in memory
LONGEST_WORDS = 500  # characters of the engine's error text

Event = dict[str, Any]


def main(repo: str, precision: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is meant for the parent
    jobs: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    parent = _take_over(sys.stdout)
    for event in _serve(repo, jobs, quantised=precision == "quantised"):
        print(json.dumps(event), file=parent, flush=True)
    threading.Event().wait()  # it could not load the model, and the parent will end it


class LoadedModel:
    """A model in mistral.rs, the engine."""

    def __init__(self, folder: Path, *, quantised: bool) -> None:
        # Its threads otherwise spin while they wait for each other, and it crawls once anything else wants a core.
        os.environ.setdefault("CANDLE_BARRIER_POOL_SPIN_LIMIT", "200")
        self._engine: Any = importlib.import_module("mistralrs")  # not installed on every platform
        config = read_json(folder / CONFIG)
        self._sees = has_vision(config)
        kind = self._engine.Which.MultimodalPlain if self._sees else self._engine.Which.Plain
        self._runner = self._engine.Runner(
            kind(str(folder), arch=None, dtype=self._engine.ModelDType.F32),
            token_source="none",
            prefix_cache_n=4,
            in_situ_quant=_quantisation(config) if quantised else None,
        )

    def generate(self, job: dict[str, Any]) -> Iterator[Event]:
        has_pictures = any(isinstance(message["content"], list) for message in job["messages"])
        if has_pictures and not self._sees:
            yield _fault(Fault.CANNOT_SEE)
            return
        if "reasoning_effort" not in job:
            job.setdefault("enable_thinking", False)  # on a CPU it would take minutes
        try:
            request = self._engine.ChatCompletionRequest(model="default", stream=True, **(SAMPLING | job))
        except (TypeError, ValueError) as error:
            yield _fault(Fault.BAD_REQUEST, error)
            return
        try:
            for chunk in self._runner.send_chat_completion_request(request):
                yield _event_of(chunk)
        except ValueError as error:
            yield _fault(Fault.OVERFLOW if "sequence length" in str(error) else Fault.CRASHED, error)


def _serve(repo: str, jobs: queue.SimpleQueue[Any], *, quantised: bool) -> Iterator[Event]:
    """All that the parent is to be told. It ends only if the model cannot be loaded."""
    try:
        folder = fetch_model(repo)
    except ModelError as error:
        yield _fault(Fault.CANNOT_RUN if isinstance(error, UnsuitableModelError) else Fault.NOT_DOWNLOADED, error)
        return
    sys.stderr = _take_over(sys.stderr)  # only now, so that the download's progress is shown
    try:
        model = LoadedModel(folder, quantised=quantised)
    except BaseException as error:  # a panic in the engine is no Exception
        yield _fault(Fault.TOO_LARGE if "does not fit" in str(error) else Fault.CANNOT_RUN, error)
        return

    while True:
        yield {"idle": True}
        job = None
        while job is None:
            job = jobs.get()
        for event in model.generate(job):
            if not jobs.empty():
                break  # dropping the stream stops the engine
            yield event


def _quantisation(config: dict[str, Any]) -> str:
    """Eight bits a weight where memory allows. Four are less exact, no quicker, and take twice as long to load."""
    billions = billions_in_config(config.get("text_config", config))
    return "Q8_0" if billions and billions < EIGHT_BIT_BILLIONS else "Q4K"


def _event_of(chunk: Any) -> Event:
    choice = chunk.choices[0]
    usage = None
    if chunk.usage:
        usage = {"prompt_tokens": chunk.usage.prompt_tokens, "completion_tokens": chunk.usage.completion_tokens}
    return {
        "text": choice.delta.content or "",
        "reasoning": choice.delta.reasoning_content or "",
        "finish": choice.finish_reason,
        "usage": usage,
    }


def _fault(fault: Fault, error: BaseException | str = "") -> Event:
    return {"fault": fault.name, "words": str(error)[:LONGEST_WORDS]}


def _read_jobs(jobs: queue.SimpleQueue[Any]) -> None:
    for line in sys.stdin:
        jobs.put(json.loads(line))
    os._exit(0)  # the parent is gone, however it ended


def _take_over(stream: TextIO) -> TextIO:
    """A private handle on that stream. What the engine writes to the usual one is discarded."""
    private = os.fdopen(os.dup(stream.fileno()), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return private


if __name__ == "__main__":
    main(*sys.argv[1:])
