"""Writes one reply: reserves its place, streams it, and saves it if what it read still stands."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.errors import ContextOverflowError, LimitError, ModelError, explain
from bot.records import Anchor, Message, MessageState, ReplyKind, Role, Session
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.frontend import Failure, Frontend, ReplyView
from bot.story.messages import ReplyVersion, new_message, with_new_take, with_text
from bot.story.prompt.builder import Prompt, PromptBuilder, PromptOptions
from bot.story.prompt.context import StoryLoader
from bot.story.prompt.inspection import Inspection
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.slots import ReplySlots
from bot.story.replies.speaker_filter import SpeakerFilter
from bot.story.replies.state import ReplyAttempt, ReplyRequest, ReplyState
from bot.story.replies.text import joined, with_names
from bot.story.spending import Payer, Spending

SHRINKS = 3
LONG_WAIT_SECONDS = 8.0  # for a reply's first words, after which players can stop it


class _OutOfTurnError(Exception):
    """The model has begun to speak for someone else."""


@dataclass(slots=True)
class _Output:
    """Where the model's text goes as it arrives."""

    view: ReplyView
    start: str  # the text that it continues
    is_cut: bool = False


class ReplyWriter:
    """Carries out one attempt at a reply."""

    def __init__(
        self,
        store: Store,
        frontend: Frontend,
        display: ReplyDisplay,
        loader: StoryLoader,
        prompts: PromptBuilder,
        spending: Spending,
        slots: ReplySlots,
        background: Background,
        inspection: Inspection,
    ) -> None:
        self._store = store
        self._frontend = frontend
        self._display = display
        self._loader = loader
        self._prompts = prompts
        self._spending = spending
        self._slots = slots
        self._background = background
        self._inspection = inspection

    async def write(self, state: ReplyState, attempt: ReplyAttempt) -> None:
        """A failure is explained in the front end, and never enters the story."""
        try:
            mature = await self._frontend.prepare(state.session)
            async with state.reply_lock:
                await self._display.recover(state.session)
                if not attempt.interrupted and (begun := await self._begin(state.session, attempt)):
                    await self._perform(*begun, attempt, mature)
        except Exception as error:
            attempt.written = True
            await self.report(state.session, attempt.order, error)

    async def report(self, session: Session, order: ReplyRequest, error: Exception) -> None:
        reason, last_reply = explain(error), 0
        is_repeat = isinstance(error, LimitError) and not self._spending.should_tell(session.guild, order.member)
        if order.explicit or not is_repeat:
            with suppress(Exception):  # the failure to report may be the database's
                async with self._store.transaction(session.guild) as db:
                    last_reply = await db.messages.last_reply(session.id)
            await self._frontend.notify(session, Failure(reason, order.task, last_reply))

    async def _begin(self, known: Session, attempt: ReplyAttempt) -> tuple[Session, Message, list[Anchor]] | None:
        """A new reply gets its row first, so that it stands after exactly the messages that it reads."""
        order = attempt.order
        async with self._store.transaction(known.guild) as db:
            session = await db.sessions.get(known.id)
            if not session or session.thread is None:
                return None
            await db.sessions.touch(session.id, asked_by=None)
            last = await db.messages.last(session.id)
            setup = await self._loader.load_setup(db, session.setup)
            if order.task is not ReplyKind.ANSWER and (not last or ReplyVersion.of(last) != order.version):
                return None
            if order.task is ReplyKind.CONTINUE and last and last.speaker not in setup.names:
                # Another character goes on in a reply of their own.
                attempt.order = order = replace(order, task=ReplyKind.ANSWER)
            if last and order.task is not ReplyKind.ANSWER:
                message, anchors = last, await db.anchors.of(last.id, session.thread)
                last = await db.messages.last(session.id, before=last.id) or last
            elif order.explicit or (last and last.role is not Role.CHARACTER):
                blank = new_message(Role.CHARACTER, setup.character.name, "", state=MessageState.WRITING)
                message = await db.messages.add(session.id, blank)
                anchors = []
            else:
                return None
            if last and last.id < session.live_from:  # all that came after it has been deleted
                await db.chapters.reopen(session.id, last.id)
            await db.drafts.open(session.id, message.id, order.task)
            attempt.message = message.id
        return session, message, anchors

    async def _perform(
        self, session: Session, message: Message, anchors: list[Anchor], attempt: ReplyAttempt, mature: bool
    ) -> None:
        order, saved = attempt.order, None
        continuing = order.task is ReplyKind.CONTINUE
        options = PromptOptions(message.id + continuing, order.direction, continuing, mature)
        try:
            attempt.view = view = await self._display.open(session, message, anchors)
            output = _Output(view, start=message.text if continuing else "")
            long_wait = asyncio.get_running_loop().call_later(LONG_WAIT_SECONDS, view.offer_stop, message.text)
            try:
                await attempt.run(self._generate(session, options, attempt, output))
            finally:
                long_wait.cancel()
            if attempt.text and attempt.prompt and not attempt.interrupted:
                saved = await self._save(session, message, attempt, attempt.prompt.layout.story.setup.character.name)
        except Exception:
            with suppress(Exception):  # the draft stays, and the next reply settles it
                await self._display.settle(session, message.id, attempt.view)
            raise
        if saved and attempt.prompt:
            if output.is_cut:
                view.mark_cut()
            await self._display.finish(session, saved, view, message)
            self._background.after(attempt.prompt.layout, saved)
        else:
            async with self._store.transaction(session.guild) as db:
                attempt.written = attempt.stopped or not await db.drafts.of(session.id)
            await self._display.settle(session, message.id, view)

    async def _generate(self, session: Session, options: PromptOptions, attempt: ReplyAttempt, output: _Output) -> None:
        async with self._slots.place(session.guild, lambda: self._frontend.waiting(session)):
            for shrinks_left in reversed(range(SHRINKS + 1)):
                attempt.prompt = prompt = await self._prompts.build(session, options)
                self._inspection.note(prompt)
                try:
                    await self._stream(prompt, attempt, output)
                    return
                except ContextOverflowError:
                    if not shrinks_left:
                        raise
                    options = replace(options, ceiling=prompt.smaller_ceiling)

    async def _stream(self, prompt: Prompt, attempt: ReplyAttempt, output: _Output) -> None:
        story = prompt.layout.story
        speaker_filter = SpeakerFilter(own=story.setup.names, others=story.player_names)

        def on_text(text: str, finished: bool = False) -> None:
            text = with_names(text, char=story.setup.name, user=story.user, finished=finished)
            attempt.text, output.is_cut = speaker_filter.apply(text, finished=finished)
            if output.is_cut:
                raise _OutOfTurnError
            if attempt.text and not finished:
                output.view.update(story.setup.character.name, joined(output.start, attempt.text))

        with suppress(_OutOfTurnError):
            payer = Payer(story.session, attempt.order.member)
            completion = await self._spending.complete(payer, prompt.request, prompt.tokens, on_text)
            on_text(completion.text, finished=True)
        if not attempt.text:
            raise ModelError(f"The model wrote no words of {story.setup.name}'s own. Try again.")

    async def _save(self, session: Session, message: Message, attempt: ReplyAttempt, speaker: str) -> Message | None:
        """Store the text under the name of the character whom the model was asked to play."""
        if attempt.order.task is ReplyKind.REROLL:
            message = with_new_take(message, speaker, attempt.text)
        else:
            message = replace(message, speaker=speaker, state=MessageState.LIVE)
            message = with_text(message, joined(message.text, attempt.text))
        async with self._store.transaction(session.guild) as db:
            if not await db.drafts.mark_saved(session.id):
                attempt.interrupted = True
                return None
            await db.messages.save(message)
            if attempt.order.task is ReplyKind.REROLL:
                await db.anchors.drop_elsewhere(message.id, session.thread)
        attempt.written = True
        return message
