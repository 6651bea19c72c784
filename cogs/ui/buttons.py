"""The buttons that stay in a thread. Each carries all that it needs, so it works after a restart."""

import re
from dataclasses import astuple
from typing import Any, Self

import discord

from bot.records import Message
from bot.story.turns import Stamp
from cogs.context import Interaction
from cogs.ui.answers import accept


class StoryButton(discord.ui.DynamicItem[discord.ui.Button[Any]], template=r"story:(?P<label>\w+):(?P<details>.*)"):
    def __init__(self, label: str, *details: object, row: int = 0) -> None:
        self._label, self._details = label, list(map(str, details))
        super().__init__(discord.ui.Button(label=label, custom_id=f"story:{label}:{':'.join(self._details)}"), row=row)

    @classmethod
    async def from_custom_id(cls, interaction: object, item: object, match: re.Match[str]) -> Self:
        return cls(match["label"], *match["details"].split(":"))

    async def callback(self, interaction: Interaction) -> None:  # type: ignore[override]
        accept(interaction)
        interaction.client.dispatch("story_button", interaction, self._label, self._details)


def view_of(*items: discord.ui.Item[Any]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()  # or discord.py would keep it for every message
    return view


def while_writing(message: int) -> discord.ui.View:
    return view_of(StoryButton("Stop", message))


def under_reply(message: Message) -> discord.ui.View:
    stamp = Stamp.of(message)
    items: list[discord.ui.Item[Any]] = [
        StoryButton(label, *astuple(stamp)) for label in ("Reroll", "Continue", "Edit", "Undo")
    ]
    if stamp.takes > 1:
        items += [
            StoryButton("Previous", *astuple(stamp), row=1),
            discord.ui.Button(label=f"{stamp.take + 1} of {stamp.takes}", custom_id="take", disabled=True, row=1),
            StoryButton("Next", *astuple(stamp), row=1),
        ]
    return view_of(*items)


def is_reply(message: discord.Message) -> bool:
    """Whether it has the buttons of a reply, finished or not."""
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    return any(getattr(item, "label", None) in ("Stop", "Reroll") for row in rows for item in row.children)
