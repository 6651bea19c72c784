"""Answers that show how a long story's summaries and index come along."""

import asyncio
from contextlib import suppress
from datetime import timedelta

import discord
from discord import Interaction

from bot.records import Session
from bot.story.background.refresh import BackgroundProgress
from bot.story.engine import Engine
from bot.text import counted
from cogs.ui.answers import edit_answer
from cogs.ui.views import VIEW_TIMEOUT_SECONDS

PROGRESS_SECONDS = 2


async def follow_memory(
    engine: Engine, interaction: Interaction, session: Session, text: str, shown: BackgroundProgress
) -> None:
    """Keep `memory_line` up to date under the answer's `text`, for as long as the answer can be changed."""
    until = interaction.created_at + timedelta(seconds=VIEW_TIMEOUT_SECONDS)
    with suppress(discord.HTTPException):
        while shown.working and discord.utils.utcnow() < until:
            await asyncio.sleep(PROGRESS_SECONDS)
            progress = await engine.background.progress(session)
            if memory_line(progress) != memory_line(shown):
                await edit_answer(interaction, text + memory_line(progress))
            shown = progress


def memory_line(progress: BackgroundProgress) -> str:
    """It is empty for a story that fits in the prompt."""
    if not progress.chapters:
        return ""
    chapters = counted(progress.chapters, "chapter")
    line = f"\nMemory: {progress.indexed:.0%} indexed, and {progress.summarised:,} of {chapters} summarised."
    is_done = progress.summarised == progress.chapters and progress.indexed == 1
    if not is_done and not progress.working:
        line += " The rest follows later, and `/session info` shows how far it is."
    return line
