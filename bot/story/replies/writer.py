"""Writes one reply: reserves its place, streams it, and saves it if what it read still stands."""

from contextlib import suppress
from dataclasses import replace

from bot.errors import ContextOverflowError, LimitError, ModelError, explain
from bot.records import Anchor, Message, Role, Session, State, Task
from bot.storage.store import Store
from bot.story.background.refresh import Upkeep
from bot.story.frontend import Failure, Screen, Stage
from bot.story.messages import Stamp, new_turn, reworded, with_new_take
from bot.story.prompt.builder import Cue, Prompt, Prompts
from bot.story.prompt.context import Stories
from bot.story.prompt.inspection import Receipts
from bot.story.replies.display import Screens
from bot.story.replies.slots import Admission
from bot.story.replies.speaker_filter import VoiceFilter, joined
from bot.story.replies.state import Attempt, Order, Table
from bot.story.spending import Payer, Spending

SHRINKS = 3


class _OutOfTurnError(Exception):
    """The model has begun a player's line."""


class Writer:
    def __init__(
        self,
        store: Store,
        stage: Stage,
        screens: Screens,
        stories: Stories,
        prompts: Prompts,
        spending: Spending,
        admission: Admission,
        upkeep: Upkeep,
        receipts: Receipts,
    ) -> None:
        self._store = store
        self._stage = stage
        self._screens = screens
        self._stories = stories
        self._prompts = prompts
        self._spending = spending
        self._admission = admission
        self._upkeep = upkeep
        self._receipts = receipts

    async def write(self, table: Table, attempt: Attempt) -> None:
        """A failure is explained on the stage, and never enters the story."""
        try:
            mature = await self._stage.prepare(table.session)
            async with table.floor:
                await self._screens.recover(table.session)
                if not attempt.interrupted and (begun := await self._begin(table.session, attempt)):
                    await self._perform(*begun, attempt, mature)
        except Exception as error:
            attempt.written = True
            await self.report(table.session, attempt.order, error)

    async def report(self, session: Session, order: Order, error: Exception) -> None:
        reason, last_reply = explain(error), 0
        is_repeat = isinstance(error, LimitError) and not self._spending.should_tell(session.guild, order.member)
        if order.explicit or not is_repeat:
            with suppress(Exception):  # the failure to report may be the database's
                async with self._store.open(session.guild) as db:
                    last_reply = await db.messages.last_reply(session.id)
            await self._stage.notify(session, Failure(reason, order.task, last_reply))

    async def _begin(self, known: Session, attempt: Attempt) -> tuple[Session, Message, list[Anchor]] | None:
        """A new reply gets its row first, so that it stands after exactly the messages that it reads."""
        order = attempt.order
        async with self._store.open(known.guild) as db:
            session = await db.sessions.get(known.id)
            if not session or session.thread is None:
                return None
            await db.sessions.touch(session.id, asked_by=None)
            last = await db.messages.last(session.id)
            if order.task is not Task.ANSWER:
                if not last or Stamp.of(last) != order.stamp:
                    return None
                message, anchors = last, await db.anchors.of(last.id, session.thread)
                last = await db.messages.last(session.id, before=last.id) or last
            elif order.explicit or (last and last.role is not Role.CHARACTER):
                name = (await self._stories.cast(db, session.setup)).character.name
                message = await db.messages.add(session.id, new_turn(Role.CHARACTER, name, "", state=State.WRITING))
                anchors = []
            else:
                return None
            if last and last.id < session.live_from:  # all that came after it has been deleted
                await db.chapters.reopen(session.id, last.id)
            await db.drafts.open(session.id, message.id, order.task)
            attempt.message = message.id
        return session, message, anchors

    async def _perform(
        self, session: Session, message: Message, anchors: list[Anchor], attempt: Attempt, mature: bool
    ) -> None:
        order, saved = attempt.order, None
        continuing = order.task is Task.CONTINUE
        cue = Cue(message.id + continuing, order.direction, continuing, mature)
        try:
            attempt.screen = screen = await self._screens.open(session, message, anchors)
            await attempt.run(self._generate(session, cue, attempt, screen, message.text if continuing else ""))
            if attempt.text and not attempt.interrupted:
                saved = await self._save(session, message, attempt)
        except Exception:
            with suppress(Exception):  # the draft stays, and the next reply settles it
                await self._screens.settle(session, message.id, attempt.screen)
            raise
        if saved and attempt.prompt:
            await self._screens.finish(session, saved, screen, message)
            self._upkeep.after(attempt.prompt.layout, saved)
        else:
            async with self._store.open(session.guild) as db:
                attempt.written = attempt.stopped or not await db.drafts.of(session.id)
            await self._screens.settle(session, message.id, screen)

    async def _generate(self, session: Session, cue: Cue, attempt: Attempt, screen: Screen, start: str) -> None:
        async with self._admission.place(session.guild, lambda: self._stage.waiting(session)):
            for shrinks_left in reversed(range(SHRINKS + 1)):
                attempt.prompt = prompt = await self._prompts.build(session, cue)
                self._receipts.note(prompt)
                try:
                    await self._stream(prompt, attempt, screen, start)
                    return
                except ContextOverflowError:
                    if not shrinks_left:
                        raise
                    cue = replace(cue, ceiling=prompt.smaller_ceiling)

    async def _stream(self, prompt: Prompt, attempt: Attempt, screen: Screen, start: str) -> None:
        story = prompt.layout.story
        voice = VoiceFilter(story)

        def hear(text: str, finished: bool = False) -> None:
            attempt.text, out_of_turn = voice.hear(text, finished=finished)
            if out_of_turn:
                raise _OutOfTurnError
            if attempt.text and not finished:
                screen.update(joined(start, attempt.text))

        with suppress(_OutOfTurnError):
            payer = Payer(story.session, attempt.order.member)
            hear((await self._spending.complete(payer, prompt.request, prompt.tokens, hear)).text, finished=True)
        if not attempt.text:
            raise ModelError(f"The model wrote no words of {story.cast.name}'s own. Try again.")

    async def _save(self, session: Session, message: Message, attempt: Attempt) -> Message | None:
        if attempt.order.task is Task.REROLL:
            message = with_new_take(message, attempt.text)
        else:
            message = reworded(replace(message, state=State.LIVE), joined(message.text, attempt.text))
        async with self._store.open(session.guild) as db:
            if not await db.drafts.mark_saved(session.id):
                attempt.interrupted = True
                return None
            await db.messages.save(message)
            if attempt.order.task is Task.REROLL:
                await db.anchors.drop_elsewhere(message.id, session.thread)
        attempt.written = True
        return message
