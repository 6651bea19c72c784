"""Turns a Discord message into the text that a model reads."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial

import discord

from bot.story.transcript.attachments import Attachment
from bot.story.transcript.incoming_post import Post
from bot.table_talk import story_text
from cogs.delivery.errors import CALL_ERRORS

PASTE_FILE = "message.txt"  # what Discord makes of a long paste
PASTE_BYTES = 200_000
UNREAD_PASTE = f"[attached: {PASTE_FILE}, which could not be read]"

MENTION = re.compile(r"<(?P<kind>@[!&]?|#)(?P<id>\d{1,20})>")
EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_COMMAND = re.compile(r"<(/[\w -]+):\d+>")
_TIME = re.compile(r"<t:(\d{1,10})(?::\w)?>")
_QUOTED_REPLY = re.compile(r"\A(?=>.*discord\.com/channels/)(?:>.*\n)+")  # Tupperbox puts it before the text
_ANY_NAME = "\0"  # no message holds it


def to_post(message: discord.Message, text: str, author: int | None, original: discord.Message | None = None) -> Post:
    """Describe a message to the engine. A webhook cannot answer a message, so a copy has that from its `original`."""
    typed = original or message
    answers = None
    if typed.reference and typed.type is discord.MessageType.reply:
        answers = typed.reference.message_id
    return Post(
        id=message.id,
        thread=message.channel.id,
        author=author,
        name=message.author.display_name,
        text=text,
        webhook=message.webhook_id,
        answers=answers,
        mentions_bot=_mentions_bot(typed),
        attachments=attachments_of(message),
    )


def attachments_of(message: discord.Message) -> list[Attachment]:
    """Describe the files that were uploaded with a message. Its links and their previews are never fetched."""
    return [
        Attachment(
            key=attachment.id,
            label=_label(attachment),
            size=attachment.size,
            is_picture=(attachment.content_type or "").startswith("image/"),
            read=partial(_download, attachment),
        )
        for attachment in message.attachments
    ]


def own_content(message: discord.Message) -> str:
    """Return a message's content, without the quote with which a proxy imitates an answer."""
    if message.webhook_id:
        return _QUOTED_REPLY.sub("", message.content)
    return message.content


async def read_markup(message: discord.Message) -> str:
    """Return all that a message says, with its mentions, times and emoji still in Discord's markup."""
    parts = [own_content(message)]
    parts += [f"[forwards: {snapshot.content or 'a message'}]" for snapshot in message.message_snapshots]
    parts += [await _read_attachment(attachment) for attachment in message.attachments]
    parts += [f"[sticker: {sticker.name}]" for sticker in message.stickers]
    if message.poll:
        parts.append(f"[poll: {message.poll.question}]")
    return "\n".join(part for part in parts if part)


def mentioned_channels(markup: str) -> set[int]:
    return {int(id) for kind, id in MENTION.findall(markup) if kind == "#"}


def render(markup: str, message: discord.Message, players: Mapping[int, str], channels: Mapping[int, str]) -> str:
    """Spell out a message's markup. `players` has members' names in the story, and `channels` all that may be named."""

    def name(mention: re.Match[str]) -> str:
        id = int(mention["id"])
        if mention["kind"] == "#":
            return "#" + channels.get(id, "a-channel")
        if mention["kind"] == "@&":
            return "@" + _role_name(message, id)
        return "@" + (players.get(id) or _member_name(message, id))

    return _render_times_and_symbols(MENTION.sub(name, markup))


def is_stored_as(markup: str, stored: str) -> bool:
    """Whether `stored` can have been made of that markup, whatever those that it mentions were called then."""
    text = _render_times_and_symbols(MENTION.sub(lambda mention: mention["kind"][0] + _ANY_NAME, markup))
    return _fits(text, stored) or _fits(story_text(text), stored)


def _fits(template: str, text: str) -> bool:
    """Whether the text is the template with a name for each `_ANY_NAME`."""
    if _ANY_NAME not in template:
        return text == template
    first, *middle, last = template.split(_ANY_NAME)
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.endswith(last, position)


def _render_times_and_symbols(text: str) -> str:
    text = _TIME.sub(lambda time: f"{datetime.fromtimestamp(int(time[1]), UTC):%Y-%m-%d %H:%M} UTC", text)
    text = EMOJI.sub(r"\1", text)
    return _COMMAND.sub(r"\1", text).strip()


async def _read_attachment(attachment: discord.Attachment) -> str:
    """Return a long paste's text, and only the name of any other file."""
    if attachment.filename != PASTE_FILE:
        return _label(attachment)
    if attachment.size > PASTE_BYTES:
        return f"[attached: {PASTE_FILE}, which is too long to read]"
    data = await _download(attachment)
    if data is None:
        return UNREAD_PASTE
    lines = data.decode("utf-8-sig", "replace").replace("\0", "").splitlines()
    return "\n".join(lines).strip() or f"[attached: {PASTE_FILE}, which is empty]"


def _label(attachment: discord.Attachment) -> str:
    return f"[attached: {attachment.filename}]"


async def _download(attachment: discord.Attachment) -> bytes | None:
    try:
        return await attachment.read()
    except CALL_ERRORS:
        return None


def _mentions_bot(message: discord.Message) -> bool:
    guild = message.guild
    if not guild:
        return False
    return guild.me.id in message.raw_mentions or guild.self_role in message.role_mentions


def _role_name(message: discord.Message, id: int) -> str:
    role = message.guild and message.guild.get_role(id)
    return role.name if role else "a-role"


def _member_name(message: discord.Message, id: int) -> str:
    member = discord.utils.get(message.mentions, id=id)
    if not member and message.guild:
        member = message.guild.get_member(id)
    return member.display_name if member else "someone"
