"""The Discord client: what it asks for, what it loads, and how it starts and stops."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.errors import ForbiddenError, SettingsError, ThreadbardError
from bot.settings import Settings
from bot.story.engine import Engine
from bot.tasks import Tasks
from cogs.commands.admin import AdminCommands
from cogs.commands.help import HelpCommand
from cogs.commands.library import CharacterCommands, WorldCommands
from cogs.commands.lore import LoreCommands
from cogs.commands.memory import MemoryCommands
from cogs.commands.persona import PersonaCommands
from cogs.commands.play import PlayCommands
from cogs.commands.privacy import PrivacyCommands
from cogs.commands.reply_buttons import ReplyButtons
from cogs.commands.rules import RuleCommands
from cogs.commands.session import SessionCommands
from cogs.context import Interaction
from cogs.delivery.errors import CALL_ERRORS
from cogs.delivery.sender import Sender
from cogs.frontend import DiscordFrontend
from cogs.guilds import ServedGuilds
from cogs.intake.listeners import Listeners
from cogs.intake.queue import Intake
from cogs.intake.recovery import OUTAGES, EventRecovery
from cogs.invitations import InvitationGuard
from cogs.threads import DiscordThreads
from cogs.token_check import MISSING_INTENT, UNREACHABLE, WRONG_TOKEN, Application, invite_link
from cogs.ui.answers import accept, apologise, expect_form

log = logging.getLogger(__name__)

COGS = (
    SessionCommands,
    PlayCommands,
    CharacterCommands,
    WorldCommands,
    LoreCommands,
    RuleCommands,
    PersonaCommands,
    MemoryCommands,
    PrivacyCommands,
    AdminCommands,
    HelpCommand,
    ReplyButtons,
    Listeners,
    InvitationGuard,
)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True, guild_typing=True, webhooks=True)

SYNC_RETRY_SECONDS = 30

STRAY = (
    "Server %(guild)d belongs to shard %(shard)d, which this process does not run. Stop both processes, and move "
    "servers/%(guild)d.db* and any vectors/%(guild)d to the state directory of the one that does."
)


class _Tree(app_commands.CommandTree["Threadbard"]):
    async def interaction_check(self, interaction: Interaction) -> bool:
        is_command = interaction.type is discord.InteractionType.application_command
        if is_command:
            accept(interaction)
            if not self.client.served.serves(interaction.guild_id or 0):
                expect_form(interaction)  # asking Discord takes a moment, and the command may open one
        try:
            await self.client.served.require_served(interaction)
        except (ForbiddenError, *CALL_ERRORS) as error:
            if is_command:
                await apologise(interaction, error)
            else:
                await interaction.response.autocomplete([])
            return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        if interaction.type is discord.InteractionType.application_command:
            await apologise(interaction, error)


class Threadbard(commands.AutoShardedBot):
    engine: Engine

    def __init__(self, settings: Settings) -> None:
        shards: dict[str, Any] = {"shard_count": settings.shard_count, "shard_ids": list(settings.shard_ids) or None}
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=_Tree,
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            guild_ready_timeout=0.25,  # a server that comes later is caught up with all the same
            **shards,
        )
        self._settings = settings
        self.background, self._listening = Tasks(), Tasks()
        self.served = ServedGuilds(self, settings)
        self.sender = Sender(self)
        self.threads = DiscordThreads(self)
        self.intake = Intake(self)
        self.frontend = DiscordFrontend(self)
        self._recovery = EventRecovery(self)

    @property
    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    def serves(self, guild: int) -> bool:
        return self.served.serves(guild)

    def add_menu(
        self, name: str, callback: Callable[[Interaction, discord.Message], Coroutine[Any, Any, None]]
    ) -> None:
        self.tree.add_command(app_commands.ContextMenu(name=name, callback=callback))

    async def load(self, engine: Engine) -> None:
        self.engine = engine
        for cog in COGS:
            await self.add_cog(cog(self))
        for command in self.tree.get_commands():
            command.guild_only = True

    async def serve(self, engine: Engine, on_ready: Callable[[str], object]) -> None:
        """Run until cancelled. `on_ready` is given the invite link."""
        assert self._settings.discord_token, "the command line asks for a token first"
        async with self:
            try:
                await self.load(engine)
                await self.login(self._settings.discord_token.get_secret_value())
                self.background.start(self._announce(on_ready))
                await self.connect()
            except discord.LoginFailure:
                raise SettingsError(WRONG_TOKEN) from None
            except discord.PrivilegedIntentsRequired:
                raise SettingsError(MISSING_INTENT) from None
            except discord.ConnectionClosed as closed:
                refused = (
                    f"Discord closed the connection with code {closed.code}: check the shard settings and the token."
                )
                raise ThreadbardError(refused) from None
            except (discord.HTTPException, discord.GatewayNotFound, *OUTAGES):
                raise ThreadbardError(UNREACHABLE) from None
            finally:
                await asyncio.shield(self._wind_down())

    async def setup_hook(self) -> None:
        application = Application.of(self)
        application.require_intent()  # the gateway would refuse too, but 1,000 tries in a day reset the token
        for fault in application.faults:
            log.warning(fault)
        await self.served.load(application, self.engine.housekeeping)
        self._report_strays()
        self.background.start(self.engine.housekeeping.run())
        if not self.shard_ids or 0 in self.shard_ids:
            self.background.start(self._sync_commands())

    async def on_message(self, message: discord.Message) -> None:
        """There are no prefix commands to look for."""

    async def on_error(self, event: str, /, *args: object, **kwargs: object) -> None:
        if error := sys.exception():
            await self._recovery.note(event, args[0] if args else None, error)

    def _schedule_event(self, *args: Any, **kwargs: Any) -> asyncio.Task[Any]:
        """discord.py lets its listeners run on after it has closed. What they leave undone is in the history."""
        return self._listening.hold(super()._schedule_event(*args, **kwargs))

    async def _announce(self, on_ready: Callable[[str], object]) -> None:
        """Not before the gateway has accepted the intents."""
        await self.wait_for("connect")
        on_ready(invite_link(self.application_id or 0))

    async def _sync_commands(self) -> None:
        """Without them a new bot is of no use, so an outage is waited out."""
        while True:
            try:
                await self.tree.sync()
                return
            except OUTAGES:
                log.warning("Discord did not take the commands. The next try is in %d seconds.", SYNC_RETRY_SECONDS)
                await asyncio.sleep(SYNC_RETRY_SECONDS)

    def _report_strays(self) -> None:
        if self.shard_ids and self.shard_count:
            for guild in self.engine.housekeeping.guilds():
                if (shard := (guild >> 22) % self.shard_count) not in self.shard_ids:
                    log.warning(STRAY, {"guild": guild, "shard": shard})

    async def _wind_down(self) -> None:
        """Replies stop first, while what they have on its way to Discord can still be put on record."""
        for cog in list(self.cogs):
            await self.remove_cog(cog)
        await self._listening.close()
        await self.engine.replies.close()
        await self.engine.background.close()
        await self.background.close()
        await self.sender.close()
