"""Commands that copy a story: into a second session, to a file, or from one."""

import asyncio
import re
import sys

from bot.cli.terminal import files
from bot.cli.terminal.command import CommandGroup, split_options, turn_number
from bot.cli.terminal.entries import SESSION_OPTIONS, session_options
from bot.cli.terminal.game import Game
from bot.cli.terminal.remedies import REMEDIES
from bot.errors import ThreadbardError
from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.story.sessions.founding import missing_notice
from bot.text import counted, join_names

NO_SIZE_LIMIT = sys.maxsize

group = CommandGroup("Copying a story")


@group.command("/session fork", "[#TURN]")
async def fork(game: Game, turn: str) -> None:
    """Play a copy of this story, up to that turn."""
    last_turn = turn_number(turn) if turn else None
    session = await game.engine.transfer.fork(game.actor, last_turn)
    game.display.note(f"This is a fork. /session continue {game.session.id} goes back to the original.\n")
    await game.enter(session)


@group.command("/session export", "[ID] [FORMAT]")
async def export(game: Game, text: str) -> None:
    """As archive, markdown or sillytavern."""
    formats = [format.value for format in StoryFileFormat]
    id, format = None, StoryFileFormat.ARCHIVE
    for word in text.casefold().split():
        if word in formats:
            format = StoryFileFormat(word)
        elif id is None and re.fullmatch(r"[0-9a-f]+", word):
            id = word
        else:
            raise ThreadbardError(f"Give a session's id, a format or both. The formats are {join_names(formats)}.")
    with game.display.busy("Exporting"):
        story_file = await game.engine.transfer.export(game.actor, id)
        written = await asyncio.to_thread(write_story_file, story_file, format, NO_SIZE_LIMIT)
    for file in written:
        game.display.say(f"Saved {files.save(file)}")


@group.command("/session import", "FILE")
async def import_story(game: Game, text: str) -> None:
    """An archive, or a chat from SillyTavern or another app."""
    path, typed = split_options(text, *SESSION_OPTIONS)
    options = await session_options(game, typed)
    with game.display.busy("Importing"):
        file = await asyncio.to_thread(files.read, path)
        story_file = await asyncio.to_thread(read_story_file, file.data, file.name)
        session = await game.engine.transfer.import_story(game.actor, story_file, options)
    game.display.note(f"Imported {counted(len(story_file.lines), 'message')}. {story_file.notice}".strip())
    missing = missing_notice(story_file, (await game.engine.sessions.preview(session)).setup.cast, REMEDIES)
    if missing:
        game.display.note(missing)
    game.display.say()
    await game.enter(session)
