"""Asks a model what happened in some part of a story."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import UnusableAnswerError
from bot.llm.failures import Fault, ProviderError
from bot.llm.models import Models
from bot.llm.request import ChatMessage, Completion, Request
from bot.llm.tokens import CHARACTERS_PER_TOKEN, count_tokens
from bot.records import Message, Session
from bot.settings import Settings
from bot.storage.store import Store
from bot.story.frontend import Frontend
from bot.story.permissions import reload_session
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.templates import templates
from bot.story.spending import Payer, Spending
from bot.story.summaries.refusals import is_refusal
from bot.story.summaries.requests import (
    Material,
    RequestContext,
    instruction_tokens,
    is_sample_line,
    journal_turns,
    quoted,
    summary_turns,
)

FEWEST_WORDS, MOST_WORDS = 10, 300
TOKENS_PER_WORD = 3  # of the material, for each word of its summary
WINDOW_PER_WORD = 40  # so that several summaries fit in their share of a small window too
ANSWER_TOKENS = 2000  # far more than is asked for, because a reasoning model thinks within them
TEMPERATURE = 0.2
JOURNAL_BILLIONS = 6  # of parameters, below which a model keeps no journal; see `benchmarks.facts`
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
        return int(_material_tokens(await self._window(payer.session)) * 0.9)

    async def keeps_journal(self, session: Session) -> bool:
        """Whether the session gets a journal. A small model's lines are too often false to be worth having."""
        if not self._settings.journal:
            return False
        billions = await self._models.billions_of_parameters(self.model(session))
        return billions is None or billions >= JOURNAL_BILLIONS

    async def summarise(self, payer: Payer, brief: str, material: Material) -> str:
        """What the material tells. If the answer is a refusal or is cut off, the fallback model is asked."""
        session = payer.session
        model, window = self.model(session), await self._window(session)
        limit = _material_tokens(window)
        text = quoted(material, limit)
        reader_window = await self._models.window(self._loader.model(session.setup.model))
        words = min(MOST_WORDS, reader_window // WINDOW_PER_WORD, count_tokens(text) // TOKENS_PER_WORD)
        context = await self._context(session)
        turns = summary_turns(material, context, brief, limit=limit, words=max(words, FEWEST_WORDS))
        for name in dict.fromkeys([model, self._settings.fallback_model or model]):
            completion = await self._ask(payer, _request(name, turns, window))
            if not completion.cut_off and not is_refusal(completion.text, text):
                return completion.text.strip()
            payer = replace(payer, member=None)  # it is one of their replies, however many models are asked
        if completion.cut_off:
            raise UnusableAnswerError(f"The model's summary was cut off, so nothing was changed. {ADVICE}")
        raise UnusableAnswerError(f"The model would not summarise the story, so nothing was changed. {ADVICE}")

    async def condense(self, payer: Payer, brief: str, material: Material, tolerated: int = 0) -> str:
        """A summary that is shorter than the material. Material of up to `tolerated` tokens may stand for itself."""
        summary = await self.summarise(payer, brief, material)
        texts = list(map(str, material))
        reach = await self.capacity(payer) * CHARACTERS_PER_TOKEN
        tokens = sum(count_tokens(text[:reach]) for text in texts)
        if count_tokens(summary) < tokens:
            return summary
        if tokens > tolerated:
            raise UnusableAnswerError(
                f"The model's summary was no shorter than the story, so nothing was changed. {ADVICE}"
            )
        return "\n".join(texts)

    async def list_facts(self, payer: Payer, messages: Sequence[Message]) -> str:
        """Ask for the journal lines of some messages. The answer lacks a line that was cut off or is the sample."""
        session = payer.session
        window = await self._window(session)
        turns = journal_turns(messages, await self._context(session), limit=_material_tokens(window))
        completion = await self._ask(payer, _request(self.model(session), turns, window))
        lines = completion.text.split("\n")
        if completion.cut_off:
            lines.pop()
        return "\n".join(line for line in lines if not is_sample_line(line))

    async def _ask(self, payer: Payer, request: Request) -> Completion:
        try:
            return await self._spending.complete(payer, request, request.estimate_prompt_tokens())
        except ProviderError as error:
            if error.last_attempt.fault in UNUSABLE:
                raise UnusableAnswerError(str(error)) from error
            raise

    async def _window(self, session: Session) -> int:
        return session.usable_tokens(await self._models.window(self.model(session)))

    async def _context(self, session: Session) -> RequestContext:
        async with self._store.transaction(session.guild) as db:
            setup = await self._loader.load_setup(db, await reload_session(db, session))
        is_mature = any(rule.mature for rule in setup.rules) and self._frontend.allows_mature(session)
        return RequestContext(
            audience=templates().mature_audience if is_mature else templates().general_audience,
            narrators={name for character in setup.cast if character.is_narrator for name in character.names},
        )


def _request(model: str, turns: Sequence[ChatMessage], window: int) -> Request:
    return Request(model, turns, max_tokens=_answer_tokens(window), temperature=TEMPERATURE, restates_prompt=True)


def _material_tokens(window: int) -> int:
    """What the answer and the instructions leave. A tiny window is overrun rather than given nothing to read."""
    return max(window - _answer_tokens(window) - instruction_tokens(), window // 4)


def _answer_tokens(window: int) -> int:
    return min(ANSWER_TOKENS, window // 4)
