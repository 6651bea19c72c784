"""Asks a model what happened in some part of a story."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.errors import UnusableAnswerError
from bot.llm.failures import Fault, ProviderError
from bot.llm.models import Models
from bot.llm.request import ChatMessage, Completion, Request
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.records import Session
from bot.remedies import Remedy
from bot.settings import Settings
from bot.storage.store import Store
from bot.story.frontend import Frontend
from bot.story.permissions import reload_session
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.templates import paragraphs, templates
from bot.story.spending import Payer, Spending
from bot.story.summaries.refusals import is_refusal

MOST_WORDS = 300
WINDOW_PER_WORD = 40  # so that several summaries fit in their share of a small window too
ANSWER_TOKENS = 2000  # far more than is asked for, because a reasoning model thinks within them
INSTRUCTION_TOKENS = 200
TEMPERATURE = 0.2
JOURNAL_BILLIONS = 2.5  # of parameters, below which a model keeps no journal
UNUSABLE = {Fault.BLANK, Fault.FILTERED, Fault.ONLY_REASONING}  # asking again would only cost again

ADVICE = "Try again, or have the operator set THREADBARD_SUMMARY_MODEL."


class Summariser:
    """Makes the call for every summary, recap and journal, and accepts only an answer that is one."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        frontend: Frontend,
        loader: StoryLoader,
        models: Models,
        spending: Spending,
    ) -> None:
        self._settings = settings
        self._store = store
        self._frontend = frontend
        self._loader = loader
        self._models = models
        self._spending = spending

    def model(self, session: Session) -> str:
        """The model that writes this session's summaries."""
        return self._settings.summary_model or self._loader.model(session.setup.model)

    async def capacity(self, payer: Payer) -> int:
        """The tokens of material that one call can take. A tenth is left for quoting it."""
        window = payer.session.usable(await self._models.window(self.model(payer.session)))
        return int(_material_tokens(window) * 0.9)

    async def summarise(self, payer: Payer, brief: str, material: Sequence[str]) -> str:
        """What the material tells. If the answer is a refusal or is cut off, the fallback model is asked."""
        model = self.model(payer.session)
        window = payer.session.usable(await self._models.window(model))
        quoted = _quoted(material, _material_tokens(window), itertools.repeat(">"))
        tokens = count_tokens(quoted)
        reader_window = await self._models.window(self._loader.model(payer.session.setup.model))
        words = max(min(MOST_WORDS, reader_window // WINDOW_PER_WORD, tokens // 3), 10)
        turns = [
            ChatMessage("system", paragraphs(templates().summariser, await self._audience(payer.session))),
            ChatMessage("user", templates().material.format(text=quoted, brief=brief, words=words)),
        ]
        for name in dict.fromkeys([model, self._settings.fallback_model or model]):
            request = Request(name, turns, max_tokens=_answer_tokens(window), temperature=TEMPERATURE)
            completion = await self._ask(payer, request, tokens + INSTRUCTION_TOKENS)
            if not completion.cut_off and not is_refusal(completion.text, quoted):
                return completion.text.strip()
            payer = replace(payer, member=None)  # it is one of their replies, however many models are asked
        if completion.cut_off:
            raise UnusableAnswerError(
                f"The model's summary was cut off, so nothing was changed. {ADVICE}", Remedy.CHOOSE_MODEL
            )
        raise UnusableAnswerError(
            f"The model would not summarise the story, so nothing was changed. {ADVICE}", Remedy.CHOOSE_MODEL
        )

    async def condense(self, payer: Payer, brief: str, material: Sequence[str], tolerated: int = 0) -> str:
        """A summary that is shorter than the material. Material of up to `tolerated` tokens may stand for itself."""
        summary = await self.summarise(payer, brief, material)
        reach = await self.capacity(payer) * CHARACTERS_PER_TOKEN
        tokens = sum(count_tokens(text[:reach]) for text in material)
        if count_tokens(summary) < tokens:
            return summary
        if tokens > tolerated:
            raise UnusableAnswerError(
                f"The model's summary was no shorter than the story, so nothing was changed. {ADVICE}",
                Remedy.CHOOSE_MODEL,
            )
        return "\n".join(material)

    async def _ask(self, payer: Payer, request: Request, tokens: int) -> Completion:
        try:
            return await self._spending.complete(payer, request, tokens)
        except ProviderError as error:
            if error.last_attempt.fault in UNUSABLE:
                raise UnusableAnswerError(str(error), error.remedy) from error
            raise

    async def keeps_journal(self, session: Session) -> bool:
        """Whether the session gets a journal. A small model's lines are too often false to be worth having."""
        if not self._settings.journal:
            return False
        billions = await self._models.billions_of_parameters(self.model(session))
        return billions is None or billions >= JOURNAL_BILLIONS

    async def list_facts(self, payer: Payer, material: Sequence[str]) -> str:
        """Ask for the journal lines of some messages. A last line that was cut off is left out of the answer."""
        model, words = self.model(payer.session), templates().journal
        window = payer.session.usable(await self._models.window(model))
        marks = (f"{number}." for number in itertools.count(1))
        quoted = _quoted(material, _material_tokens(window), marks)
        turns = [
            ChatMessage("system", paragraphs(words.keeper, await self._audience(payer.session))),
            ChatMessage("user", words.request.format(text=quoted)),
        ]
        request = Request(model, turns, max_tokens=_answer_tokens(window), temperature=TEMPERATURE)
        completion = await self._spending.complete(payer, request, count_tokens(quoted) + INSTRUCTION_TOKENS)
        return completion.text.rpartition("\n")[0] if completion.cut_off else completion.text

    async def _audience(self, session: Session) -> str:
        """The line that the session's replies get, so that a model which plays a story will also summarise it."""
        async with self._store.transaction(session.guild) as db:
            setup = await self._loader.load_setup(db, await reload_session(db, session))
        if any(rule.mature for rule in setup.rules) and self._frontend.allows_mature(session):
            return templates().mature_audience
        return templates().general_audience


def _quoted(material: Sequence[str], limit: int, marks: Iterable[str]) -> str:
    """A line for each text, so that none can pass for an instruction or for another speaker's."""
    lines = (" ".join(text[: limit * CHARACTERS_PER_TOKEN].split()) for text in material)
    return clip_tokens("\n".join(f"{mark} {line}" for line, mark in zip(lines, marks, strict=False)), limit)


def _material_tokens(window: int) -> int:
    return window - _answer_tokens(window) - INSTRUCTION_TOKENS


def _answer_tokens(window: int) -> int:
    return min(ANSWER_TOKENS, window // 4)
