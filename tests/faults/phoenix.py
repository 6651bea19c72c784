"""The bot as a process that is killed again and again.

Loading the libraries takes seconds, so a parent loads them once and forks each life. It opens no state of its own.
"""

import importlib
import os
import signal
import sys

import psutil

from bot.cli.main import main
from bot.llm import litellm_setup
from tests.fakes.process import BotProcess


class Phoenix(BotProcess):
    def __init__(self, discord, env):
        super().__init__(discord, [sys.executable, "-m", __name__], env=env)

    async def crash(self):
        [life] = psutil.Process(self.pid).children()
        life.kill()
        await self.discord.until(lambda: not life.is_running() and not self.discord.gateway.connections)

    async def rise(self):
        os.kill(self.pid, signal.SIGUSR1)
        await self.discord.until(lambda: self.discord.gateway.connections, 60)
        await self.discord.gateway.delivered()


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    litellm_setup.load()
    for name in ("chromadb", "cogs.client", "bot.cli.wiring"):
        importlib.import_module(name)
    while os.fork():
        os.wait()
        signal.sigwait({signal.SIGUSR1})
    main()
