"""What the parts of `/session` share."""

from bot.story.engine import Engine
from bot.tasks import Tasks
from cogs.command_support.access import StoryAccess
from cogs.command_support.confirm_erase import EraseDialog
from cogs.command_support.family import CommandFamily
from cogs.command_support.opening import SessionOpener
from cogs.command_support.past_dialog import PastDialog
from cogs.threads.operations import DiscordThreads


class SessionCommandsBase(CommandFamily):
    """Holds the collaborators. discord.py wants a group in one class, so each part is a subclass of this."""

    def __init__(
        self,
        engine: Engine,
        access: StoryAccess,
        threads: DiscordThreads,
        opener: SessionOpener,
        erase_dialog: EraseDialog,
        past_dialog: PastDialog,
        background: Tasks,
    ) -> None:
        super().__init__(engine)
        self._access = access
        self._threads = threads
        self._opener = opener
        self._erase_dialog = erase_dialog
        self._past_dialog = past_dialog
        self._background = background
