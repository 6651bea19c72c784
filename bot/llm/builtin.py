"""Runs a built-in model in a process of its own, because loading one holds the interpreter for seconds."""

import asyncio
import contextlib
import importlib.util
import json
import logging
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from typing import Any, Self

from bot.llm import builtin_files
from bot.llm.failures import AttemptError, Fault
from bot.llm.finish import read_finish
from bot.llm.request import Request
from bot.llm.stream import Delta
from bot.settings import is_builtin

log = logging.getLogger(__name__)

# The worker lives on after these, as they are the request's fault.
REQUEST_FAULTS = (Fault.OVERFLOW, Fault.BAD_REQUEST, Fault.CANNOT_SEE)
# With a penalty for repeating words, a summary misspells names and puts "leg" for "chest".
NO_PENALTIES = {"repetition_penalty": 1.0, "dry_multiplier": 0.0}


def runs_here() -> bool:
    """Whether the engine is installed. It is not made for every platform."""
    return importlib.util.find_spec("mistralrs") is not None


def awaits_download(model: str) -> bool:
    """Whether that is a built-in model whose first use would download it. Blocks."""
    return is_builtin(model) and runs_here() and not builtin_files.find_downloaded(builtin_files.repo_of(model))


class BuiltinEngine:
    """One model, which writes one reply at a time. `bot.llm.builtin_worker` describes the protocol."""

    def __init__(self, repo: str, *, quantised: bool) -> None:
        self._repo = repo
        self._quantised = quantised
        self._lock = asyncio.Lock()
        self._worker: asyncio.subprocess.Process | None = None
        self._idle = False

    async def preload(self, request: Request, arguments: Mapping[str, Any]) -> None:
        """Run a request only so that the engine caches its prompt, unless the model is busy or yet to be downloaded.

        A failure is left for the first call to explain.
        """
        is_downloaded = await asyncio.to_thread(builtin_files.find_downloaded, self._repo)
        if self._lock.locked() or not is_downloaded:
            return
        with contextlib.suppress(AttemptError):
            async with self.reserved(), contextlib.aclosing(self.stream(request, arguments)) as deltas:
                await anext(deltas)

    @contextlib.asynccontextmanager
    async def reserved(self) -> AsyncIterator[Self]:
        """Wait until the model is downloaded, loaded and free, and keep it for one `stream`."""
        async with self._lock:
            await self._wait_until_idle()
            try:
                yield self
            finally:
                self._send(None)

    async def stream(self, request: Request, arguments: Mapping[str, Any]) -> AsyncGenerator[Delta]:
        """Write a reply, from a route's arguments for the request. Raises only AttemptError."""
        job = {name: arguments[name] for name in ("messages", "max_tokens", "temperature") if name in arguments}
        job |= arguments["extra_body"]
        if request.restates_prompt:
            job |= NO_PENALTIES
        self._idle = False
        self._send(job)
        finish = None
        while not finish:
            event = await self._receive()
            finish = read_finish(event["finish"])
            yield Delta(text=event["text"], reasoning=event["reasoning"], finish=finish, usage=event["usage"])

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()

    async def _wait_until_idle(self) -> None:
        if not self._worker or self._worker.returncode is not None:
            await self._start()
        while not self._idle:
            await self._receive()

    async def _start(self) -> None:
        if not runs_here():
            raise AttemptError(Fault.UNSUPPORTED)
        log.info("Loading the built-in model, %s.", self._repo)
        self._idle = False
        precision = "quantised" if self._quantised else "full"
        self._worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "bot.llm.builtin_worker", self._repo, precision),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
        )

    def _send(self, job: object) -> None:
        if self._worker and self._worker.stdin and not self._worker.stdin.is_closing():
            self._worker.stdin.write(f"{json.dumps(job)}\n".encode())

    async def _receive(self) -> dict[str, Any]:
        line = b""
        if self._worker and self._worker.stdout:
            line = await self._worker.stdout.readline()
        if not line:
            await self.close()
            raise AttemptError(Fault.CRASHED)

        event: dict[str, Any] = json.loads(line)
        if "fault" in event:
            fault = Fault[event["fault"]]
            if fault not in REQUEST_FAULTS:
                await self.close()
            raise AttemptError(fault, words=event["words"])
        self._idle = "idle" in event
        return event
