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
    """Send a card, without its portrait if Discord refuses that. `send` takes an `embed`, and maybe a `file`."""
    if not portrait:
        return await send(embed=embed)
    illustrated = embed.copy().set_thumbnail(url=f"attachment://{FILENAME}")
    try:
        return await send(embed=illustrated, file=discord.File(io.BytesIO(portrait), FILENAME))
    except discord.HTTPException as refusal:
        if refusal.code not in REFUSED_UPLOADS:
            raise
    return await send(embed=embed.add_field(name="Portrait", value=REFUSED, inline=False))


def portrait_url(card: discord.Message) -> str | None:
    """A lasting link to the portrait on a card that was sent: Discord refreshes one that has no query string."""
    urls: list[str | None] = [attachment.url for attachment in card.attachments]
    urls += [embed.thumbnail.url for embed in card.embeds]  # a file that an embed shows is listed only there
    for url in urls:
        if url and url.startswith("http"):
            return url.partition("?")[0]
    return None
