"""A server: its channels, its members and what they may do. Permissions go by discord.py's names."""

from discord import ChannelType, Permissions

from . import payloads
from .member import Member
from .objects import BOT_ID, Channel, Thread, snowflake

EVERYONE = (
    "view_channel",
    "read_message_history",
    "send_messages",
    "send_messages_in_threads",
    "create_public_threads",
    "create_private_threads",
    "embed_links",
    "attach_files",
    "mention_everyone",
    "use_application_commands",
)
BOT = (*EVERYONE, "manage_threads", "manage_webhooks")
FIRST_ID_TIME = 720 * 300_000_000  # divisible by every small shard count


def _permissions(names, **changes):
    return Permissions(**dict.fromkeys(names, True) | changes)


class Server:
    def __init__(self, world, name, bot_permissions):
        self.world = world
        self.name = name
        self.id = (FIRST_ID_TIME + len(world.servers)) << 22
        self.owner = world.operator
        self.users = {BOT_ID: world.bot}  # by id, with those who have left
        self.permissions = {}  # by user id, of those who are here
        world.servers[self.id] = self
        self._admit_bot(bot_permissions)

    def __repr__(self):
        return f"<server {self.name}>"

    @property
    def has_bot(self):
        return BOT_ID in self.permissions

    @property
    def channels(self):
        return [each for each in self.world.channels.values() if each.server is self and not isinstance(each, Thread)]

    @property
    def threads(self):
        return [each for each in self.world.channels.values() if each.server is self and isinstance(each, Thread)]

    def mentioned(self, mentions):
        return [user for user in self.users.values() if user.mention in mentions]

    def channel(self, name="general", *, nsfw=False):
        return self._add(Channel(self, name, ChannelType.text, nsfw=nsfw))

    def forum(self, name="forum", *, tags=(), require_tag=False, nsfw=False):
        tags = {tag: snowflake() for tag in tags}
        return self._add(Channel(self, name, ChannelType.forum, nsfw=nsfw, tags=tags, require_tag=require_tag))

    def member(self, name, *, same_as=None, bot=False, **permissions):
        """Someone with the usual permissions, changed by keywords such as `manage_guild=True`.

        `same_as` is the same person's membership of another server.
        """
        member = Member(self, name, same_as.id if same_as else snowflake(), bot)
        self.users[member.id] = member
        self.permissions[member.id] = _permissions(EVERYONE, **permissions)
        self._announce("GUILD_ROLE_CREATE", {"guild_id": str(self.id), "role": payloads.role(self, member.id)})
        return member

    def webhook(self, channel, name="Feed"):
        """A webhook that is not the bot's, and takes one of the channel's 15 places."""
        return self.world.add_webhook(self.world.operator, channel, name)

    async def deny(self, channel, *permissions, to=None):
        """Set what the bot, or that member, may not do in a channel and its threads. With no names, lift it."""
        channel.denied[to.id if to else BOT_ID] = _permissions(permissions)
        await self._update(channel)

    async def restrict_age(self, channel, nsfw=True):
        channel.nsfw = nsfw
        await self._update(channel)

    async def auto_archive(self, thread):
        self.world.change_thread(thread, archived=True)
        await self.world.gateway.delivered()

    async def delete_channel(self, channel):
        """Delete a channel or a thread."""
        self.world.delete_channel(channel)
        await self.world.gateway.delivered()

    async def delete_webhook(self, webhook):
        del self.world.webhooks[webhook.id]
        self.world.announce("WEBHOOKS_UPDATE", webhook.channel, {"channel_id": str(webhook.channel.id)})
        await self.world.gateway.delivered()

    async def remove_bot(self):
        self.expel_bot()
        await self.world.gateway.delivered()

    async def invite_bot(self, **permissions):
        self._admit_bot(permissions)
        await self.world.gateway.delivered()

    async def become_unavailable(self):
        """An outage of this server alone. It looks much like the bot's removal, and must not be taken for it."""
        self._announce("GUILD_DELETE", {"id": str(self.id), "unavailable": True})
        await self.world.gateway.delivered()

    async def become_available(self):
        self._announce("GUILD_CREATE", payloads.guild(self) | {"unavailable": False})
        await self.world.gateway.delivered()

    def expel_bot(self):
        self._announce("GUILD_DELETE", {"id": str(self.id)})
        del self.permissions[BOT_ID]
        for webhook in [webhook for channel in self.channels for webhook in channel.webhooks]:
            if webhook.creator is self.world.bot:
                del self.world.webhooks[webhook.id]

    def _admit_bot(self, permissions):
        self.permissions[BOT_ID] = _permissions(BOT, **permissions)
        self._announce("GUILD_CREATE", payloads.guild(self))

    def _add(self, channel):
        self.world.channels[channel.id] = channel
        self._announce("CHANNEL_CREATE", payloads.channel(channel))
        return channel

    async def _update(self, channel):
        self._announce("CHANNEL_UPDATE", payloads.channel(channel))
        await self.world.gateway.delivered()

    def _announce(self, event, data):
        if self.has_bot:
            self.world.gateway.dispatch(event, self, data)
