"""`/session`, whose commands are many enough to take several files."""

from discord.ext import commands

from cogs.commands.session.lifecycle import LifecycleCommands
from cogs.commands.session.players import PlayerCommands
from cogs.commands.session.settings import SettingsCommands
from cogs.commands.session.transfer import TransferCommands


class SessionCommands(
    LifecycleCommands, SettingsCommands, PlayerCommands, TransferCommands, commands.GroupCog, group_name="session"
):
    """Start, find and manage stories."""
