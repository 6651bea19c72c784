"""The one way in which stories are deleted for good: preview, ask, erase, report."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

import discord
from discord import Interaction

from bot.records import Actor, Session
from bot.story.engine import Engine
from bot.story.privacy import OfMember, Plan
from bot.story.prompt.templates import paragraphs
from bot.tasks import Tasks
from bot.text import counted
from cogs.command_support.access import actor_of
from cogs.delivery.sender import Sender
from cogs.threads.operations import DiscordThreads
from cogs.ui.answers import answer
from cogs.ui.views import OnPress, confirm

ERASED_TITLE = "An erased story"
NOT_TOUCHED = "Messages in Discord, exports and the operator's backups are not touched."
REPEATED_WORDS_STAY = "The other players' stories go on. Words that a surviving reply or another member repeats stay."


class EraseDialog:
    """Says what an erasure would delete, and carries it out on Confirm."""

    def __init__(self, engine: Engine, threads: DiscordThreads, sender: Sender, background: Tasks) -> None:
        self._engine = engine
        self._threads = threads
        self._sender = sender
        self._background = background

    async def ask(
        self,
        interaction: Interaction,
        question: str,
        make_plan: Callable[[Actor], Awaitable[Plan]],
        *,
        extra_buttons: Mapping[str, OnPress] | None = None,
        describe: Callable[[Plan], str] = lambda plan: "",
    ) -> None:
        """Ask the question. `make_plan` checks the member's rights, so it runs again on Confirm."""
        plan = await make_plan(actor_of(interaction))
        if not plan.tally and not plan.sessions:
            await answer(interaction, "There is nothing to delete.")
            return

        async def erase(press: Interaction) -> None:
            await make_plan(actor_of(press))
            done = await self._engine.privacy.erase(plan.guild, plan.target)
            if len(done.sessions) == 1:
                await self._lock_threads(done.sessions, archived_too=True)
            else:
                self._background.start(self._lock_threads(done.sessions, archived_too=False))
            if isinstance(done.target, OfMember):
                self._background.start(self._erase_thread_names(done.sessions))
            await answer(press, f"Deleted for good: {done.tally}.")

        summary = f"This deletes {plan.tally}, with all the memory made from that. It cannot be undone."
        detail = paragraphs(summary, describe(plan), _what_stays(plan))
        await confirm(interaction, question, detail, erase, extra_buttons)

    async def _lock_threads(self, sessions: Sequence[Session], *, archived_too: bool) -> None:
        """Lock the threads that have lost their session. Finding an archived one costs a call."""
        for session in sessions:
            if not await self._left_thread_empty(session):
                continue
            with suppress(discord.HTTPException):
                thread = await self._threads.find(session) if archived_too else self._threads.active(session)
                if thread:
                    await self._threads.lock(thread)

    async def _erase_thread_names(self, sessions: Sequence[Session]) -> None:
        """Rename the threads whose session went with a member, if they are named after its first post."""
        for session in sessions:
            if not await self._left_thread_empty(session):
                continue
            with suppress(discord.HTTPException):
                thread = await self._threads.find(session)
                if thread and thread.name == session.title:
                    self._sender.rename(thread, ERASED_TITLE)

    async def _left_thread_empty(self, deleted: Session) -> bool:
        if not deleted.thread:
            return False
        return not await self._engine.threads.session(deleted.guild, deleted.thread)


def _what_stays(plan: Plan) -> str:
    sentences = []
    if isinstance(plan.target, OfMember):
        sentences.append(REPEATED_WORDS_STAY)
    if plan.tally.spared:
        entries = counted(plan.tally.spared, "library entry", "library entries")
        sentences.append(f"Others play with {entries}, which will stay without an author.")
    return " ".join([*sentences, NOT_TOUCHED])
