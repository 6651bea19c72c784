"""Asks a model what a picture shows."""

from bot.errors import UnusableAnswerError
from bot.llm.models import Models
from bot.llm.request import ChatMessage, Request
from bot.llm.tokens import clip_tokens
from bot.records import Session
from bot.settings import Settings
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.templates import fill, templates
from bot.story.spending import Payer, Spending
from bot.story.summaries.refusals import declines

ANSWER_TOKENS = 600  # more than is kept, because a reasoning model thinks within them
DESCRIPTION_TOKENS = 200
REFUSAL_LENGTH = 160  # a longer answer that declines something, such as naming a face, still describes the rest
TEMPERATURE = 0.2

# What a picture says must pass neither for an aside of the player's, nor for an instruction of ours.
_WITHOUT_BRACKETS = str.maketrans("", "", "()[]（）")


class Describer:
    """Makes the one call for a picture. The model is sent nothing of the story."""

    def __init__(self, settings: Settings, loader: StoryLoader, models: Models, spending: Spending) -> None:
        self._settings = settings
        self._loader = loader
        self._models = models
        self._spending = spending

    async def model(self, session: Session) -> str | None:
        """The model that describes the session's pictures, if there is one."""
        if self._settings.vision_model:
            return self._settings.vision_model
        own = self._loader.model(session.setup.model)
        return own if await self._models.can_see(own) else None

    async def describe(self, payer: Payer, model: str, jpeg: bytes) -> str:
        """The line that stands for the picture in its post. Raises ModelError or LimitError."""
        words = templates().picture
        turns = [ChatMessage("user", words.request, pictures=[jpeg])]
        request = Request(model, turns, max_tokens=ANSWER_TOKENS, temperature=TEMPERATURE)
        completion = await self._spending.complete(payer, request, request.estimate_prompt_tokens())
        text = " ".join(completion.text.translate(_WITHOUT_BRACKETS).split())
        if not text or (len(text) < REFUSAL_LENGTH and declines(text, material="")):
            raise UnusableAnswerError("The model would not describe it.")
        return fill(words.described, clip_tokens(text, DESCRIPTION_TOKENS))
