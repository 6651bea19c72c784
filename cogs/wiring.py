"""The one place where the command families are listed, and given their collaborators."""

from bot.story.engine import Engine
from bot.story.frontend import Frontend
from bot.tasks import Tasks
from cogs.command_support.access import StoryAccess
from cogs.command_support.confirm_erase import EraseDialog
from cogs.command_support.family import CommandFamily
from cogs.command_support.opening import SessionOpener
from cogs.command_support.past_dialog import PastDialog
from cogs.commands.admin import AdminCommands
from cogs.commands.cast import CastCommands
from cogs.commands.help import HelpCommand
from cogs.commands.journal import JournalCommands
from cogs.commands.library import CharacterCommands, WorldCommands
from cogs.commands.lore import LoreCommands
from cogs.commands.memory import MemoryCommands
from cogs.commands.persona import PersonaCommands
from cogs.commands.play import PlayCommands
from cogs.commands.privacy import PrivacyCommands
from cogs.commands.reply_buttons import ReplyButtons
from cogs.commands.rules import RuleCommands
from cogs.commands.session import SessionCommands
from cogs.delivery.sender import Sender
from cogs.guilds import ServedGuilds
from cogs.intake.queue import Intake
from cogs.threads.operations import DiscordThreads


def command_families(
    *,
    engine: Engine,
    frontend: Frontend,
    guilds: ServedGuilds,
    threads: DiscordThreads,
    sender: Sender,
    intake: Intake,
    background: Tasks,
) -> list[CommandFamily]:
    """Every family, in the order of the command reference."""
    access = StoryAccess(engine, threads, intake)
    opener = SessionOpener(engine, threads, sender, intake, background)
    erase_dialog = EraseDialog(engine, threads, sender, background)
    past_dialog = PastDialog(engine, opener, intake, background)
    return [
        SessionCommands(engine, access, threads, opener, erase_dialog, past_dialog, background),
        PlayCommands(engine, access, threads, opener, frontend),
        CastCommands(engine, access, threads, opener),
        CharacterCommands(engine, opener),
        WorldCommands(engine, opener),
        LoreCommands(engine, threads),
        RuleCommands(engine, threads),
        PersonaCommands(engine),
        MemoryCommands(engine, access),
        JournalCommands(engine, access),
        PrivacyCommands(engine, erase_dialog),
        AdminCommands(engine, erase_dialog),
        HelpCommand(engine),
        ReplyButtons(engine, access, guilds),
    ]
