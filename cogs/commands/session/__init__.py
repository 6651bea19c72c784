"""`/session`, whose commands are many enough to take three files."""

from discord.ext import commands

from cogs.commands.session.lifecycle import Lifecycle
from cogs.commands.session.settings import Table
from cogs.commands.session.transfer import Transfer


class Sessions(Lifecycle, Table, Transfer, commands.GroupCog, group_name="session"):
    """Start, find and manage stories."""
