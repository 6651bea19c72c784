"""`/session fork`, `export` and `import`, and the menu for forking."""

import asyncio
import time
from contextlib import suppress

import discord
from discord import app_commands

from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Kind, Session
from bot.story.background.refresh import Progress
from bot.story.permissions import Rank
from bot.story.sessions.lifecycle import SessionOptions
from bot.tasks import in_file_thread
from bot.text import counted
from cogs.context import Cog, Interaction, actor_of, reader_of, session_for
from cogs.threads import home_for, is_private, require_unlocked
from cogs.ui import completion, files
from cogs.ui.answers import answer, revise
from cogs.ui.markup import plain, reference
from cogs.ui.views import PATIENCE_SECONDS

PROGRESS_SECONDS = 2


class TransferCommands(Cog):
    async def cog_load(self) -> None:
        self.bot.add_menu("Fork from here", self.fork_from_here)

    async def fork_from_here(self, interaction: Interaction, message: discord.Message) -> None:
        await self._fork(interaction, message.id)

    @app_commands.command()
    async def fork(self, interaction: Interaction, message: completion.Turn | None = None) -> None:
        """Copy this story into a new thread, to play it another way.

        Args:
            message: The copy's last message, as a link or id. By default the latest.
        """
        await self._fork(interaction, reference(message) if message else None)

    @app_commands.command(name="export")
    @app_commands.choices(format=[app_commands.Choice(name=name, value=name) for name in map(str, StoryFileFormat)])
    async def export_session(
        self, interaction: Interaction, id: completion.SessionId | None = None, format: str = "archive"
    ) -> None:
        """Download a story.

        Args:
            id: The session. By default this thread's.
            format: An archive loses nothing, and can be imported again.
        """
        await export(interaction, id, StoryFileFormat(format))

    @app_commands.command(name="import")
    @app_commands.autocomplete(character=completion.entries(Kind.CHARACTER), world=completion.entries(Kind.WORLD))
    async def import_session(
        self, interaction: Interaction, file: discord.Attachment, character: str | None = None, world: str | None = None
    ) -> None:
        """Go on with a story from a file, in a new thread.

        Args:
            file: A Threadbard archive, or a chat from SillyTavern or another app.
            character: Whom the model plays. By default the one that the file names, or the narrator.
            world: The setting.
        """
        actor, private = actor_of(interaction), is_private(interaction)
        home = home_for(interaction, private)
        story_file = await files.receive(file, read_story_file)
        session = await self.engine.transfer.adopt(actor, story_file, SessionOptions(character, world, private=private))
        thread = await self.bot.threads.open_new(interaction, home, session, "An imported story.")
        setup = (await self.engine.sessions.preview(session)).setup
        text = (
            f"Imported {counted(len(story_file.lines), 'message')} as session `{session.id}`, with "
            f"{plain(setup.character.name)}. You can play now, in {thread.mention}. {plain(story_file.notice, 500)}"
        )
        progress = await self.engine.background.progress(session)
        await answer(interaction, text.strip() + _progress(progress))
        self.bot.background.start(self._follow(interaction, session, text.strip(), progress))

    async def _fork(self, interaction: Interaction, message: int | None) -> None:
        actor = await reader_of(interaction)
        source = await self.engine.sessions.get(actor, Rank.PLAYER)
        require_unlocked(interaction, interaction.channel)
        home = home_for(interaction, source.private)
        session = await self.engine.transfer.fork(actor, message)
        thread = await self.bot.threads.open_new(
            interaction, home, session, f"A fork of the story in <#{source.thread}>."
        )
        await answer(interaction, f"The fork, session `{session.id}`, goes on in {thread.mention}.")

    async def _follow(self, interaction: Interaction, session: Session, text: str, progress: Progress) -> None:
        """Show how the summaries and the index come along, for as long as the answer can be changed."""
        until, shown = time.monotonic() + PATIENCE_SECONDS, _progress(progress)
        with suppress(discord.HTTPException):
            while progress.working and time.monotonic() < until:
                await asyncio.sleep(PROGRESS_SECONDS)
                progress = await self.engine.background.progress(session)
                if shown != (shown := _progress(progress)):
                    await revise(interaction, text + shown)


async def export(interaction: Interaction, id: str | None, format: StoryFileFormat) -> None:
    session = await session_for(interaction, Rank.PLAYER, id)
    story_file = await interaction.client.engine.transfer.export(actor_of(interaction), session.id)
    written = await in_file_thread(write_story_file, story_file, format, files.upload_limit(interaction))
    text = f"The story, in {counted(len(story_file.lines), 'message')}."
    if len(written) > 1 and written[0].name.endswith(".zip"):
        text += " To import all of it, put the parts into one zip."
    await files.deliver(interaction, text, written)


def _progress(progress: Progress) -> str:
    if not progress.chapters:
        return ""
    is_done = progress.summarised == progress.chapters and progress.indexed == 1
    later = "" if is_done or progress.working else " The rest follows later, and `/session info` shows how far it is."
    chapters = counted(progress.chapters, "chapter")
    return f"\nMemory: {progress.indexed:.0%} indexed, and {progress.summarised:,} of {chapters} summarised.{later}"
