"""`/help`: how to play, in one screen."""

import re
from collections.abc import Mapping
from contextlib import suppress

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from bot.story.engine import Engine
from cogs.command_support.family import CommandFamily
from cogs.delivery.errors import CALL_ERRORS
from cogs.ui.answers import answer
from cogs.ui.cards import card

INTRODUCTION = "One thread is one story. It remembers what happened, and only what happened."
# Each command is written out in full, because Discord cannot make a group clickable.
TOPICS = {
    "Start": (
        "`/session new` opens a thread: post there to play. `/persona set` says whom you play, and "
        "`/session continue` goes back to a story."
    ),
    "Play": (
        "Edit or delete a post, and the story follows. `//` starts table talk. Pictures are described to the model.\n"
        "`/go` moves on, `/reroll` tries again, `/roll` rolls dice, and `/recap` catches you up."
    ),
    "Remember": (
        "`/memory pin` keeps a fact in mind, and `/memory search` finds a passage. Read and correct what is remembered "
        "with `/memory chapters`, `/journal show` and `/journal set`. `/session info` shows what the model sees."
    ),
    "Shape the story": (
        "`/cast add` brings in more characters, `/lore attach` more lore, `/rules add` a style, and `/model` another "
        "writer. `/session fork` tries another way, and `/fresh` starts over."
    ),
    "Run a table": (
        "`/session players add` names a game master, `/session secret` tells only the narrator, and "
        "`/session settings` has rounds and the title. `/session leave` gives up your seat."
    ),
    "Bring your own": (
        "`/character import` takes cards, `/world import` lorebooks and `/session import` chats. "
        "`/character create` opens a form, and `/session export` takes a story away."
    ),
    "Your data": (
        "Posts in a story are stored by this bot's operator and sent to the model's provider. "
        "`/privacy export` shows yours, and `/privacy erase` deletes them."
    ),
}
_COMMAND = re.compile(r"`/(?P<path>(?P<top>\w+)[\w ]*)`")


class HelpCommand(CommandFamily):
    """`/help`."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._command_ids: dict[str, int] = {}  # by the command's first word

    @app_commands.command()
    async def help(self, interaction: Interaction) -> None:
        """Learn how to play."""
        if not self._command_ids:
            with suppress(*CALL_ERRORS):  # the help is of use without links too
                self._command_ids = await _fetch_command_ids(interaction.client)
        topics = {heading: _clickable(text, self._command_ids) for heading, text in TOPICS.items()}
        await answer(interaction, embed=card("How to play", INTRODUCTION, topics))


async def _fetch_command_ids(client: discord.Client) -> dict[str, int]:
    """Discord is asked, because only the process with the first shard sends the commands and so learns their ids."""
    assert isinstance(client, commands.AutoShardedBot), "it has a command tree"
    return {command.name: command.id for command in await client.tree.fetch_commands()}


def _clickable(text: str, command_ids: Mapping[str, int]) -> str:
    """The text with each command as a mention, which fills in the command when it is clicked."""

    def mention(command: re.Match[str]) -> str:
        id = command_ids.get(command["top"])
        return f"</{command['path']}:{id}>" if id else command[0]

    return _COMMAND.sub(mention, text)
