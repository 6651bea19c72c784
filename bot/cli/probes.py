"""Small real calls that show whether a part works. Each says what it found, or raises ThreadbardError."""

import asyncio
import io
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import numpy as np
from PIL import Image

from bot.cli.state_dir import StateDir
from bot.errors import ModelError, StorageError
from bot.llm import builtin, builtin_files
from bot.llm.failures import RUN_DOCTOR, ProviderError
from bot.llm.models import Models
from bot.llm.redact import Redactor
from bot.llm.request import ChatMessage, Request
from bot.memory.vectors.backends import Address
from bot.memory.vectors.embedders import UnmeteredProvider, embedder_for
from bot.memory.vectors.store import VectorStore
from bot.settings import BUILTIN_MODEL, Settings
from bot.story.prompt.templates import templates
from bot.story.summaries.summariser import ANSWER_TOKENS
from bot.story.transcript import describer

SCENE = """\
> Ann: I hand the ferryman my last two coins, and ask him for the far bank.
> Ferryman: He bites each coin, nods, and warns her that the bridge has fallen.

Summarise the text above. Use at most 20 words."""
COLOUR_QUESTION = "What colour is this picture? Answer in one English word."
SUMMARY_TEMPERATURE = 0.2
LONGEST_QUOTE = 400  # characters of a provider's error
NO_GUILD = 0
LEAST_FREE_BYTES = 100 * 2**20


async def try_model(settings: Settings, name: str) -> str:
    """Ask for a summary, as some models take a reply's parameters but refuse a summary's."""
    if await asyncio.to_thread(builtin.awaits_download, name):
        return await _try_builtin_name(name)
    async with _models_without_fallback(settings) as models:
        window = await models.window(name)
        turns = [ChatMessage("system", templates().summariser), ChatMessage("user", SCENE)]
        max_tokens = min(ANSWER_TOKENS, window // 4)
        completion = await models.complete(
            Request(model=name, turns=turns, max_tokens=max_tokens, temperature=SUMMARY_TEMPERATURE)
        )
    if completion.cut_off:
        raise ModelError(f"`{name}` answers, but did not finish a short summary. Choose another model.")
    return f"`{name}` answers, with a window of {window:,} tokens."


async def try_vision_model(settings: Settings, name: str) -> str:
    """Ask for a picture's colour, as some models drop a picture without a word."""
    if await asyncio.to_thread(builtin.awaits_download, name):
        return await _try_builtin_name(name)
    jpeg = io.BytesIO()
    Image.new("RGB", (64, 64), "yellow").save(jpeg, "JPEG")
    turns = [ChatMessage("user", COLOUR_QUESTION, pictures=[jpeg.getvalue()])]
    async with _models_without_fallback(settings) as models:
        completion = await models.complete(Request(model=name, turns=turns, max_tokens=describer.ANSWER_TOKENS))
    if "yellow" not in completion.text.lower():
        raise ModelError(f"`{name}` answers, but did not see a picture's colour. Choose a model that can see.")
    return f"`{name}` sees pictures."


async def try_embedder(settings: Settings) -> str:
    async with _models_without_fallback(settings) as models:
        with closing(embedder_for(settings.embedding_model, UnmeteredProvider(models))) as embedder:
            await embedder.embed(NO_GUILD, ["Hello."], urgent=True)
    return f"`{embedder.name}` works."


async def try_chroma_server(settings: Settings) -> str:
    vectors = VectorStore(StateDir(settings.state_dir).vectors, settings.chroma_url, settings.embedding_model)
    try:
        await vectors.exist(Address.of(NO_GUILD, "probe"))
    except StorageError:
        raise StorageError("The server does not answer. Start it, or correct THREADBARD_CHROMA_URL.") from None
    finally:
        await vectors.close()
    return "The server answers."


async def try_index_files(settings: Settings) -> str:
    """Write a small index under a path like the real one, without creating the state directory."""
    root = settings.state_dir
    nearest = _nearest_existing(root)
    with tempfile.TemporaryDirectory(dir=nearest) as scratch:
        vectors = VectorStore(Path(scratch) / root.relative_to(nearest), None, settings.embedding_model)
        try:
            await vectors.add(Address.of(NO_GUILD, "probe"), ["probe"], np.ones((1, 2), np.float32))
        finally:
            await vectors.close()
    return "Index files can be written."


def try_directory(settings: Settings) -> str:
    root = settings.state_dir
    nearest = _nearest_existing(root)
    if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
        raise StorageError(f"{root} cannot be written. Give it to this user, or choose another THREADBARD_STATE_DIR.")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_BYTES:
        raise StorageError(f"The disk of {root} has only {free >> 20} MB left. Free some space.")
    return f"{root}, with {free / 2**30:,.1f} GB free."


async def _try_builtin_name(name: str) -> str:
    """Check that a named model is a chat model, without downloading its weights."""
    if name == BUILTIN_MODEL:
        return "The built-in model is downloaded on first use."
    await asyncio.to_thread(builtin_files.fetch_all_but_weights, builtin_files.repo_of(name))
    return f"`{name}` is a chat model, and is downloaded on first use. Check again after that."


@asynccontextmanager
async def _models_without_fallback(settings: Settings) -> AsyncIterator[Models]:
    """The models without their fallback. A failure comes out with what the provider said."""
    models = Models(settings.model_copy(update={"fallback_model": None}))
    try:
        yield models
    except ProviderError as error:
        answer = error.last_attempt
        words = " ".join(Redactor(settings).redact(answer.words).split())[:LONGEST_QUOTE]
        if not words:
            raise
        advice = str(error).removesuffix(RUN_DOCTOR).strip()
        details = "; ".join(filter(None, [str(answer), words]))
        raise ModelError(f"{advice} The error was: {details}") from None
    finally:
        await models.close()


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))
