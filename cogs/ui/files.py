"""Files to and from members."""

import asyncio
import io
import tempfile
from collections.abc import Callable, Sequence
from typing import IO, TypeVar

import aiohttp
import discord
from discord import Interaction

from bot.errors import BadFileError
from bot.library.formats.limits import MAX_FILE_BYTES, MB, check_size
from bot.library.formats.write import File, pieces
from bot.tasks import in_file_thread
from cogs.ui.answers import answer

Parsed = TypeVar("Parsed")

IN_MEMORY_BYTES = 8 * MB
UPLOADS_AT_ONCE = 4

_uploads = asyncio.Semaphore(UPLOADS_AT_ONCE)


async def read_attachment(attachment: discord.Attachment, read: Callable[[IO[bytes], str], Parsed]) -> Parsed:
    """Download an attachment and read it. A large one waits on disk, since most of it may never be needed."""
    check_size(attachment.size, MAX_FILE_BYTES, "This file")
    async with _uploads:
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
            await _download(attachment, file)
            return await in_file_thread(read, file, attachment.filename)


async def _download(attachment: discord.Attachment, file: IO[bytes]) -> None:
    try:
        async with aiohttp.request("GET", attachment.url, raise_for_status=True) as response:
            async for block in response.content.iter_any():
                file.write(block)
    except (aiohttp.ClientError, TimeoutError):
        raise BadFileError("Discord would not hand over that file. Attach it again.") from None


async def send_files(interaction: Interaction, text: str, files: Sequence[File]) -> None:
    """Answer with the files, one a message, because the upload limit holds for a whole message."""
    files = [piece for file in files for piece in pieces(file, upload_limit(interaction))]
    if files[0].name.endswith(".001"):
        text += " It is too large for one upload: join the pieces in order, with `cat` or 7-Zip."
    for number, file in enumerate(files, 1):
        caption = text if len(files) == 1 else f"{text} File {number} of {len(files)}."
        await answer(interaction, caption, file=discord.File(io.BytesIO(file.data), file.name))


def upload_limit(interaction: Interaction) -> int:
    return interaction.filesize_limit - 16_384  # the rest of the request counts too
