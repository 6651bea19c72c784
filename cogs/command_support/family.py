"""The base of every family of commands."""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

import discord
from discord.ext import commands

from bot.story.engine import Engine

MessageMenus = Mapping[str, Callable[[discord.Interaction, discord.Message], Coroutine[Any, Any, None]]]


class CommandFamily(commands.Cog):
    """Commands that belong together. `cogs/commands/__init__.py` says how to add one."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def message_menus(self) -> MessageMenus:
        """The family's entries under Apps in a message's menu, by name."""
        return {}
