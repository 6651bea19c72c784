"""A bot in a process of its own, which can reach the fake Discord and nothing beyond loopback.

async with BotProcess(discord, [sys.executable, "-m", "bot.cli.main"], env={"THREADBARD_STATE_DIR": path}) as bot:
    await alice.slash(hall, "help")
    await bot.restart(kill=True)
    assert await bot.stop() == 0 and not bot.blocked
"""

import asyncio
import os
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SITE = Path(__file__).parent / "discord" / "site"
# Only these, so that no real token, key or proxy gets through. The last three locate downloaded models.
INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")


class BotProcess:
    """Entering starts it and waits until `shards` of its shards are connected; leaving kills it.

    For a command that never connects, pass `shards=0` and `wait` for it. `DISCORD_TOKEN` is the fake's unless `env`
    says otherwise, and the working directory is an empty one unless `cwd` does. Python's -E, -I and -S options would
    switch off both the redirection and the guard.
    """

    def __init__(self, discord, command, *, env=None, cwd=None, shards=1):
        self.discord = discord
        self.command = [str(part) for part in command]
        self.env = {name: str(value) for name, value in (env or {}).items()}  # read again at every start
        self.cwd = cwd
        self.shards = shards
        self._process = None

    async def __aenter__(self):
        self._scratch = tempfile.TemporaryDirectory(prefix="bot-process-")
        self._output, self._blocked, self._empty = (Path(self._scratch.name, name) for name in ("out", "net", "cwd"))
        self._blocked.touch()
        self._empty.mkdir()
        try:
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        if self._process:
            await self.kill()
        self._last_words = self.output, self.blocked
        self._scratch.cleanup()
        self._scratch = None

    async def start(self, timeout=90):
        """Return the seconds that it took to connect."""
        gateway, began = self.discord.gateway, time.monotonic()
        expected = gateway.identified + self.shards
        with self._output.open("ab") as output:
            self._process = await asyncio.create_subprocess_exec(
                *self.command,
                cwd=self.cwd or self._empty,
                env=self._environment(),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        with suppress(TimeoutError):
            await self.discord.until(lambda: gateway.identified >= expected or not self.running, timeout)
        if gateway.identified < expected:
            raise RuntimeError(f"The bot did not connect (exit code {self._process.returncode}):\n{self.output}")
        await gateway.delivered()
        return time.monotonic() - began

    async def wait(self, timeout=60):
        """Return its exit code."""
        try:
            return await asyncio.wait_for(self._process.wait(), timeout)
        except TimeoutError:
            raise TimeoutError(f"The process still runs after {timeout} s:\n{self.output}") from None

    async def stop(self, signal_number=signal.SIGTERM):
        """Signal it and its children, and return its exit code."""
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal_number)
        return await self.wait()

    async def kill(self):
        return await self.stop(signal.SIGKILL)

    async def restart(self, *, kill=False):
        await (self.kill() if kill else self.stop())
        return await self.start()

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process.returncode is None

    @property
    def output(self):
        """Standard output and error, over all its runs."""
        return self._output.read_text(errors="replace") if self._scratch else self._last_words[0]

    @property
    def blocked(self):
        """The hosts beyond loopback that it tried to reach."""
        return self._blocked.read_text().split() if self._scratch else self._last_words[1]

    @property
    def rss_mib(self):
        return self._sum(lambda process: process.memory_info().rss) / 2**20

    @property
    def cpu_seconds(self):
        return self._sum(lambda process: sum(process.cpu_times()[:4]))  # user and system, with ended children's

    @property
    def open_files(self):
        return self._sum(psutil.Process.num_fds)

    def _sum(self, measure):
        root, total = psutil.Process(self._process.pid), 0
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += measure(process)
        return total

    def _environment(self):
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        return {
            **inherited,
            "DISCORD_TOKEN": self.discord.token,
            "PYTHONUNBUFFERED": "1",
            **self.env,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(SITE), self.env.get("PYTHONPATH")])),
            "FAKE_DISCORD_URL": self.discord.url,
            "FAKE_BLOCKED_LOG": str(self._blocked),
        }
