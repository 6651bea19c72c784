"""The buttons that stay in a thread. Each carries all that it needs, so it works after a restart."""

from dataclasses import astuple
from typing import Any

import discord

from bot.records import Message
from bot.story.messages import ReplyVersion

PREFIX = "story"


class StoryButton(discord.ui.Button[Any]):
    """A button whose id holds its label and details. Ids stay in old messages, so their form must never change."""

    def __init__(self, label: str, *details: object, row: int = 0) -> None:
        super().__init__(label=label, custom_id=":".join(map(str, (PREFIX, label, *details))), row=row)


def parse_press(data: Any) -> list[str]:
    """The label and details of the button that an interaction is about, or nothing if it is not a story's."""
    prefix, *parts = (data or {}).get("custom_id", "").split(":")
    return parts if prefix == PREFIX else []


def view_of(*items: discord.ui.Item[Any]) -> discord.ui.View:
    """A view that is only drawn. `ReplyButtons` handles the presses."""
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()  # or discord.py would keep it for every message
    return view


def while_writing(message: int) -> discord.ui.View:
    """The button under a reply that is being written."""
    return view_of(StoryButton("Stop", message))


def under_roll() -> discord.ui.View:
    return view_of(StoryButton("Go on"))


def under_reply(message: Message) -> discord.ui.View:
    """The buttons under the latest finished reply."""
    version = ReplyVersion.of(message)
    details = astuple(version)
    items: list[discord.ui.Item[Any]] = [
        StoryButton(label, *details) for label in ("Reroll", "Continue", "Edit", "Undo")
    ]
    if version.takes > 1:
        items += [
            StoryButton("Previous", *details, row=1),
            discord.ui.Button(label=f"{version.take + 1} of {version.takes}", custom_id="take", disabled=True, row=1),
            StoryButton("Next", *details, row=1),
        ]
    return view_of(*items)


def is_reply(message: discord.Message) -> bool:
    """Whether it has the buttons of a reply, finished or not."""
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    return any(getattr(item, "label", None) in ("Stop", "Reroll") for row in rows for item in row.children)
