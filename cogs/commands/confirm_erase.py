"""The one way in which anything is deleted for good: preview, ask, erase, report."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import discord

from bot.records import Actor
from bot.story.privacy import OfMember, Plan
from bot.story.prompt.templates import paragraphs
from bot.text import counted
from cogs.context import Interaction, actor_of
from cogs.ui.answers import answer
from cogs.ui.views import Press, confirm

BEYOND_REACH = "Messages in Discord, exports and the operator's backups are not touched."
ERASED_TITLE = "An erased story"
REPEATS = "The other players' stories go on. Words that a surviving reply or another member repeats stay."


async def ask_to_erase(
    interaction: Interaction,
    question: str,
    plan_for: Callable[[Actor], Awaitable[Plan]],
    offers: Mapping[str, Press] | None = None,
    detail: Callable[[Plan], str] = lambda plan: "",
) -> None:
    """The plan is made again on Confirm, since rights and stories can change meanwhile."""
    bot = interaction.client
    plan = await plan_for(actor_of(interaction))

    async def erase(interaction: Interaction) -> None:
        await plan_for(actor_of(interaction))
        done = await bot.engine.privacy.erase(plan.guild, plan.target)
        await _lock_threads(interaction, done)
        if isinstance(done.target, OfMember):
            bot.background.start(_drop_titles(interaction, done))
        await answer(interaction, f"Deleted for good: {done.tally}.")

    if not plan.tally and not plan.sessions:
        await answer(interaction, "There is nothing to delete.")
        return
    summary = f"This deletes {plan.tally}, with all the memory made from that. It cannot be undone."
    await confirm(interaction, question, paragraphs(summary, detail(plan), _survivors(plan)), erase, offers)


def _survivors(plan: Plan) -> str:
    entries = counted(plan.tally.spared, "library entry", "library entries")
    spared = f"Others play with {entries}, which will stay without an author." * bool(plan.tally.spared)
    return " ".join(filter(None, [REPEATS * isinstance(plan.target, OfMember), spared, BEYOND_REACH]))


async def _lock_threads(interaction: Interaction, done: Plan) -> None:
    """Those that have lost their session. Archived ones are looked up only for a single session."""
    bot = interaction.client

    async def lock_all() -> None:
        for session in done.sessions:
            if session.thread and not await bot.engine.threads.session(session.guild, session.thread):
                with suppress(discord.HTTPException):
                    if thread := await bot.threads.find(session) if is_single else bot.threads.active(session):
                        await bot.threads.lock(thread)

    if is_single := len(done.sessions) == 1:
        await lock_all()
    else:
        bot.background.start(lock_all())


async def _drop_titles(interaction: Interaction, done: Plan) -> None:
    """Rename the threads whose session went with the member, if they are named after its first post."""
    bot = interaction.client
    for session in done.sessions:
        if session.thread and not await bot.engine.threads.session(session.guild, session.thread):
            with suppress(discord.HTTPException):
                thread = await bot.threads.find(session)
                if thread and thread.name == session.title:
                    bot.sender.rename(thread, ERASED_TITLE)
