"""Writes one reply: begins it, streams it, and saves it if what it read still stands."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.errors import ContextOverflowError, LimitError, ModelError, ThreadbardError, explain
from bot.records import Message, MessageState, ReplyKind, Session
from bot.storage.store import Store
from bot.story.background.refresh import Background
from bot.story.frontend import Failure, Frontend, ReplyView
from bot.story.messages import with_new_take, with_text
from bot.story.prompt.builder import Prompt, PromptBuilder, PromptOptions
from bot.story.prompt.inspection import Inspection
from bot.story.prompt.loader import StoryLoader
from bot.story.replies.beginning import Beginning, NoSpeakerError, begin
from bot.story.replies.display import ReplyDisplay
from bot.story.replies.slots import ReplySlots
from bot.story.replies.speaker_filter import SpeakerFilter
from bot.story.replies.state import ReplyAttempt, ReplyRequest, ReplyState
from bot.story.replies.text import joined, with_names
from bot.story.spending import Payer, Spending
from bot.story.summaries.trimming import Trimming

SHORTER_PROMPTS = 3  # that are tried when the model finds one too long
LONG_WAIT_SECONDS = 8.0  # for a reply's first words, after which players can stop it


class _OutOfTurnError(Exception):
    """The model has begun to speak for someone else."""


class _DraftLeftError(Exception):
    """An earlier reply was left half shown."""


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
        trimming: Trimming,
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
        self._trimming = trimming
        self._spending = spending
        self._slots = slots
        self._background = background
        self._inspection = inspection

    async def write(self, state: ReplyState, attempt: ReplyAttempt) -> None:
        """Write the reply. A failure is explained in the front end, and never enters the story."""
        try:
            await self._frontend.require_open(state.session)
            async with state.reply_lock:
                try:
                    await self._write(state.session, attempt)
                except _DraftLeftError:
                    await self._display.recover(state.session)
                    await self._write(state.session, attempt)
        except Exception as error:
            attempt.written = True
            await self.report(state.session, attempt.request, error)

    async def report(self, session: Session, request: ReplyRequest, error: Exception) -> None:
        """Tell the thread why no reply came. A member's posts hear of a limit only once a day."""
        reason = explain(error)
        is_repeat = isinstance(error, LimitError) and not self._spending.should_tell(session.guild, request.member)
        if is_repeat and not request.explicit:
            return
        last_reply = 0
        with suppress(Exception):  # the failure to report may be the database's
            async with self._store.transaction(session.guild) as db:
                last_reply = await db.messages.last_reply(session.id)
        remedy = error.remedy if isinstance(error, ThreadbardError) else None
        await self._frontend.notify(
            session, Failure(reason=reason, kind=request.kind, message=last_reply, remedy=remedy)
        )

    async def _write(self, known: Session, attempt: ReplyAttempt) -> None:
        if attempt.interrupted:
            return
        try:
            async with self._store.transaction(known.guild, is_small=True) as db:
                session = await db.sessions.get(known.id)
                if not session or session.thread is None:
                    return
                if await db.drafts.of(session.id):
                    raise _DraftLeftError
                await db.sessions.touch(session.id, asked_by=None)
                beginning = await begin(db, self._loader, session, attempt.request)
                if not beginning:
                    return
                attempt.message = beginning.message.id
        except NoSpeakerError:
            self._store.defer(known.guild, lambda db: db.sessions.touch(known.id, asked_by=None))
            raise
        attempt.request = replace(attempt.request, kind=beginning.kind)
        await self._stream_and_save(beginning, attempt)

    async def _stream_and_save(self, beginning: Beginning, attempt: ReplyAttempt) -> None:
        session, message = beginning.story.session, beginning.message
        portrait_url = beginning.speaker.cast_member.portrait_url
        saved = None
        try:
            attempt.view = view = await self._display.open(session, message, portrait_url, beginning.anchors)
            output = _Output(view, start=message.text if beginning.kind is ReplyKind.CONTINUE else "")
            long_wait = asyncio.get_running_loop().call_later(LONG_WAIT_SECONDS, view.offer_stop, message.text)
            try:
                await attempt.run(self._generate(beginning, attempt, output))
            finally:
                long_wait.cancel()
            if attempt.text and not attempt.interrupted:
                saved = await self._save(beginning, attempt)
        except Exception:
            with suppress(Exception):  # the draft stays, and the next reply puts it right
                await self._display.show_stored(session, message.id, attempt.view)
            raise
        if saved and attempt.prompt:
            if output.is_cut:
                view.mark_cut()
            await self._display.finish(session, saved, view, message)
            attempt.has_next_speaker = bool(beginning.next_speakers) and not attempt.stopped
            self._background.schedule_after_reply(attempt.prompt.layout, saved)
        else:
            async with self._store.transaction(session.guild) as db:
                attempt.written = attempt.stopped or not await db.drafts.of(session.id)
            await self._display.show_stored(session, message.id, view)

    async def _generate(self, beginning: Beginning, attempt: ReplyAttempt, output: _Output) -> None:
        session = beginning.story.session
        options = PromptOptions(
            direction=attempt.request.direction,
            continuing=beginning.kind is ReplyKind.CONTINUE,
            mature=self._frontend.allows_mature(session),
            with_secret=True,
        )
        async with self._slots.hold(session.guild, lambda: self._frontend.waiting(session)):
            for tries_left in reversed(range(SHORTER_PROMPTS + 1)):
                layout = await self._trimming.for_reply(
                    beginning.story, beginning.speaker, options, beginning.reads_before
                )
                attempt.prompt = await self._prompts.compose(layout, options)
                self._inspection.note(attempt.prompt)
                try:
                    await self._stream(attempt.prompt, attempt, output)
                    return
                except ContextOverflowError:
                    if not tries_left:
                        raise
                    options = replace(options, ceiling=attempt.prompt.smaller_ceiling)

    async def _stream(self, prompt: Prompt, attempt: ReplyAttempt, output: _Output) -> None:
        story = prompt.layout.story
        speaker_filter = SpeakerFilter(own=story.setup.speaker.names, others=story.names_of_others)

        def on_text(text: str, finished: bool = False) -> None:
            text = with_names(text, char=story.setup.name, user=story.user, finished=finished)
            attempt.text, output.is_cut = speaker_filter.apply(text, finished=finished)
            if output.is_cut:
                raise _OutOfTurnError
            if attempt.text and not finished:
                output.view.update(story.setup.character.name, joined(output.start, attempt.text))

        with suppress(_OutOfTurnError):
            payer = Payer(story.session, attempt.request.member)
            completion = await self._spending.complete(payer, prompt.request, prompt.tokens, on_text)
            on_text(completion.text, finished=True)
        if not attempt.text:
            raise ModelError(f"The model wrote no words of {story.setup.name}'s own. Try again.")

    async def _save(self, beginning: Beginning, attempt: ReplyAttempt) -> Message | None:
        """Store the text under its speaker's name. None if the reply, or a message that it read, has changed."""
        session, speaker = beginning.story.session, beginning.speaker.card.name
        if beginning.kind is ReplyKind.REROLL:
            message = with_new_take(beginning.message, speaker, attempt.text)
        else:
            message = replace(beginning.message, speaker=speaker, state=MessageState.LIVE)
            message = with_text(message, joined(message.text, attempt.text))
        next_speakers = () if attempt.stopped else beginning.next_speakers
        async with self._store.transaction(session.guild, is_small=True) as db:
            if not await db.derived.stand(beginning.sources) or not await db.drafts.mark_saved(session.id):
                attempt.interrupted = True
                return None
            await db.messages.save(message)
            if beginning.kind is ReplyKind.REROLL:
                await db.anchors.drop_elsewhere(message.id, session.thread)
            if next_speakers or session.speakers_due:
                await db.sessions.set_speakers_due(session.id, next_speakers, attempt.request.member)
        attempt.written = True
        return message
