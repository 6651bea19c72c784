"""Buttons and menus that belong to one member and one moment: confirmation, choice and paging."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import discord

from bot.errors import ForbiddenError
from cogs.context import Interaction
from cogs.ui.answers import accept, answer, apologise, revise
from cogs.ui.cards import card

Item = TypeVar("Item")
Press = Callable[[Interaction], Awaitable[None]]

PATIENCE_SECONDS = 600  # an answer can be edited for 15 minutes


class OwnView(discord.ui.View):
    """Only the member who asked can use it."""

    def __init__(self, asked: Interaction, buttons: Mapping[str, Press] | None = None) -> None:
        super().__init__(timeout=PATIENCE_SECONDS)
        self._asked = asked
        for label, press in (buttons or {}).items():
            self.add_button(label, press)

    def add_button(self, label: str, press: Press, style: discord.ButtonStyle = discord.ButtonStyle.secondary) -> None:
        button = discord.ui.Button[OwnView](label=label, style=style)
        button.callback = press  # type: ignore[assignment, method-assign]
        self.add_item(button)

    async def interaction_check(self, interaction: Interaction) -> bool:  # type: ignore[override]
        accept(interaction)
        if interaction.user.id != self._asked.user.id:
            raise ForbiddenError("Those buttons are for the member who asked.")
        return True

    async def on_error(self, interaction: Interaction, error: Exception, item: object) -> None:  # type: ignore[override]
        await apologise(interaction, error)

    async def on_timeout(self) -> None:
        with suppress(discord.HTTPException):
            await self._asked.edit_original_response(view=None)


async def confirm(
    interaction: Interaction, question: str, detail: str, then: Press, offers: Mapping[str, Press] | None = None
) -> None:
    """`then` gets the press of Confirm, with the member's rights as they are by that time, and revises its message."""
    view = OwnView(interaction, offers)

    def once(press: Press) -> Press:
        async def pressed(interaction: Interaction) -> None:
            if not view.is_finished():
                view.stop()
                await press(interaction)

        return pressed

    async def cancel(interaction: Interaction) -> None:
        await revise(interaction, "Cancelled. Nothing was changed.")

    view.add_button("Confirm", once(then), discord.ButtonStyle.danger)
    view.add_button("Cancel", once(cancel))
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

    view = OwnView(interaction, {"Previous": turn(-1), "Next": turn(1)})
    await answer(interaction, embed=await page(), view=view if pages > 1 else discord.utils.MISSING)
