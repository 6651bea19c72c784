"""Buttons and menus that belong to one member and one moment: confirmation, choice and paging."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import discord

from bot.errors import ForbiddenError, StaleError
from cogs.context import Interaction
from cogs.ui.answers import accept, answer, apologise, revise
from cogs.ui.cards import card

Item = TypeVar("Item")
Press = Callable[[Interaction], Awaitable[None]]

PATIENCE_SECONDS = 600  # an answer can be edited for 15 minutes


class OwnView(discord.ui.View):
    """Only the member who asked can use it. A press gets an answer of its own, unless the view works `in_place`."""

    def __init__(
        self, asked: Interaction, buttons: Mapping[str, Press] | None = None, *, in_place: bool = False
    ) -> None:
        super().__init__(timeout=PATIENCE_SECONDS)
        self._asked, self._in_place = asked, in_place
        for label, press in (buttons or {}).items():
            self.add_button(label, press)

    def add_button(self, label: str, press: Press, style: discord.ButtonStyle = discord.ButtonStyle.secondary) -> None:
        button = discord.ui.Button[OwnView](label=label, style=style)
        button.callback = press  # type: ignore[assignment, method-assign]
        self.add_item(button)

    def spend(self) -> None:
        """For a view that takes one answer. A second may be on its way already."""
        if self.is_finished():
            raise StaleError("You have answered that already.")
        self.stop()

    async def take_away(self) -> None:
        if not self._asked.is_expired():
            with suppress(discord.HTTPException):
                await self._asked.edit_original_response(view=None)

    async def interaction_check(self, interaction: Interaction) -> bool:  # type: ignore[override]
        accept(interaction, in_place=self._in_place)
        if interaction.user.id != self._asked.user.id:
            raise ForbiddenError("Those buttons are for the member who asked.")
        return True

    async def on_error(self, interaction: Interaction, error: Exception, item: object) -> None:  # type: ignore[override]
        await apologise(interaction, error)

    async def on_timeout(self) -> None:
        await self.take_away()


async def confirm(
    interaction: Interaction, question: str, detail: str, then: Press, offers: Mapping[str, Press] | None = None
) -> None:
    """`then` gets the press of Confirm, with the member's rights as they are by that time, and answers it."""
    view = OwnView(interaction, offers)

    async def agree(interaction: Interaction) -> None:
        view.spend()
        # Together, so that a crash cannot fall into a wait for Discord between the answer and the deed.
        await asyncio.gather(then(interaction), view.take_away())

    async def cancel(interaction: Interaction) -> None:
        view.spend()
        await revise(interaction, "Cancelled. Nothing was changed.")

    view.add_button("Confirm", agree, discord.ButtonStyle.danger)
    view.add_button("Cancel", cancel)
    await answer(interaction, embed=card(question, detail, warning=True), view=view)


async def choose(
    interaction: Interaction,
    question: str,
    options: Sequence[discord.SelectOption],
    then: Callable[[Interaction, str], Awaitable[None]],
) -> None:
    view, menu = OwnView(interaction), discord.ui.Select[Any](options=list(options))

    async def chosen(interaction: Interaction) -> None:
        await then(interaction, menu.values[0])

    menu.callback = chosen  # type: ignore[assignment, method-assign]
    await answer(interaction, question, view=view.add_item(menu))


async def paged(
    interaction: Interaction,
    title: str,
    items: Sequence[Item],
    render: Callable[[Sequence[Item]], Awaitable[Sequence[str]]] | None = None,
    *,
    empty: str,
    size: int = 10,
) -> None:
    """`render` makes the lines of one page. Without it, the items are the lines."""
    pages, shown = -(-len(items) // size), 0

    async def page() -> discord.Embed:
        some = items[shown * size : (shown + 1) * size]
        embed = card(title, "\n".join(await render(some) if render else map(str, some)) or empty)
        return embed.set_footer(text=f"Page {shown + 1} of {pages:,} · {len(items):,} in all") if pages > 1 else embed

    def turn(step: int) -> Press:
        async def press(interaction: Interaction) -> None:
            nonlocal shown
            shown = (shown + step) % pages
            await revise(interaction, embed=await page(), view=view)

        return press

    view = OwnView(interaction, {"Previous": turn(-1), "Next": turn(1)}, in_place=True)
    await answer(interaction, embed=await page(), view=view if pages > 1 else discord.utils.MISSING)
