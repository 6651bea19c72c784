"""A person at the Discord client."""

import re
import time
from dataclasses import replace

from discord import AppCommandType, ChannelType, ComponentType, InteractionType, MessageType, Permissions

from . import checks, payloads
from .errors import Error, Unanswered, need, valid
from .inputs import Input, find
from .objects import BOT_ID, Interaction, Message, User

PROXY_BOTS = {"PluralKit": 466378653216014359, "Tupperbox": 431544605209788416}


class Member(User):
    def __init__(self, server, name, user_id, bot):
        super().__init__(name, user_id, bot)
        self.server = server
        self._world = server.world

    # Messages

    async def say(self, channel, text="", *, files=(), reply_to=None, ping=True):
        """Post a message. Put `someone.mention` in the text to mention them; `ping` is the reply's switch."""
        self._world.permit_posting(self, channel)
        checks.size("a post", text, 4000, 0 if files else 1)
        message = Message(channel, self, MessageType.reply if reply_to else MessageType.default, reply_to=reply_to)
        allowed = {"parse": ["users", "roles", "everyone"], "replied_user": ping}
        return await self._done(self._world.post(message, {"content": text, "allowed_mentions": allowed}, files))

    async def proxy(self, channel, name, text, *, via="PluralKit", files=()):
        """A proxy bot's copy alone: `say` the original and `delete` it around this, in any order.

        With `via=None` it is a plain webhook, which belongs to no application.
        """
        creator = User(via, PROXY_BOTS[via], bot=True) if via else self._world.operator
        webhook = next((each for each in channel.home.webhooks if each.creator.id == creator.id), None)
        webhook = webhook or self._world.add_webhook(creator, channel.home, f"{via or 'Plain'} webhook")
        copy = Message(channel, User(name, webhook.id, bot=True), webhook=webhook)
        return await self._done(self._world.post(copy, {"content": text}, files))

    async def pluralkit_copy(self, original, name, tag):
        """The copy that PluralKit makes where links may not unfurl: it takes the tag from behind a leading mention."""
        text = re.sub(rf"\A(<@\d+> )?\s*{re.escape(tag)}\s*", r"\1", original.text)
        return await self.proxy(original.channel, name, re.sub(r"https?://\S+", r"<\g<0>>", text))

    async def reproxy(self, message, name):
        """PluralKit posts the text anew under that name, and then deletes the old copy and the command."""
        command = await self.say(message.channel, f"pk;reproxy {name}")
        copy = await self.proxy(message.channel, name, message.text, files=message.files)
        await self.delete(message)
        await self.delete(command)
        return copy

    async def edit(self, message, text):
        need(self._speaks_through(message), Error.NOT_THE_AUTHOR)
        await self._done(self._world.edit(message, {"content": text}))

    async def remove_file(self, message, index):
        """Discord reports an edit, and the text is not marked as edited."""
        kept = tuple(each for place, each in enumerate(message.now.attachments) if place != index)
        message.versions.append(replace(message.now, attachments=kept))
        await self._done(self._world.announce("MESSAGE_UPDATE", message.channel, payloads.message(message)))

    async def unfurl(self, message, title="A linked page"):
        """Discord adds a link preview to the message, and reports an edit."""
        message.versions.append(replace(message.now, embeds=({"type": "link", "title": title},)))
        await self._done(self._world.announce("MESSAGE_UPDATE", message.channel, payloads.message(message)))

    async def delete(self, message):
        if not self._speaks_through(message):
            self._world.permit(self, message.channel, "manage_messages")
        await self._done(self._world.delete(message))

    async def purge(self, messages):
        """Delete in bulk, as a moderation bot does on this member's word."""
        channel = messages[0].channel
        self._world.permit(self, channel, "manage_messages")
        checks.size("a purge", messages, 100, 2)
        for message in messages:
            message.deleted = True
        event = {"channel_id": str(channel.id), "ids": [str(message.id) for message in messages]}
        await self._done(self._world.announce("MESSAGE_DELETE_BULK", channel, event))

    async def type(self, channel):
        self._world.permit_posting(self, channel)
        event = {"channel_id": str(channel.id), "user_id": str(self.id), "timestamp": int(time.time())}
        event["member"] = payloads.member(self.server, self)
        await self._done(self._world.announce("TYPING_START", channel, event))

    # Threads

    async def open_thread(self, channel, name="A thread", *, private=False, start=None, text="A post.", tags=()):
        """`start` is a message to open it from. In a forum, it is a post with that `text` and those `tags`."""
        if channel.type is ChannelType.forum:
            return await self._done(self._world.open_post(self, channel, name, tags, {"content": text}))
        return await self._done(self._world.open_thread(self, channel, name, private=private, start=start))

    async def rename(self, thread, name):
        await self._done(self._world.modify_thread(self, thread, name=name))

    async def archive(self, thread):
        await self._done(self._world.modify_thread(self, thread, archived=True))

    async def lock(self, thread, *, archive=True):
        await self._done(self._world.modify_thread(self, thread, locked=True, archived=archive))

    async def reopen(self, thread):
        await self._done(self._world.modify_thread(self, thread, locked=False, archived=False))

    async def add(self, thread, member):
        await self._done(self._world.add_to_thread(self, thread, member))

    async def remove(self, thread, member):
        await self._done(self._world.remove_from_thread(self, thread, member))

    async def leave(self):
        """Leave the server. A bot without the members intent is not told."""
        del self.server.permissions[self.id]
        for thread in self.server.threads:
            thread.members.discard(self)

    # Interactions

    async def slash(self, channel, line, /, *, force=False, **options):
        """Run a command, such as "session new". `force` runs one that is hidden from this member."""
        name, *path = line.split()
        command = await self._command(channel, AppCommandType.chat_input, name, force)
        data = Input(self, channel).command(command, path, options)
        return await self._interact(InteractionType.application_command, channel, data)

    async def autocomplete(self, channel, line, /, *, force=False, **options):
        """The choices, as values by name, while the last of the options is being typed."""
        name, *path = line.split()
        command = await self._command(channel, AppCommandType.chat_input, name, force)
        data = Input(self, channel).command(command, path, options, focused=list(options)[-1])
        return (await self._interact(InteractionType.autocomplete, channel, data)).choices

    async def menu(self, message, name, *, force=False):
        """Right click, Apps."""
        command = await self._command(message.channel, AppCommandType.message, name, force)
        data = Input(self, message.channel).menu(command, message)
        return await self._interact(InteractionType.application_command, message.channel, data)

    async def click(self, shown, label, *, stale=False):
        """Press a button on a message, or on an interaction's last one.

        With `stale`, the member's screen lags: the button may be on an earlier version of the message.
        """
        message = await self._look_at(shown)
        versions = reversed(message.versions) if stale else [message.now]
        screens = (replace(message, versions=[version]) for version in versions)
        screen = next((screen for screen in screens if label in screen.buttons), None)
        valid(screen, f"there is no {label!r} button on {message}")
        button = [control for control in screen.controls if "style" in control][screen.buttons.index(label)]
        data = {"custom_id": button["custom_id"], "component_type": ComponentType.button.value}
        return await self._interact(InteractionType.component, message.channel, data, message)

    async def choose(self, shown, *choices, placeholder=None):
        """Pick labels or values in the first select, or in the one with that placeholder."""
        message = await self._look_at(shown)
        selects = valid([each for each in message.controls if "style" not in each], f"there is no select on {message}")
        select = find(selects, placeholder, "placeholder") if placeholder else selects[0]
        data = Input(self, message.channel).selection(select, choices)
        return await self._interact(InteractionType.component, message.channel, data, message)

    async def submit(self, opened, values=None):
        """Send the form that an interaction opened, with values by label. Other fields stay as they were."""
        valid(opened.form, f"no form was opened: {opened}")
        await self._world.caught_up()
        data = Input(self, opened.channel).submission(opened, values or {})
        return await self._interact(InteractionType.modal_submit, opened.channel, data, opened.source)

    def _speaks_through(self, message):
        return message.author is self or (message.webhook and message.webhook.creator is not self._world.bot)

    async def _done(self, result):
        await self._world.gateway.delivered()
        return result

    async def _look_at(self, shown):
        await self._world.caught_up()
        message = shown.last if isinstance(shown, Interaction) else shown
        self._world.permit(self, message.channel)
        hidden = message.ephemeral and message.interaction.user is not self
        need(not message.deleted and not hidden, Error.UNKNOWN_MESSAGE, f"{self.name} cannot see {message}")
        return message

    async def _command(self, channel, kind, name, force):
        world = self._world
        world.permit(self, channel, "use_application_commands")
        world.pass_lock(self, channel)
        need(not channel.archived, Error.THREAD_ARCHIVED)
        await world.until(lambda: world.commands, what="the bot to sync its commands")
        synced = world.commands.get(self.server.id, []) + world.commands.get(None, [])
        command = find([each for each in synced if each["type"] == kind.value], name, "name")
        if not force and (asked := command.get("default_member_permissions")) is not None:
            needed = Permissions(int(asked)) or Permissions(administrator=True)
            need(needed <= channel.permissions(self), Error.MISSING_PERMISSIONS, f"{name} is hidden from {self.name}")
        return command

    async def _interact(self, kind, channel, data, source=None):
        world, server = self._world, self.server
        need(server.has_bot, Error.UNKNOWN_INTERACTION, "the bot is not on this server")
        interaction = Interaction(kind.value, self, channel, source)
        world.interactions[interaction.token] = interaction
        event = {
            "id": str(interaction.id),
            "application_id": str(BOT_ID),
            "token": interaction.token,
            "type": kind.value,
            "version": 1,
            "data": data,
            "guild_id": str(server.id),
            "channel_id": str(channel.id),
            "channel": payloads.channel(channel),
            "member": Input(self, channel).membership(self),
            "app_permissions": str(channel.permissions(world.bot).value),
            "authorizing_integration_owners": {"0": str(server.id)},
            "attachment_size_limit": checks.FILE_BYTES,
            "context": 0,
            "locale": "en-US",
            "guild_locale": "en-US",
        }
        if source:
            event["message"] = payloads.message(source)
        world.gateway.dispatch("INTERACTION_CREATE", server, event)
        try:
            await world.until(lambda: interaction.answered_after is not None, world.answer_within, what="an answer")
        except TimeoutError as error:
            raise Unanswered(str(error)) from None
        await world.until(
            lambda: channel.deleted or not any(message.thinking for message in interaction.messages),
            what="the bot to stop thinking",
        )
        return interaction
