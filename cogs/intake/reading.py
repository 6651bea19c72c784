"""A Discord message as the text that a model should read."""

import re
from datetime import UTC, datetime

import discord

from bot.story.posts import Post

PASTE = "message.txt"  # what Discord makes of a long paste
PASTE_BYTES = 200_000

_MENTION = re.compile(r"<(@[!&]?|#)(\d{1,20})>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_COMMAND = re.compile(r"<(/[\w -]+):\d+>")
_TIME = re.compile(r"<t:(\d{1,10})(?::\w)?>")


async def post_of(message: discord.Message, author: int | None, wait: float = 0.0) -> Post:
    guild, reference = message.guild, message.reference
    mentions_bot = guild is not None and (
        guild.me.id in message.raw_mentions or guild.self_role in message.role_mentions
    )
    return Post(
        message.id,
        message.channel.id,
        author,
        message.author.display_name,
        await text_of(message),
        message.webhook_id,
        reference.message_id if reference and message.type is discord.MessageType.reply else None,
        mentions_bot,
        wait,
    )


async def text_of(message: discord.Message) -> str:
    parts = [
        message.content,
        *(f"[forwards: {snapshot.content or 'a message'}]" for snapshot in message.message_snapshots),
        *[await _attached(attachment) for attachment in message.attachments],
        *(f"[sticker: {sticker.name}]" for sticker in message.stickers),
        f"[poll: {message.poll.question}]" if message.poll else "",
    ]
    text = "\n".join(filter(None, parts))
    text = _MENTION.sub(lambda mention: _name(message, mention[1], int(mention[2])), text)
    text = _TIME.sub(lambda time: f"{datetime.fromtimestamp(int(time[1]), UTC):%Y-%m-%d %H:%M} UTC", text)
    return _COMMAND.sub(r"\1", _EMOJI.sub(r"\1", text)).strip()


async def _attached(attachment: discord.Attachment) -> str:
    if attachment.filename != PASTE:
        return f"[attached: {attachment.filename}]"
    if attachment.size > PASTE_BYTES:
        return f"[attached: {PASTE}, which is too long to read]"
    try:
        text = (await attachment.read()).decode("utf-8-sig", "replace")
    except discord.HTTPException:
        return f"[attached: {PASTE}, which could not be read]"
    return "\n".join(text.replace("\0", "").splitlines()).strip() or f"[attached: {PASTE}, which is empty]"


def _name(message: discord.Message, kind: str, id: int) -> str:
    guild = message.guild
    if kind == "#":
        channel = guild and guild.get_channel_or_thread(id)
        return f"#{channel.name if channel else 'a-channel'}"
    if kind == "@&":
        role = guild and guild.get_role(id)
        return f"@{role.name if role else 'a-role'}"
    member = discord.utils.get(message.mentions, id=id) or (guild and guild.get_member(id))
    return f"@{member.display_name if member else 'someone'}"
