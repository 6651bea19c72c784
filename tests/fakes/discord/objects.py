"""What exists on Discord, as a person would see it. Times are by `time.monotonic`."""

from __future__ import annotations

import itertools
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from discord import ChannelType, MessageFlags, MessageType, Permissions, utils

if TYPE_CHECKING:
    from .server import Server

BOT_ID = 1_100_000_000_000_000_001  # also its application's
EPHEMERAL = MessageFlags.ephemeral.flag
LOADING = MessageFlags.loading.flag
SPOKEN = {MessageType.default, MessageType.reply, MessageType.chat_input_command, MessageType.context_menu_command}

_serial = itertools.count()


def snowflake():
    return utils.time_snowflake(utils.utcnow()) + next(_serial) % 2**22


def flatten(components):
    """Components and all that they contain, in reading order."""
    for component in components:
        yield component
        yield from flatten(component.get("components", ()))
        yield from flatten(component[key] for key in ("component", "accessory") if key in component)


def embed_parts(embed):
    """An embed's texts in reading order, each with the name of its place."""
    parts = [("author", embed.get("author", {}).get("name"))]
    parts += [(place, embed.get(place)) for place in ("title", "description")]
    parts += [(f"field {key}", entry[key]) for entry in embed.get("fields", ()) for key in ("name", "value")]
    parts += [("footer", embed.get("footer", {}).get("text"))]
    return [(place, text) for place, text in parts if text is not None]


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)


@dataclass(eq=False)
class Attachment:
    id: int
    file: File
    url: str
    message: Message | None = None  # it is served for as long as this holds it


@dataclass(eq=False)
class User:
    name: str
    id: int = field(default_factory=snowflake, repr=False)
    bot: bool = field(default=False, repr=False)

    @property
    def mention(self):
        return f"<@{self.id}>"


@dataclass(eq=False, repr=False)
class Channel:
    server: Server
    name: str
    type: ChannelType
    id: int = field(default_factory=snowflake)
    nsfw: bool = False
    tags: dict[str, int] = field(default_factory=dict)  # a forum's on offer, or a post's own: ids by name
    require_tag: bool = False
    deleted: bool = False
    denied: dict[int, Permissions] = field(default_factory=dict)  # by user id
    log: dict[int, Message] = field(default_factory=dict)  # by id, with deleted, ephemeral and system messages
    typing: list[float] = field(default_factory=list)  # when the bot was shown as typing

    archived = locked = private = False

    def __repr__(self):
        return f"#{self.name}"

    @property
    def home(self):
        """The channel that holds the permissions and webhooks: for a thread, its parent."""
        return self

    @property
    def mention(self):
        return f"<#{self.id}>"

    @property
    def history(self):
        return [message for message in self.log.values() if not message.deleted and not message.ephemeral]

    @property
    def messages(self):
        """What everyone sees, oldest first, without Discord's own notices."""
        return [message for message in self.history if message.type in SPOKEN]

    @property
    def last(self):
        return self.messages[-1]

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def threads(self):
        return [thread for thread in self.server.threads if thread.parent is self]

    @property
    def webhooks(self):
        return [webhook for webhook in self.server.world.webhooks.values() if webhook.channel is self]

    def permissions(self, user):
        held = self.server.permissions.get(user.id, Permissions.none())
        if held.administrator:
            return Permissions.all()
        left = held & ~self.home.denied.get(user.id, Permissions.none())
        return left if left.view_channel else Permissions.none()

    def shows_to(self, user):
        return not self.deleted and self.permissions(user).view_channel


@dataclass(eq=False, repr=False, kw_only=True)
class Thread(Channel):
    parent: Channel
    owner: User
    members: set[User] = field(default_factory=set)
    archived: bool = False
    locked: bool = False
    invitable: bool = True
    auto_archive_duration: int = 4320

    @property
    def home(self):
        return self.parent

    @property
    def private(self):
        return self.type is ChannelType.private_thread

    def permissions(self, user):
        """A thread inherits all of them but Send Messages."""
        return super().permissions(user) & ~Permissions(send_messages=True)

    def takes_invitations_from(self, user):
        return self.invitable or user is self.owner or self.permissions(user).manage_threads

    def shows_to(self, user):
        admitted = not self.private or user in self.members or self.permissions(user).manage_threads
        return admitted and super().shows_to(user)


@dataclass(eq=False)
class Webhook:
    channel: Channel
    name: str
    creator: User
    id: int = field(default_factory=snowflake)

    @property
    def token(self):
        return str(self.id).rjust(68, "t")


@dataclass(frozen=True)
class Version:
    """A message as it stood from one moment on."""

    at: float = 0.0
    content: str = ""
    embeds: tuple[dict, ...] = ()
    components: tuple[dict, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    flags: int = 0
    mentions: frozenset[str] = frozenset()

    @property
    def prose(self):
        """The text in which mentions count."""
        displays = (component.get("content") for component in flatten(self.components))
        return "\n".join(filter(None, [self.content, *displays]))

    @property
    def text(self):
        embedded = (text for embed in self.embeds for _, text in embed_parts(embed))
        return "\n".join(filter(None, [self.prose, *embedded]))


@dataclass(eq=False, repr=False)
class Message:
    channel: Channel
    author: User
    type: MessageType = MessageType.default
    id: int = field(default_factory=snowflake)
    webhook: Webhook | None = None
    avatar: str | None = None
    interaction: Interaction | None = None
    reply_to: Message | None = None
    versions: list[Version] = field(default_factory=list)
    deleted: bool = False

    def __repr__(self):
        marks = [mark for mark in ("ephemeral", "thinking", "deleted") if getattr(self, mark)]
        marks += [*self.buttons, *(file.name for file in self.files)]
        return f"<{self.name}: {self.text[:300]!r}{''.join(f' [{mark}]' for mark in marks)}>"

    @property
    def now(self):
        return self.versions[-1] if self.versions else Version()

    @property
    def name(self):
        return self.author.name

    @property
    def text(self):
        """All that can be read: the content, then the embeds."""
        return self.now.text

    @property
    def content(self):
        return self.now.content

    @property
    def embeds(self):
        return list(self.now.embeds)

    @property
    def files(self):
        return [attachment.file for attachment in self.now.attachments]

    @property
    def controls(self):
        return [item for item in flatten(self.now.components) if "custom_id" in item and not item.get("disabled")]

    @property
    def buttons(self):
        """The labels of the buttons that can be pressed."""
        return [item.get("label") or item["emoji"]["name"] for item in self.controls if "style" in item]

    @property
    def options(self):
        """The labels in its selects."""
        return [option["label"] for item in self.controls for option in item.get("options", ())]

    @property
    def ephemeral(self):
        return bool(self.now.flags & EPHEMERAL)

    @property
    def thinking(self):
        return bool(self.now.flags & LOADING) and not self.deleted

    @property
    def pings(self):
        """The mentions that took effect in any version: `<@id>`, `<@&id>` or `@everyone`."""
        return {mention for version in self.versions for mention in version.mentions}

    @property
    def link(self):
        return f"https://discord.com/channels/{self.channel.server.id}/{self.channel.id}/{self.id}"


@dataclass(eq=False, repr=False)
class Interaction:
    type: int
    user: User
    channel: Channel
    source: Message | None = None  # the message whose control was used
    id: int = field(default_factory=snowflake)
    at: float = field(default_factory=time.monotonic)
    answered_after: float | None = None  # seconds
    expired: bool = False  # set it to pass the token's 15 minutes
    original: Message | None = None
    messages: list[Message] = field(default_factory=list)  # those that it sent or changed
    form: dict | None = None
    choices: dict[str, object] = field(default_factory=dict)  # values by name

    def __repr__(self):
        return f"<answer to {self.user.name}: {self.form or self.choices or self.messages}>"

    @property
    def token(self):
        return f"interaction{self.id}"

    @property
    def last(self):
        return self.messages[-1]

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages if not message.deleted)

    @property
    def ephemeral(self):
        shown = [message for message in self.messages if not message.deleted]
        return bool(shown) and all(message.ephemeral for message in shown)

    @property
    def files(self):
        return [file for message in self.messages for file in message.files]

    @property
    def buttons(self):
        return [label for message in self.messages for label in message.buttons]

    @property
    def inputs(self):
        """The form's components by label."""
        rows = self.form["components"]
        labelled = {row["label"]: row["component"] for row in rows if "component" in row}
        return labelled | {item.get("label"): item for row in rows for item in row.get("components", ())}

    @property
    def fields(self):
        """The form's labels, and the text that each field opens with."""
        return {label: item.get("value") or "" for label, item in self.inputs.items()}
