"""Gets a built-in model ready while the players read, since loading it and reading a prompt take it many seconds."""

from contextlib import suppress
from dataclasses import replace

from bot.errors import ThreadbardError
from bot.llm.models import Models
from bot.records import Session
from bot.settings import is_builtin
from bot.story.frontend import Frontend
from bot.story.prompt.builder import PromptBuilder, PromptOptions
from bot.story.prompt.loader import StoryLoader
from bot.tasks import Tasks


class Preloader:
    """Has a session's built-in model read the story so far, so that the first reply has only the post left to read."""

    def __init__(self, frontend: Frontend, loader: StoryLoader, prompts: PromptBuilder, models: Models) -> None:
        self._frontend = frontend
        self._loader = loader
        self._prompts = prompts
        self._models = models
        self._tasks = Tasks()

    def start(self, session: Session) -> None:
        if is_builtin(self._loader.model(session.setup.model)):
            self._tasks.start(self._preload(session))

    async def close(self) -> None:
        await self._tasks.close()

    async def _preload(self, session: Session) -> None:
        options = PromptOptions(mature=self._frontend.allows_mature(session), with_secret=True)
        with suppress(ThreadbardError):  # the first reply explains it
            story = await self._prompts.read(session)
            as_if_posted = [replace(player, has_character=True) for player in story.players]  # a first post lists them
            prompt = await self._prompts.build_from(replace(story, players=as_if_posted), options)
            await self._models.preload(prompt.request)
