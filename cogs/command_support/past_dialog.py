"""`/session new here` in a thread that has posts: ask, read them, and report."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import Interaction

from bot.errors import ForbiddenError
from bot.records import Thread
from bot.story.engine import Engine
from bot.story.sessions.lifecycle import SessionOptions
from bot.story.transcript.thread_past import TakenIn
from bot.tasks import Tasks, cancel
from bot.text import counted
from cogs.command_support.access import actor_of
from cogs.command_support.opening import SessionOpener
from cogs.command_support.progress import PROGRESS_SECONDS, follow_memory, memory_line
from cogs.intake.past_reader import MOST_MESSAGES, PastReader
from cogs.intake.queue import Intake
from cogs.ui.answers import answer, edit_answer, reason
from cogs.ui.cards import card
from cogs.ui.markup import alert
from cogs.ui.views import MemberView

QUESTION = "Take in this thread's posts as the story's past?"
DETAIL = (
    f"**Confirm** reads the latest {MOST_MESSAGES:,} messages, and leaves out table talk and bots. Everyone's posts "
    "are stored and sent to the model. Editing or deleting one changes the story, as with a new post.\n\n"
    "**Cancel** starts the story without them."
)
READING = "Reading this thread: {} so far. You can go on posting."


class PastDialog:
    """Begins a session in a member's own thread, with or without the posts that are there."""

    def __init__(self, engine: Engine, opener: SessionOpener, intake: Intake, background: Tasks) -> None:
        self._engine = engine
        self._opener = opener
        self._intake = intake
        self._background = background

    async def begin(
        self,
        interaction: Interaction,
        options: SessionOptions,
        require_thread: Callable[[Interaction], Awaitable[discord.Thread]],
    ) -> None:
        """Begin at once if there is nothing to take in. `require_thread` checks rights, so it runs on a press too."""
        thread = await require_thread(interaction)
        if not interaction.permissions.read_message_history or not await self._intake.may_have_posts(thread):
            await answer(interaction, await self._begin_without_past(interaction, thread, options))
            return
        await self._engine.sessions.check(actor_of(interaction), options)
        view = MemberView(interaction, in_place=True)

        async def confirmed(press: Interaction) -> None:
            view.require_first_press()
            await self._begin_with_past(press, await require_thread(press), options)

        async def cancelled(press: Interaction) -> None:
            view.require_first_press()
            await edit_answer(press, await self._begin_without_past(press, await require_thread(press), options))

        view.add_button("Confirm", confirmed, discord.ButtonStyle.primary)
        view.add_button("Cancel", cancelled)
        await answer(interaction, embed=card(QUESTION, DETAIL), view=view)

    async def _begin_without_past(
        self, interaction: Interaction, thread: discord.Thread, options: SessionOptions
    ) -> str:
        """Return what to tell the member."""
        session = await self._engine.sessions.new(actor_of(interaction), options)
        await self._opener.begin_in(thread, session)
        return f"Session `{session.id}` begins in {thread.mention}."

    async def _begin_with_past(self, press: Interaction, thread: discord.Thread, options: SessionOptions) -> None:
        if not press.permissions.read_message_history:
            raise ForbiddenError("You cannot read this thread's history, so you cannot take it into a story either.")
        try:
            async with self._intake.reading_past(thread) as reader:
                taken = await self._take_in(press, thread, options, reader)
                await self._opener.post_card(thread, taken.session, None, _announcement(taken))
                await self._engine.replies.present(taken.session)
        except Exception as error:
            await edit_answer(press, alert(reason(error)))  # in the place of the progress
            return
        text = _report(taken, reader)
        progress = await self._engine.background.progress(taken.session)
        await edit_answer(press, text + memory_line(progress))
        self._background.start(follow_memory(self._engine, press, taken.session, text, progress))

    async def _take_in(
        self, press: Interaction, thread: discord.Thread, options: SessionOptions, reader: PastReader
    ) -> TakenIn:
        await edit_answer(press, READING.format("nothing"))
        showing = self._background.start(_show_reading(press, reader))
        try:
            record = Thread(id=thread.id, session="", seen=reader.last)
            return await self._engine.thread_past.take_in(actor_of(press), options, record, reader.pages())
        finally:
            await cancel(showing)


async def _show_reading(press: Interaction, reader: PastReader) -> None:
    with suppress(discord.HTTPException):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            await edit_answer(press, READING.format(counted(reader.messages_read, "message")))


def _announcement(taken: TakenIn) -> str:
    """Everyone in the thread is told, because it is their posts that are stored."""
    if not taken.posts:
        return ""
    return f"It remembers {counted(taken.posts, 'earlier post')} of this thread. `/privacy erase` takes yours out."


def _report(taken: TakenIn, reader: PastReader) -> str:
    sentences = [f"Session `{taken.session.id}` begins with {counted(taken.posts, 'post')} as its past."]
    if reader.messages_read >= MOST_MESSAGES:
        sentences.append(f"Only the latest {MOST_MESSAGES:,} messages were read.")
    if taken.left_out:
        sentences.append(f"Left out, as erased or part of another story: {taken.left_out:,}.")
    if taken.without_author:
        sentences.append(
            f"Proxied, and nobody's until a member posts here under the same name: {taken.without_author:,}."
        )
    return " ".join([*sentences, "You can play now."])
