"""Files to and from members."""

import asyncio
import io
from collections.abc import Callable, Sequence
from typing import TypeVar

import discord

from bot.errors import BadFileError
from bot.library.formats.limits import MAX_FILE_BYTES, check_size
from bot.library.formats.write import File, pieces
from cogs.context import Interaction
from cogs.ui.answers import answer

Parsed = TypeVar("Parsed")


async def receive(attachment: discord.Attachment, read: Callable[[bytes, str], Parsed]) -> Parsed:
    check_size(attachment.size, MAX_FILE_BYTES, "This file")
    try:
        data = await attachment.read()
    except discord.HTTPException:
        raise BadFileError("Discord would not hand over that file. Attach it again.") from None
    return await asyncio.to_thread(read, data, attachment.filename)


async def deliver(interaction: Interaction, text: str, files: Sequence[File]) -> None:
    """A message each, since the upload limit holds for a whole message."""
    files = [piece for file in files for piece in pieces(file, upload_limit(interaction))]
    if files[0].name.endswith(".001"):
        text += " It is too large for one upload: join the pieces in order, with `cat` or 7-Zip."
    for number, file in enumerate(files, 1):
        caption = text if len(files) == 1 else f"{text} File {number} of {len(files)}."
        await answer(interaction, caption, file=upload(file))


def upload(file: File) -> discord.File:
    return discord.File(io.BytesIO(file.data), file.name)


def upload_limit(interaction: Interaction) -> int:
    return interaction.filesize_limit - 16_384  # the rest of the request counts too
