"""A Discord message as the text that a model should read."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

import discord

from bot.story.transcript.posts import Post
from cogs.delivery.errors import CALL_ERRORS

PASTE = "message.txt"  # what Discord makes of a long paste
PASTE_BYTES = 200_000
UNREAD = f"[attached: {PASTE}, which could not be read]"

_MENTION = re.compile(r"<(@[!&]?|#)(\d{1,20})>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_COMMAND = re.compile(r"<(/[\w -]+):\d+>")
_TIME = re.compile(r"<t:(\d{1,10})(?::\w)?>")
_QUOTED_REPLY = re.compile(r"\A(?=>.*discord\.com/channels/)(?:>.*\n)+")  # Tupperbox puts it before the text


def post_of(message: discord.Message, text: str, author: int | None, original: discord.Message | None = None) -> Post:
    """A webhook cannot reply or call as a member does, so a copy has that from its original."""
    said = original or message
    guild, reference = said.guild, said.reference
    return Post(
        message.id,
        message.channel.id,
        author,
        message.author.display_name,
        text,
        message.webhook_id,
        reference.message_id if reference and said.type is discord.MessageType.reply else None,
        guild is not None and (guild.me.id in said.raw_mentions or guild.self_role in said.role_mentions),
    )


def content_of(message: discord.Message) -> str:
    return _QUOTED_REPLY.sub("", message.content) if message.webhook_id else message.content


async def text_of(message: discord.Message, names: Mapping[int, str]) -> str:
    """`names` are those that members have in the story."""
    parts = [
        content_of(message),
        *(f"[forwards: {snapshot.content or 'a message'}]" for snapshot in message.message_snapshots),
        *[await _attached(attachment) for attachment in message.attachments],
        *(f"[sticker: {sticker.name}]" for sticker in message.stickers),
        f"[poll: {message.poll.question}]" if message.poll else "",
    ]
    text = "\n".join(filter(None, parts))
    text = _MENTION.sub(lambda mention: _name(message, mention[1], int(mention[2]), names), text)
    text = _TIME.sub(lambda time: f"{datetime.fromtimestamp(int(time[1]), UTC):%Y-%m-%d %H:%M} UTC", text)
    return _COMMAND.sub(r"\1", _EMOJI.sub(r"\1", text)).strip()


async def _attached(attachment: discord.Attachment) -> str:
    if attachment.filename != PASTE:
        return f"[attached: {attachment.filename}]"
    if attachment.size > PASTE_BYTES:
        return f"[attached: {PASTE}, which is too long to read]"
    try:
        text = (await attachment.read()).decode("utf-8-sig", "replace")
    except CALL_ERRORS:
        return UNREAD
    return "\n".join(text.replace("\0", "").splitlines()).strip() or f"[attached: {PASTE}, which is empty]"


def _name(message: discord.Message, kind: str, id: int, names: Mapping[int, str]) -> str:
    guild = message.guild
    if kind == "#":
        channel = guild and guild.get_channel_or_thread(id)
        return f"#{channel.name if channel else 'a-channel'}"
    if kind == "@&":
        role = guild and guild.get_role(id)
        return f"@{role.name if role else 'a-role'}"
    member = discord.utils.get(message.mentions, id=id) or (guild and guild.get_member(id))
    return f"@{names.get(id) or (member.display_name if member else 'someone')}"
