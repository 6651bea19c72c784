"""`/session fork`, `export` and `import`, and the menu for forking."""

import discord
from discord import Interaction, app_commands

from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.story.engine import Engine
from bot.story.permissions import Rank
from bot.story.sessions.founding import missing_notice
from bot.story.sessions.lifecycle import SessionOptions
from bot.tasks import in_file_thread
from bot.text import counted
from cogs.command_support.access import StoryAccess, actor_of
from cogs.command_support.completion import CharacterName, SessionId, TurnReference, WorldName
from cogs.command_support.family import MessageMenus
from cogs.command_support.progress import follow_memory, memory_line
from cogs.commands.session.base import SessionCommandsBase
from cogs.threads.permissions import is_in_private_thread, require_parent_channel, require_unlocked
from cogs.ui import files
from cogs.ui.answers import answer
from cogs.ui.markup import parse_message_id, plain, prose
from cogs.ui.remedies import REMEDIES


class TransferCommands(SessionCommandsBase):
    """Copying a story: into a new thread, to a file, or from one."""

    def message_menus(self) -> MessageMenus:
        return {"Fork from here": self.fork_from_here}

    async def fork_from_here(self, interaction: Interaction, message: discord.Message) -> None:
        await self._fork(interaction, message.id)

    @app_commands.command()
    async def fork(self, interaction: Interaction, message: TurnReference | None = None) -> None:
        """Copy this story into a new thread, to play it another way.

        Args:
            message: The copy's last message, as a link or id. By default the latest.
        """
        await self._fork(interaction, parse_message_id(message) if message else None)

    @app_commands.command(name="export")
    @app_commands.choices(format=[app_commands.Choice(name=name, value=name) for name in map(str, StoryFileFormat)])
    async def export_session(
        self, interaction: Interaction, id: SessionId | None = None, format: str = "archive"
    ) -> None:
        """Download a story.

        Args:
            id: The session. By default this thread's.
            format: An archive loses nothing, and can be imported again.
        """
        await send_export(self.engine, self._access, interaction, id, StoryFileFormat(format))

    @app_commands.command(name="import")
    async def import_session(
        self,
        interaction: Interaction,
        file: discord.Attachment,
        character: CharacterName | None = None,
        world: WorldName | None = None,
    ) -> None:
        """Go on with a story from a file, in a new thread.

        Args:
            file: A Threadbard archive, or a chat from SillyTavern or another app.
            character: Whom the model plays. By default the one that the file names, or the narrator.
            world: The setting.
        """
        actor, private = actor_of(interaction), is_in_private_thread(interaction)
        parent = require_parent_channel(interaction, private=private)
        story_file = await files.read_attachment(file, read_story_file)
        session = await self.engine.transfer.import_story(
            actor, story_file, SessionOptions(character=character, world=world, private=private)
        )
        thread = await self._opener.open_new(interaction, parent, session, "An imported story.")
        setup = (await self.engine.sessions.preview(session)).setup
        text = (
            f"Imported {counted(len(story_file.lines), 'message')} as session `{session.id}`, with "
            f"{plain(setup.cast_names, 300)}. You can play now, in {thread.mention}. {plain(story_file.notice, 500)}"
        ).strip()
        text += " " + prose(missing_notice(story_file, setup.cast, REMEDIES), 900)
        progress = await self.engine.background.progress(session)
        await answer(interaction, text.strip() + memory_line(progress))
        self._background.start(follow_memory(self.engine, interaction, session, text.strip(), progress))

    async def _fork(self, interaction: Interaction, message: int | None) -> None:
        actor = await self._access.catch_up(interaction)
        source = await self.engine.sessions.get(actor, Rank.PLAYER)
        require_unlocked(interaction, interaction.channel)
        parent = require_parent_channel(interaction, private=source.private)
        session = await self.engine.transfer.fork(actor, message)
        thread = await self._opener.open_new(
            interaction, parent, session, f"A fork of the story in <#{source.thread}>."
        )
        await answer(interaction, f"The fork, session `{session.id}`, goes on in {thread.mention}.")


async def send_export(
    engine: Engine, access: StoryAccess, interaction: Interaction, id: str | None, format: StoryFileFormat
) -> None:
    """Answer with a session as one or more files."""
    session = await access.require_session(interaction, Rank.PLAYER, id)
    story_file = await engine.transfer.export(actor_of(interaction), session.id)
    written = await in_file_thread(write_story_file, story_file, format, files.upload_limit(interaction))
    text = f"The story, in {counted(len(story_file.lines), 'message')}."
    if len(written) > 1 and written[0].name.endswith(".zip"):
        text += " To import all of it, put the parts into one zip."
    await files.send_files(interaction, text, written)
