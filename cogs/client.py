"""The Discord client: what it asks for, what it loads, and how it starts and stops."""

import asyncio
import logging
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands
from tenacity import AsyncRetrying, retry_if_exception_type, wait_fixed

from bot.errors import SettingsError, ThreadbardError
from bot.settings import Settings
from bot.story.engine import Engine
from bot.tasks import Tasks
from cogs.application import MISSING_INTENT, UNREACHABLE, WRONG_TOKEN, Application, invite_link
from cogs.command_support.tree import CommandTree
from cogs.delivery.sender import Sender
from cogs.frontend import DiscordFrontend
from cogs.guilds import ServedGuilds
from cogs.intake.listeners import Listeners
from cogs.intake.queue import Intake
from cogs.intake.recovery import OUTAGES, EventRecovery
from cogs.threads.invitations import InvitationGuard
from cogs.threads.operations import DiscordThreads
from cogs.wiring import command_families

log = logging.getLogger(__name__)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True, guild_typing=True, webhooks=True)

SYNC_RETRY_SECONDS = 30
SYNC_FAILED = "Discord did not take the commands. The next try is in %d seconds."

ON_ANOTHER_SHARD = (
    "Server %(guild)d belongs to shard %(shard)d, which this process does not run. Stop both processes, and move "
    "servers/%(guild)d.db* and any vectors/%(guild)d to the state directory of the one that does."
)


class Threadbard(commands.AutoShardedBot):
    """Owns the front end's parts, and starts and stops them. None of them knows more of it than `discord.Client`."""

    engine: Engine
    intake: Intake
    _recovery: EventRecovery

    def __init__(self, settings: Settings) -> None:
        shards: dict[str, Any] = {"shard_count": settings.shard_count, "shard_ids": list(settings.shard_ids) or None}
        self._served = ServedGuilds(settings)
        make_tree: Any = partial(CommandTree, guilds=self._served)
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=make_tree,
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            guild_ready_timeout=0.25,  # a server that arrives later is still caught up with
            **shards,
        )
        self._settings = settings
        self._background = Tasks()
        self._listening = Tasks()
        self._sender = Sender(self)
        self._threads = DiscordThreads(self, self._sender)
        self.frontend = DiscordFrontend(self, self._threads, self._sender, self._background)

    @property
    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def load(self, engine: Engine) -> None:
        """Make the parts that need the engine, and register the commands and listeners."""
        self.engine = engine
        self.intake = Intake(self, engine, self._threads, self._sender, self._background)
        self._recovery = EventRecovery(self, self._threads, self.intake, self._background)
        families = command_families(
            engine=engine,
            frontend=self.frontend,
            guilds=self._served,
            threads=self._threads,
            sender=self._sender,
            intake=self.intake,
            background=self._background,
        )
        for family in families:
            await self.add_cog(family)
            for name, callback in family.message_menus().items():
                self.tree.add_command(app_commands.ContextMenu(name=name, callback=callback))
        await self.add_cog(Listeners(self, engine, self._served, self._threads, self.intake))
        await self.add_cog(InvitationGuard(engine, self._served))
        for command in self.tree.get_commands():
            command.guild_only = True

    async def serve(self, engine: Engine, on_ready: Callable[[str], object]) -> None:
        """Run until cancelled. `on_ready` is given the invite link."""
        assert self._settings.discord_token, "the command line asks for a token first"
        async with self:
            try:
                await self.load(engine)
                await self.login(self._settings.discord_token.get_secret_value())
                self._background.start(self._announce(on_ready))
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
                await asyncio.shield(self._shut_down())

    async def setup_hook(self) -> None:
        application = Application.of(self)
        application.require_intent()  # the gateway would refuse too, but 1,000 tries in a day reset the token
        for fault in application.faults:
            log.warning(fault)
        await self._served.load(application, self.engine.housekeeping)
        self._warn_of_other_shards_servers()
        self._background.start(self.engine.housekeeping.run())
        if not self.shard_ids or 0 in self.shard_ids:
            self._background.start(self._sync_commands())

    async def on_message(self, message: discord.Message) -> None:
        """There are no prefix commands to look for."""

    async def on_error(self, event: str, /, *args: object, **kwargs: object) -> None:
        error = sys.exception()
        if error:
            await self._recovery.note(event, args[0] if args else None, error)

    def _schedule_event(self, *args: Any, **kwargs: Any) -> asyncio.Task[Any]:
        """Keep hold of each listener's task, to cancel it at shutdown: discord.py would let it run on."""
        return self._listening.hold(super()._schedule_event(*args, **kwargs))

    async def _announce(self, on_ready: Callable[[str], object]) -> None:
        """Give `on_ready` the invite link, once the gateway has accepted the intents."""
        await self.wait_for("connect")
        on_ready(invite_link(self.application_id or 0))

    async def _sync_commands(self) -> None:
        """Send Discord the commands. Without them a new bot is of no use, so an outage is waited out."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(OUTAGES),
            wait=wait_fixed(SYNC_RETRY_SECONDS),
            before_sleep=lambda _: log.warning(SYNC_FAILED, SYNC_RETRY_SECONDS),
        )
        await retrying(self.tree.sync)

    def _warn_of_other_shards_servers(self) -> None:
        if self.shard_ids and self.shard_count:
            for guild in self.engine.housekeeping.guilds():
                shard = (guild >> 22) % self.shard_count
                if shard not in self.shard_ids:
                    log.warning(ON_ANOTHER_SHARD, {"guild": guild, "shard": shard})

    async def _shut_down(self) -> None:
        """Stop all work. Replies stop before the sender, so that their last messages are still recorded."""
        for cog in list(self.cogs):
            await self.remove_cog(cog)
        await self._listening.close()
        await self.engine.replies.close()
        await self.engine.background.close()
        await self._background.close()
        await self._sender.close()
