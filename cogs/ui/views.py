"""Short-lived buttons and menus for one member: confirmation, choice and paging."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import discord
from discord import Interaction

from bot.errors import ForbiddenError, StaleError
from cogs.ui.answers import answer, answer_with_error, defer_if_slow, edit_answer
from cogs.ui.cards import card

Item = TypeVar("Item")
OnPress = Callable[[Interaction], Awaitable[None]]

VIEW_TIMEOUT_SECONDS = 600  # an answer can be edited for 15 minutes


class MemberView(discord.ui.View):
    """Buttons for the member who asked. A press gets an answer of its own, unless the view works `in_place`."""

    def __init__(
        self, asked: Interaction, buttons: Mapping[str, OnPress] | None = None, *, in_place: bool = False
    ) -> None:
        super().__init__(timeout=VIEW_TIMEOUT_SECONDS)
        self._asked = asked
        self._in_place = in_place
        for label, on_press in (buttons or {}).items():
            self.add_button(label, on_press)

    def add_button(
        self, label: str, on_press: OnPress, style: discord.ButtonStyle = discord.ButtonStyle.secondary
    ) -> None:
        button = discord.ui.Button[MemberView](label=label, style=style)
        button.callback = on_press  # type: ignore[assignment, method-assign]
        self.add_item(button)

    def require_first_press(self) -> None:
        """Stop listening, and refuse a second press that was on its way already."""
        if self.is_finished():
            raise StaleError("You have answered that already.")
        self.stop()

    async def remove_buttons(self) -> None:
        if not self._asked.is_expired():
            with suppress(discord.HTTPException):
                await self._asked.edit_original_response(view=None)

    async def interaction_check(self, interaction: Interaction) -> bool:
        defer_if_slow(interaction, in_place=self._in_place)
        if interaction.user.id != self._asked.user.id:
            raise ForbiddenError("Those buttons are for the member who asked.")
        return True

    async def on_error(self, interaction: Interaction, error: Exception, item: object) -> None:
        await answer_with_error(interaction, error)

    async def on_timeout(self) -> None:
        await self.remove_buttons()


async def confirm(
    interaction: Interaction,
    question: str,
    detail: str,
    on_confirm: OnPress,
    extra_buttons: Mapping[str, OnPress] | None = None,
) -> None:
    """Ask Confirm or Cancel. `on_confirm` gets the press, with the member's rights by that time, and answers it."""
    view = MemberView(interaction, extra_buttons)

    async def confirmed(press: Interaction) -> None:
        view.require_first_press()
        # At the same time, so that a crash cannot leave the buttons gone and the work not begun.
        await asyncio.gather(on_confirm(press), view.remove_buttons())

    async def cancelled(press: Interaction) -> None:
        view.require_first_press()
        await edit_answer(press, "Cancelled. Nothing was changed.")

    view.add_button("Confirm", confirmed, discord.ButtonStyle.danger)
    view.add_button("Cancel", cancelled)
    await answer(interaction, embed=card(question, detail, warning=True), view=view)


async def choose(
    interaction: Interaction,
    question: str,
    options: Sequence[discord.SelectOption],
    on_choice: Callable[[Interaction, str], Awaitable[None]],
) -> None:
    """Offer a menu. `on_choice` gets the chosen option's value."""
    menu = discord.ui.Select[Any](options=list(options))

    async def chosen(interaction: Interaction) -> None:
        await on_choice(interaction, menu.values[0])

    menu.callback = chosen  # type: ignore[method-assign]
    await answer(interaction, question, view=MemberView(interaction).add_item(menu))


async def show_pages(
    interaction: Interaction,
    title: str,
    items: Sequence[Item],
    render: Callable[[Sequence[Item]], Awaitable[Sequence[str]]] | None = None,
    *,
    empty: str,
    size: int = 10,
) -> None:
    """Show a list, `size` items a page. `render` makes the lines of one page; without it, the items are the lines."""
    pages = math.ceil(len(items) / size)
    page = 0

    async def page_card() -> discord.Embed:
        shown = items[page * size : (page + 1) * size]
        lines = await render(shown) if render else map(str, shown)
        embed = card(title, "\n".join(lines) or empty)
        if pages > 1:
            embed.set_footer(text=f"Page {page + 1} of {pages:,} · {len(items):,} in all")
        return embed

    async def turn(step: int, press: Interaction) -> None:
        nonlocal page
        page = (page + step) % pages
        await edit_answer(press, embed=await page_card(), view=view)

    view = discord.utils.MISSING
    if pages > 1:
        view = MemberView(interaction, {"Previous": partial(turn, -1), "Next": partial(turn, 1)}, in_place=True)
    await answer(interaction, embed=await page_card(), view=view)
