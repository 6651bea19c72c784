"""Discord's state and the changes to it, whoever makes them: the rules that they obey and the events that they send."""

import asyncio
import base64
import re
import time
from dataclasses import replace
from urllib.parse import quote

from discord import ChannelType, MessageType

from . import checks, payloads
from .errors import Error, need, valid
from .gateway import Gateway
from .objects import BOT_ID, EPHEMERAL, LOADING, Attachment, Message, Thread, User, Version, Webhook, snowflake

MENTIONS = {"users": r"<@!?\d+>", "roles": r"<@&\d+>", "everyone": r"@everyone|@here"}


class World:
    def __init__(self):
        self.url = None
        self.bot = User("Bard", BOT_ID, bot=True)
        self.operator = User("Operator")
        self.token = ".".join([base64.b64encode(str(BOT_ID).encode()).decode().rstrip("="), "x" * 6, "y" * 38])
        self.servers = {}
        self.channels = {}  # threads too
        self.webhooks = {}
        self.attachments = {}
        self.interactions = {}  # by token
        self.commands = {}  # by server id; None holds the global ones
        self.portal = {}  # changes to the application, by the API's names
        self.upload_refusal = None  # an `Error` for every file of the bot's
        self.answer_within = 3.0
        self.gateway = Gateway(self)
        self.changed = asyncio.Event()

    def touch(self):
        """Wake whoever waits for a change."""
        self.changed.set()
        self.changed = asyncio.Event()

    def announce(self, event, channel, data):
        self.touch()
        if channel.shows_to(self.bot):
            self.gateway.dispatch(event, channel.server, data | {"guild_id": str(channel.server.id)})

    def permit(self, user, channel, *names):
        need(not channel.deleted, Error.UNKNOWN_CHANNEL)
        need(channel.shows_to(user), Error.MISSING_ACCESS, f"{user.name} cannot see {channel}")
        held = channel.permissions(user)
        for name in names:
            need(getattr(held, name), Error.MISSING_PERMISSIONS, f"{user.name} lacks {name} in {channel}")

    def permit_posting(self, user, channel):
        self.permit(user, channel, "send_messages_in_threads" if isinstance(channel, Thread) else "send_messages")

    def pass_lock(self, user, channel):
        need(not channel.locked or channel.permissions(user).manage_threads, Error.THREAD_LOCKED)

    def upload(self, channel, file, message=None):
        number = snowflake()
        url = f"{self.url}/attachments/{channel.id}/{number}/{quote(file.name)}"
        self.attachments[number] = Attachment(number, file, url, message)
        return self.attachments[number]

    def post(self, message, body, files=()):
        channel = message.channel
        need(channel.type is not ChannelType.forum, Error.NOT_A_TEXT_CHANNEL)
        if not message.interaction:
            self.pass_lock(message.author, channel)
        message.versions.append(self.compose(message, body, files))
        channel.log[message.id] = message
        if message.ephemeral:
            return message
        if channel.archived:
            self.change_thread(channel, archived=False)
        if isinstance(channel, Thread) and not message.webhook:
            channel.members.add(message.author)
            if channel.takes_invitations_from(message.author):
                channel.members.update(channel.server.mentioned(message.pings))
        self.announce("MESSAGE_CREATE", channel, payloads.message(message))
        return message

    def edit(self, message, body, files=()):
        need(not message.deleted, Error.UNKNOWN_MESSAGE)
        need(message.ephemeral or not message.channel.archived, Error.THREAD_ARCHIVED)
        if not message.interaction:
            self.pass_lock(message.author, message.channel)
        message.versions.append(self.compose(message, body, files))
        if not message.ephemeral:
            self.announce("MESSAGE_UPDATE", message.channel, payloads.message(message))
        return message

    def delete(self, message):
        need(not message.deleted, Error.UNKNOWN_MESSAGE)
        message.deleted = True
        if not message.ephemeral:
            where = {"id": str(message.id), "channel_id": str(message.channel.id)}
            self.announce("MESSAGE_DELETE", message.channel, where)

    def compose(self, message, body, files):
        """The version that `body` makes of the message. What it leaves out stays as it was."""
        need(not (files and message.author.bot and self.upload_refusal), self.upload_refusal)
        old = message.now
        changes = {key: tuple(body[key] or ()) for key in ("embeds", "components") if key in body}
        if "content" in body:
            changes["content"] = (body["content"] or "").strip()
        flags = body.get("flags") or 0
        if message.versions:  # who sees a message is settled when it is sent
            flags = (flags or old.flags) & ~(EPHEMERAL | LOADING) | old.flags & EPHEMERAL
        elif not message.interaction:
            flags &= ~EPHEMERAL
        kept = old.attachments
        if "attachments" in body:
            listed = {int(each["id"]) for each in body["attachments"] or ()}
            kept = [each for each in kept if each.id in listed]
        attachments = (*kept, *(self.upload(message.channel, file, message) for file in files))
        new = replace(old, at=time.monotonic(), flags=flags, attachments=attachments, **changes)
        if message.author.bot:
            checks.message(new)
        if not message.versions or "content" in body or new.prose != old.prose:
            new = replace(new, mentions=_mentions(message, new.prose, body.get("allowed_mentions")))
        return new

    def open_thread(self, owner, parent, name, *, private=False, start=None, **settings):
        need(parent.type is ChannelType.text, Error.WRONG_CHANNEL_TYPE)
        self.permit(owner, parent, "create_private_threads" if private else "create_public_threads")
        kind = ChannelType.private_thread if private else ChannelType.public_thread
        thread = Thread(parent.server, name.strip(), kind, parent=parent, owner=owner, **settings)
        if start:
            need(start.id not in self.channels, Error.THREAD_EXISTS)
            thread.id = start.id
        self._add_thread(thread)
        if start:
            self._notice(Message(thread, owner, MessageType.thread_starter_message, reply_to=start))
        return thread

    def open_post(self, owner, forum, name, tags, body, files=(), **settings):
        """A forum post, which shares its id with its first message."""
        self.permit_posting(owner, forum)
        need(tags or not forum.require_tag, Error.TAG_REQUIRED)
        checks.size("tags", tags, 5)
        thread = Thread(forum.server, name.strip(), ChannelType.public_thread, parent=forum, owner=owner, **settings)
        thread.tags = {tag: forum.tags[tag] for tag in tags}
        first = Message(thread, owner, id=thread.id)
        self.compose(first, body, files)  # a refused message leaves no thread behind
        self._add_thread(thread)
        self.post(first, body, files)
        return thread

    def modify_thread(self, user, thread, **changes):
        """Change a thread on someone's authority."""
        self.permit(user, thread)
        need(not thread.archived or changes.get("archived") is False, Error.THREAD_ARCHIVED)
        changes = {key: value for key, value in changes.items() if getattr(thread, key) != value}
        only_reopens = changes in ({}, {"archived": False})
        if thread.locked or "locked" in changes or not (only_reopens or user is thread.owner):
            self.permit(user, thread, "manage_threads")
        if "name" in changes:
            checks.thread_name(changes["name"])
            changes["name"] = changes["name"].strip()
        self.change_thread(thread, **changes)
        if "name" in changes:
            self._notice(Message(thread, user, MessageType.channel_name_change), content=thread.name)

    def change_thread(self, thread, **changes):
        for key, value in changes.items():
            setattr(thread, key, value)
        self.announce("THREAD_UPDATE", thread, payloads.channel(thread))

    def add_to_thread(self, user, thread, other):
        self.permit_posting(user, thread)
        need(not thread.archived, Error.THREAD_ARCHIVED)
        need(thread.parent.shows_to(other), Error.MISSING_ACCESS, f"{other.name} cannot see {thread.parent}")
        need(thread.takes_invitations_from(user), Error.MISSING_PERMISSIONS)
        if other not in thread.members:
            thread.members.add(other)
            self._notice(Message(thread, user, MessageType.recipient_add), mentions=frozenset([other.mention]))

    def remove_from_thread(self, user, thread, other):
        """Without the privileged members intent, the notice in the thread is all that a bot learns of this."""
        need(not thread.archived, Error.THREAD_ARCHIVED)
        if user is not other and not (thread.private and user is thread.owner):
            self.permit(user, thread, "manage_threads")
        if other in thread.members:
            thread.members.remove(other)
            if user is not other:
                self._notice(Message(thread, user, MessageType.recipient_remove), mentions=frozenset([other.mention]))

    def delete_channel(self, channel):
        """Its threads and webhooks go too, with no events of their own."""
        event = "THREAD_DELETE" if isinstance(channel, Thread) else "CHANNEL_DELETE"
        self.announce(event, channel, payloads.channel(channel))
        for webhook in channel.webhooks:
            del self.webhooks[webhook.id]
        for gone in (*channel.threads, channel):
            gone.deleted = True
            del self.channels[gone.id]

    def add_webhook(self, creator, channel, name):
        checks.webhook_name(name)
        need(len(channel.webhooks) < 15, Error.TOO_MANY_WEBHOOKS)
        webhook = Webhook(channel, name, creator)
        self.webhooks[webhook.id] = webhook
        return webhook

    def _add_thread(self, thread):
        checks.thread_name(thread.name)
        valid(thread.auto_archive_duration in (60, 1440, 4320, 10080), "no such auto_archive_duration")
        thread.members.add(thread.owner)
        self.channels[thread.id] = thread
        self.announce("THREAD_CREATE", thread, payloads.channel(thread) | {"newly_created": True})

    def _notice(self, message, **shown):
        message.versions.append(Version(time.monotonic(), **shown))
        message.channel.log[message.id] = message
        self.announce("MESSAGE_CREATE", message.channel, payloads.message(message))


def _mentions(message, text, allowed):
    if allowed is None:
        by_webhook = message.webhook or message.interaction
        allowed = {"parse": ["users"] if by_webhook else list(MENTIONS), "replied_user": True}
    found = set()
    for kind, pattern in MENTIONS.items():
        parsed, listed = kind in allowed.get("parse", ()), {str(each) for each in allowed.get(kind, ())}
        valid(not (parsed and listed), f"allowed_mentions both parses and lists {kind}")
        written = {each.replace("!", "").replace("@here", "@everyone") for each in re.findall(pattern, text)}
        found |= {mention for mention in written if parsed or mention.strip("<@&>") in listed}
    if not message.webhook and not message.channel.permissions(message.author).mention_everyone:
        found.discard("@everyone")
    if message.reply_to and not message.reply_to.webhook and allowed.get("replied_user"):
        found.add(message.reply_to.author.mention)
    return frozenset(found)
