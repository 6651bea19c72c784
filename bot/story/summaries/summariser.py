"""Asks a model what happened in some part of a story."""

from collections.abc import Sequence

from bot.errors import ModelError
from bot.llm.models import Models
from bot.llm.request import ChatMessage, Request
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.settings import Settings
from bot.story.prompt.context import StoryLoader
from bot.story.prompt.templates import templates
from bot.story.spending import Payer, Spending

MOST_WORDS = 300
WINDOW_PER_WORD = 40  # so that several summaries fit in their share of a small window too
ANSWER_TOKENS = 2000  # far more than is asked for, because a reasoning model thinks within them
INSTRUCTION_TOKENS = 200


class Summariser:
    def __init__(self, settings: Settings, loader: StoryLoader, models: Models, spending: Spending) -> None:
        self._settings = settings
        self._loader = loader
        self._models = models
        self._spending = spending

    async def capacity(self, payer: Payer) -> int:
        """The tokens of material that one call can take. A tenth is left for quoting it."""
        window = await self._models.window(self._model(payer))
        return int((window - _answer_tokens(window) - INSTRUCTION_TOKENS) * 0.9)

    async def summarise(self, payer: Payer, brief: str, material: Sequence[str]) -> str:
        model = self._model(payer)
        window = await self._models.window(model)
        quoted = _quoted(material, window - _answer_tokens(window) - INSTRUCTION_TOKENS)
        tokens = count_tokens(quoted)
        reader_window = await self._models.window(self._loader.model(payer.session.setup.model))
        words = max(min(MOST_WORDS, reader_window // WINDOW_PER_WORD, tokens // 3), 10)
        question = templates().material.format(text=quoted, brief=brief, words=words)
        request = Request(
            model,
            [ChatMessage("system", templates().summariser), ChatMessage("user", question)],
            _answer_tokens(window),
            0.2,
        )
        completion = await self._spending.complete(payer, request, tokens + INSTRUCTION_TOKENS)
        if completion.cut_off:
            raise ModelError("The model's summary was cut off, so nothing was changed. Try again.")
        return completion.text.strip()

    async def condense(self, payer: Payer, brief: str, material: Sequence[str], tolerated: int = 0) -> str:
        """A summary that is worth having in place of the material. Up to `tolerated` tokens may stand for itself."""
        summary = await self.summarise(payer, brief, material)
        reach = await self.capacity(payer) * CHARACTERS_PER_TOKEN
        tokens = sum(count_tokens(text[:reach]) for text in material)
        if count_tokens(summary) < tokens:
            return summary
        if tokens > tolerated:
            raise ModelError("The model's summary was no shorter than the story, so nothing was changed. Try again.")
        return "\n".join(material)

    def _model(self, payer: Payer) -> str:
        return self._settings.summary_model or self._loader.model(payer.session.setup.model)


def _quoted(material: Sequence[str], limit: int) -> str:
    """A line for each text, so that none can pass for an instruction or for another speaker's."""
    lines = (" ".join(text[: limit * CHARACTERS_PER_TOKEN].split()) for text in material)
    return clip_tokens("\n".join(f"> {line}" for line in lines), limit)


def _answer_tokens(window: int) -> int:
    return min(ANSWER_TOKENS, window // 4)
