import io
import logging
import os
import sys
from dataclasses import dataclass
from unittest import mock

import pytest

from bot.cli.commands import play as play_command
from tests.fakes.discord import FakeDiscord


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty working directory. What a command does to the environment and the log is undone."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("COLUMNS", "100")
    loggers = {logger: logger.level for logger in map(logging.getLogger, (None, "bot", "cogs"))}
    with mock.patch.dict(os.environ), mock.patch.object(logging.root, "handlers", []):
        yield folder
    logging.captureWarnings(False)
    for logger, level in loggers.items():
        logger.setLevel(level)


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"embedding_model": "openai/embedder"})


@pytest.fixture
def environment(settings):
    """The same settings, for a process."""
    names = "model", "api_base", "state_dir", "embedding_model"
    return {f"THREADBARD_{name.upper()}": str(getattr(settings, name)) for name in names}


@pytest.fixture
async def discord():
    async with FakeDiscord() as fake:
        yield fake


@pytest.fixture
def run(settings, monkeypatch, capsys):
    """Runs a command's module in this process, with these lines as its input and the program's umask."""

    async def run(module, *lines, settings=settings, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        capsys.readouterr()
        return Ran(await module.command(settings, **options), *capsys.readouterr())

    previous = os.umask(0o077)
    yield run
    os.umask(previous)


@pytest.fixture
def play(run):
    return lambda *lines, **options: run(play_command, *lines, **options)
