"""A state directory full of long stories, summarised and indexed by the engine itself.

Making it takes about six minutes, nearly all of it for embedding. It is kept for the next run, and each run plays on a
copy.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.prose import Prose
from bot.cli.wiring import open_engine
from bot.library.formats.story_file import Line, StoryFile
from bot.memory.vectors.embedders import LocalEmbedder
from bot.records import Actor, Scope
from bot.settings import LOCAL_EMBEDDER, Settings
from bot.story.engine import Engine
from tests.fakes.discord.server import FIRST_ID_TIME
from tests.fakes.frontend import FakeFrontend
from tests.fakes.model import FakeModel

GUILD = FIRST_ID_TIME << 22  # the fake's first server
OWNER = 1
CHANNELS = range(101, 111)
LONG, VAST = 5_000, 50_000
TABLES, TABLE_MESSAGES = 100, 500
CONTENTS = "contents.json"

Contents = dict[str, list[tuple[int, str]]]  # channels and ids of sessions, in groups


@asynccontextmanager
async def offline(state: Path, *, background: bool = False) -> AsyncIterator[Engine]:
    """The engine alone, with a model that answers at once."""
    async with FakeModel() as model:
        prose = Prose("summaries")
        model.respond = lambda call: prose.answer(call.prompt, 150)
        settings = Settings(
            state_dir=state,
            model="openai/paced",
            api_base=model.url,
            daily_tokens=0,
            embedding_model=LOCAL_EMBEDDER,
            chroma_url=None,
        )
        async with open_engine(settings, FakeFrontend(), background_work=background) as engine:
            yield engine


async def _long_stories(state: Path) -> Contents:
    """They are grouped by their number of messages."""
    lines = Prose("archive").story(VAST)
    stories = [lines[:LONG], lines, *(lines[n * TABLE_MESSAGES :][:TABLE_MESSAGES] for n in range(TABLES))]
    contents: Contents = {}
    async with offline(state, background=True) as engine:
        for number, story in enumerate(stories):
            channel = CHANNELS[number % len(CHANNELS)]
            contents.setdefault(str(len(story)), []).append((channel, await _adopt(engine, channel, story)))
    return contents


@asynccontextmanager
async def copy_of(
    kept: Path, name: str = "archive", prepare: Callable[[Path], Awaitable[Contents]] = _long_stories
) -> AsyncIterator[tuple[Path, Contents]]:
    original = kept / name
    if not (original / CONTENTS).exists():
        print("Preparing the stories.", file=sys.stderr)
        shutil.rmtree(original, ignore_errors=True)
        with _embedding_once():
            (original / CONTENTS).write_text(json.dumps(await prepare(original)))
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(original, Path(scratch, "state")), json.loads((original / CONTENTS).read_text())


async def _adopt(engine: Engine, channel: int, lines: Sequence[Line]) -> str:
    session = await engine.transfer.import_story(
        Actor(OWNER, "Wren", Scope(GUILD, channel)), StoryFile(lines=tuple(lines))
    )
    await engine.background.idle(session)
    return session.id


@contextmanager
def _embedding_once() -> Iterator[None]:
    """The shorter stories are parts of the longest, so their vectors need not be worked out again."""
    embed = LocalEmbedder._embed
    vector = cache(lambda embedder, text: embed(embedder, [text])[0])
    with mock.patch.object(LocalEmbedder, "_embed", lambda self, texts: np.array([vector(self, t) for t in texts])):
        yield
