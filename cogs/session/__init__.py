"""`/session`, whose commands are many enough to take three files."""

from discord.ext import commands

from cogs.session.lifecycle import Lifecycle
from cogs.session.table import Table
from cogs.session.transfer import Transfer


class Sessions(Lifecycle, Table, Transfer, commands.GroupCog, group_name="session"):
    """Start, find and manage stories."""
