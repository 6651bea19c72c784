"""Forms. One never cuts a longer text, and gives back what was typed if it cannot be saved."""

import io
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import discord

from cogs.context import Interaction
from cogs.ui.answers import accept, answer, apologise, hold
from cogs.ui.markup import clipped
from cogs.ui.views import OwnView

FIELD_LENGTH = 4000
FIELDS = 5
PATIENCE_SECONDS = 3600
TOO_LONG = "Too long to show here. It stays as it is, unless you type a replacement."

Submit = Callable[[Interaction, dict[str, str]], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Field:
    label: str
    text: str = ""
    hint: str | None = None
    required: bool = False
    length: int = FIELD_LENGTH


async def open_form(interaction: Interaction, title: str, fields: Mapping[str, Field], submit: Submit) -> None:
    """`submit` gets just the fields that were changed.

    A form has to be the first response. If the time for that has passed, the member gets a button that opens it.
    """
    await hold(interaction)
    if interaction.response.is_done():
        view = OwnView(interaction, {"Open form": lambda press: open_form(press, title, fields, submit)})
        await answer(interaction, "That took a moment. The form is ready now.", view=view)
    else:
        await interaction.response.send_modal(_Form(title, fields, submit))


def typed_text(interaction: Interaction) -> dict[str, Any]:
    """What a form's submission holds, as a file to answer with."""
    data: Any = interaction.data or {}
    rows = data.get("components", ())
    text = "\n\n".join(filter(None, (row.get("component", {}).get("value") for row in rows)))
    return {"file": discord.File(io.BytesIO(text.encode()), "what-you-typed.txt")} if text else {}


class _Form(discord.ui.Modal):
    def __init__(self, title: str, fields: Mapping[str, Field], submit: Submit) -> None:
        super().__init__(title=clipped(title, 45), timeout=PATIENCE_SECONDS)
        self._submit = submit
        self._inputs = {name: _input(field) for name, field in fields.items()}
        for name, field in fields.items():
            self.add_item(discord.ui.Label(text=field.label, component=self._inputs[name]))

    async def on_submit(self, interaction: Interaction) -> None:  # type: ignore[override]
        accept(interaction)
        changed = {name: box.value for name, box in self._inputs.items() if box.value != (box.default or "")}
        await self._submit(interaction, changed)

    async def on_error(self, interaction: Interaction, error: Exception) -> None:  # type: ignore[override]
        self.stop()
        await apologise(interaction, error, **typed_text(interaction))


def _input(field: Field) -> discord.ui.TextInput[discord.ui.Modal]:
    fits = len(field.text.encode("utf-16-le")) // 2 <= field.length  # as Discord's client counts
    return discord.ui.TextInput(
        style=discord.TextStyle.paragraph if field.length == FIELD_LENGTH else discord.TextStyle.short,
        default=(field.text or None) if fits else None,
        placeholder=field.hint if fits else TOO_LONG,
        required=field.required and fits,
        max_length=field.length,
    )
