"""Cards with a portrait, which Discord may refuse."""

import io
from collections.abc import Awaitable, Callable
from typing import TypeVar

import discord

from cogs.ui.answers import REFUSED_UPLOADS

Sent = TypeVar("Sent")

FILENAME = "portrait.png"
REFUSED = "Discord refused the portrait, so this card has none."


async def send_card(send: Callable[..., Awaitable[Sent]], embed: discord.Embed, portrait: bytes | None) -> Sent:
    """`send` takes an `embed`, and a `file` if there is one. A card whose portrait is refused goes without it."""
    if not portrait:
        return await send(embed=embed)
    illustrated = embed.copy().set_thumbnail(url=f"attachment://{FILENAME}")
    try:
        return await send(embed=illustrated, file=discord.File(io.BytesIO(portrait), FILENAME))
    except discord.HTTPException as refusal:
        if refusal.code not in REFUSED_UPLOADS:
            raise
    return await send(embed=embed.add_field(name="Portrait", value=REFUSED, inline=False))
