"""The built-in model. It runs in a process of its own, because loading it holds the interpreter for seconds."""

import asyncio
import contextlib
import importlib.util
import json
import logging
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from bot.llm.failures import AttemptError, Fault

log = logging.getLogger(__name__)

REPO = "HuggingFaceTB/SmolLM2-360M-Instruct"


class Builtin:
    """Speaks to `bot.llm.builtin_worker`, which describes the protocol."""

    def __init__(self, repo: str) -> None:
        self._repo = repo
        self._turn = asyncio.Lock()
        self._worker: asyncio.subprocess.Process | None = None
        self._idle = False

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits until the model is downloaded, loaded and free, and keeps it for one `stream`."""
        async with self._turn:
            if not self._worker or self._worker.returncode is not None:
                await self._start()
            while not self._idle:
                await self._receive()
            try:
                yield
            finally:
                self._send(None)

    async def stream(self, messages: Sequence[object], options: Mapping[str, Any]) -> AsyncIterator[dict[str, Any]]:
        """Chunks as litellm expects them of a custom provider."""
        self._idle = False
        self._send({"messages": messages} | {name: options.get(name) for name in ("max_tokens", "temperature")})
        finish = None
        while not finish:
            event = await self._receive()
            finish = event["finish"]
            yield {"text": event["text"], "is_finished": bool(finish), "finish_reason": finish, "usage": event["usage"]}

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()

    async def _start(self) -> None:
        if not importlib.util.find_spec("mistralrs"):
            raise AttemptError(Fault.UNSUPPORTED)
        log.info("Loading the built-in model, %s.", self._repo)
        self._idle = False
        self._worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "bot.llm.builtin_worker", self._repo),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
        )

    def _send(self, job: object) -> None:
        if self._worker and self._worker.stdin and not self._worker.stdin.is_closing():
            self._worker.stdin.write(f"{json.dumps(job)}\n".encode())

    async def _receive(self) -> dict[str, Any]:
        line = await self._worker.stdout.readline() if self._worker and self._worker.stdout else b""
        event: dict[str, Any] = json.loads(line) if line else {"fault": Fault.CRASHED.name}
        if "fault" in event:
            if (fault := Fault[event["fault"]]) is not Fault.OVERFLOW:
                await self.close()
            raise AttemptError(fault)
        self._idle = "idle" in event
        return event
