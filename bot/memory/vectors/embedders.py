"""Turns texts into vectors, on this machine or through a provider."""

import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import regex
from numpy.typing import NDArray

from bot.errors import ModelError
from bot.llm.hub import fetch
from bot.llm.models import Models
from bot.memory.worker import Worker
from bot.settings import LOCAL_EMBEDDER

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Matrix = NDArray[np.float32]  # a row for each text

REPO = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
MAX_TOKENS = 256

_LATIN, _LETTER = regex.compile(r"\p{Latin}"), regex.compile(r"\p{L}")


class Provider(Protocol):
    """Makes hosted embeddings on a server's behalf. It raises LimitError when that server may spend no more."""

    async def embed(self, guild: int, model: str, texts: Sequence[str]) -> list[list[float]]: ...


class UnmeteredProvider:
    """Makes hosted embeddings without counting them against any limit."""

    def __init__(self, models: Models) -> None:
        self._models = models

    async def embed(self, guild: int, model: str, texts: Sequence[str]) -> list[list[float]]:
        return await self._models.embed(model, texts)


class HostedEmbedder:
    """An embedding model that litellm calls."""

    concurrent_searches = 32

    def __init__(self, provider: Provider, name: str) -> None:
        self._provider = provider
        self.name = name

    async def embed(self, guild: int, texts: Sequence[str], *, urgent: bool) -> Matrix:
        return np.array(await self._provider.embed(guild, self.name, texts), np.float32)

    def understands(self, text: str) -> bool:
        return True

    def load(self) -> None:
        """There is nothing to load."""

    def close(self) -> None:
        """The provider's connections belong to its owner."""


class LocalEmbedder:
    """A small English model that runs in this process."""

    name = REPO
    concurrent_searches = 4

    def __init__(self) -> None:
        self._foreground, self._background = Worker("embed-query"), Worker("embed-index")
        self._loading = threading.Lock()
        self._model: tuple[Tokenizer, Any] | None = None

    async def embed(self, guild: int, texts: Sequence[str], *, urgent: bool) -> Matrix:
        """Urgent texts never queue behind the others."""
        return await (self._foreground if urgent else self._background).run(self._embed, texts)

    def understands(self, text: str) -> bool:
        """To this model all texts in another script look alike, and that likeness would bury the keywords."""
        if text.isascii():
            return text.lower() != text.upper()  # it has a letter
        return 2 * len(_LATIN.findall(text)) > len(_LETTER.findall(text))

    def load(self) -> "tuple[Tokenizer, Any]":
        with self._loading:
            self._model = self._model or _load()
            return self._model

    def close(self) -> None:
        self._foreground.close()
        self._background.close()

    def _embed(self, texts: Sequence[str]) -> Matrix:
        tokenizer, session = self.load()
        vectors = []
        for text in texts:  # one at a time, as a quantised model's output depends on the rest of its batch
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors.append(session.run(None, inputs)[0][0].mean(axis=0))
        return np.array(vectors, np.float32)


Embedder = HostedEmbedder | LocalEmbedder


def embedder_for(model: str, provider: Provider) -> Embedder:
    return LocalEmbedder() if model == LOCAL_EMBEDDER else HostedEmbedder(provider, model)


def _load() -> "tuple[Tokenizer, Any]":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    folder = fetch(REPO, [WEIGHTS, TOKENIZER])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # more would spin, on cores that the replies need
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        session = onnxruntime.InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        advice = f"The files of {REPO} are damaged. The operator should delete them from the Hugging Face cache."
        raise ModelError(advice) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer, session
