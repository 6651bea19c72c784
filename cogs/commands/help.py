"""`/help`: how to play, in one screen."""

from discord import Interaction, app_commands

from cogs.command_support.family import CommandFamily
from cogs.ui.answers import answer
from cogs.ui.cards import card

INTRODUCTION = "One thread is one story. It remembers what happened, and only what happened."
TOPICS = {
    "Start": (
        "`/session new` opens a thread with a character, a world or both. Post there to play; anyone can join in.\n"
        "`/persona set` says whom you play. `/session continue` goes back to an earlier story."
    ),
    "Play": (
        "The buttons under a reply reroll, continue, edit or undo it. Edit or delete a post, and the story follows.\n"
        "Start a post with `//`, `((` or `OOC:` to talk out of character.\n"
        "`/go` moves on without a post, `/roll` rolls dice, and `/recap` catches you up."
    ),
    "Remember": (
        "`/memory pin` keeps a fact in mind, `/memory search` finds a passage, and `/session info` shows what the "
        "model sees. `/compact` summarises now; it also happens by itself.\n"
        "`/memory chapters` and `/journal show` are what it remembers, and `/journal set` keeps your character's sheet."
    ),
    "Shape the story": (
        "`/session settings`, `/session players`, `/rules` and `/model` change how it plays.\n"
        "`/cast add` brings in more characters, who each know only what they witness.\n"
        "`/session fork` tries another way, `/fresh` starts over, and `/clear` moves to an empty thread."
    ),
    "Bring your own": (
        "`/character import` takes character cards, `/world import` lorebooks and `/session import` chats. "
        "`create` opens a form instead, and `export` takes anything away again."
    ),
    "Your data": (
        "Posts in a story are stored by this bot's operator and sent to the model's provider. "
        "`/privacy export` shows what is stored about you, and `/privacy erase` deletes it."
    ),
}


class HelpCommand(CommandFamily):
    """`/help`."""

    @app_commands.command()
    async def help(self, interaction: Interaction) -> None:
        """Learn how to play."""
        await answer(interaction, embed=card("How to play", INTRODUCTION, TOPICS))
