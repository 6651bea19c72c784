"""`/memory`: search, chapters, the prompt, pins and forgetting, and the menu for pinning."""

from typing import Literal, TypeAlias

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from bot.records import Anchor, Pin
from bot.story.engine import Engine
from bot.story.permissions import Rank
from cogs.command_support import completion
from cogs.command_support.access import StoryAccess, actor_of
from cogs.command_support.completion import CastName, TurnReference
from cogs.command_support.family import CommandFamily, MessageMenus
from cogs.command_support.summary_pages import SummaryPages
from cogs.ui import session_cards
from cogs.ui.answers import answer
from cogs.ui.files import send_files
from cogs.ui.markup import jump_link, parse_message_id, plain
from cogs.ui.views import confirm, show_pages

NO_CHAPTERS = "There are no chapters yet: the model still reads the whole story word for word."


async def _pins(request: completion.ChoiceRequest) -> completion.Choices:
    pins = await request.engine.pins.listed(request.actor)
    return [completion.Choice(label=pin.text, value=str(pin.id)) for pin, _ in pins]


PinNumber: TypeAlias = app_commands.Transform[str, completion.LabelledAutocomplete(_pins)]


class MemoryCommands(CommandFamily, commands.GroupCog, group_name="memory"):
    """See and steer what the story remembers."""

    def __init__(self, engine: Engine, access: StoryAccess) -> None:
        super().__init__(engine)
        self._access = access

    def message_menus(self) -> MessageMenus:
        return {"Pin to memory": self.pin_to_memory}

    async def pin_to_memory(self, interaction: Interaction, message: discord.Message) -> None:
        await self.engine.pins.pin_message(await self._access.catch_up(interaction), message.id)
        await answer(interaction, "Pinned. The model always sees that message, as it reads at the time.")

    @app_commands.command()
    async def search(self, interaction: Interaction, query: app_commands.Range[str, 1, 1000]) -> None:
        """Find passages of this story.

        Args:
            query: Some words, or a question.
        """
        actor = await self._access.catch_up(interaction)
        session = await self.engine.sessions.get(actor, Rank.GUEST)
        lines = [
            session_cards.source(session, found, 400) + "\n"
            for found in await self.engine.inspection.search(actor, query)
        ]
        await show_pages(interaction, "Found in this story", lines, empty="Nothing in this story matches that.", size=5)

    @app_commands.command()
    async def chapters(self, interaction: Interaction) -> None:
        """Read the summaries that the model reads. Whoever runs the story can edit or rewrite them."""
        summaries = self.engine.summaries
        await SummaryPages(summaries, self._access, summaries.listed, empty=NO_CHAPTERS).open(interaction)

    @app_commands.command()
    async def prompt(self, interaction: Interaction, character: CastName = "") -> None:
        """Get the next reply's prompt as a file.

        Args:
            character: Whose prompt, in a cast. Without it, that of whoever would reply next.
        """
        file = await self.engine.inspection.prompt(await self._access.catch_up(interaction), character)
        await send_files(interaction, "This is all that the model would be sent for a reply now.", [file])

    @app_commands.command()
    async def pin(
        self,
        interaction: Interaction,
        text: app_commands.Range[str, 1, 2000],
        scope: Literal["session", "channel"] = "session",
    ) -> None:
        """Keep a fact in every prompt, word for word.

        Args:
            text: The fact.
            scope: This session, or every session of this channel.
        """
        await self.engine.pins.pin(actor_of(interaction), text, channel_wide=scope == "channel")
        await answer(interaction, f"Pinned for this {scope}: {plain(text, 1900)}")

    @app_commands.command()
    async def unpin(self, interaction: Interaction, pin: PinNumber) -> None:
        """Remove a pin.

        Args:
            pin: Its number or its text.
        """
        removed = await self.engine.pins.unpin(actor_of(interaction), pin)
        await answer(interaction, f"Unpinned: {plain(removed.text, 1900)}")

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List the pins of this session and this channel."""
        actor = actor_of(interaction)
        lines = [_pin_line(actor.guild, pin, anchor) for pin, anchor in await self.engine.pins.listed(actor)]
        await show_pages(
            interaction, "Pins", lines, empty="Nothing is pinned here. `/memory pin` keeps a fact in mind.", size=8
        )

    @app_commands.command()
    async def forget(self, interaction: Interaction, message: TurnReference) -> None:
        """Remove a turn that has no message in this thread, such as an imported one.

        Args:
            message: Type some of its words, or the number that a search shows.
        """
        turn = await self.engine.deletions.forgettable(actor_of(interaction), parse_message_id(message))

        async def confirmed(press: Interaction) -> None:
            await self.engine.deletions.forget(actor_of(press), turn.id)
            await answer(press, "The story has forgotten that turn.")

        await confirm(interaction, "Forget 1 turn for good?", plain(str(turn), 1000), confirmed)


def _pin_line(guild: int, pin: Pin, anchor: Anchor | None) -> str:
    line = f"`{pin.id}` {plain(pin.text, 300)}"
    if pin.channel_wide:
        line += " (channel)"
    if pin.message:
        line += f" {jump_link(guild, anchor, pin.message)}"
    return line
