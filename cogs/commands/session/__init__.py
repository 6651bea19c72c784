"""`/session`, whose commands are many enough to take three files."""

from discord.ext import commands

from cogs.commands.session.lifecycle import LifecycleCommands
from cogs.commands.session.settings import SettingsCommands
from cogs.commands.session.transfer import TransferCommands


class SessionCommands(LifecycleCommands, SettingsCommands, TransferCommands, commands.GroupCog, group_name="session"):
    """Start, find and manage stories."""
