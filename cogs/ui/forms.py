"""Forms, which never cut a text that is too long for them, and give back what was typed if it cannot be saved."""

import io
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import discord
from discord import Interaction

from cogs.ui.answers import answer, answer_with_error, claim_first_response, defer_if_slow
from cogs.ui.markup import clip
from cogs.ui.views import MemberView

FIELD_LENGTH = 4000
MAX_FIELDS = 5
FORM_TIMEOUT_SECONDS = 3600
TOO_LONG = "Too long to show here. It stays as it is, unless you type a replacement."

Submit = Callable[[Interaction, dict[str, str]], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Field:
    """One text box of a form, and the text that it opens with."""

    label: str
    text: str = ""
    hint: str | None = None
    required: bool = False
    length: int = FIELD_LENGTH


async def open_form(interaction: Interaction, title: str, fields: Mapping[str, Field], submit: Submit) -> None:
    """Show a form. `submit` gets just the fields that were changed.

    A form has to be the first response. If the time for that has passed, the member gets a button that opens it.
    """
    if not await claim_first_response(interaction):
        view = MemberView(interaction, {"Open form": lambda press: open_form(press, title, fields, submit)})
        await answer(interaction, "That took a moment. The form is ready now.", view=view)
    else:
        await interaction.response.send_modal(_Form(title, fields, submit))


def typed_text_as_file(interaction: Interaction) -> dict[str, Any]:
    """What a form's submission holds, as a file to answer with."""
    data: Any = interaction.data or {}
    rows = data.get("components", ())
    text = "\n\n".join(filter(None, (row.get("component", {}).get("value") for row in rows)))
    if not text:
        return {}
    return {"file": discord.File(io.BytesIO(text.encode()), "what-you-typed.txt")}


class _Form(discord.ui.Modal):
    """Passes the changed fields on, and answers an error with what was typed."""

    def __init__(self, title: str, fields: Mapping[str, Field], submit: Submit) -> None:
        super().__init__(title=clip(title, 45), timeout=FORM_TIMEOUT_SECONDS)
        self._submit = submit
        self._inputs = {name: _input(field) for name, field in fields.items()}
        for name, field in fields.items():
            self.add_item(discord.ui.Label(text=field.label, component=self._inputs[name]))

    async def on_submit(self, interaction: Interaction) -> None:
        defer_if_slow(interaction)
        changed = {name: box.value for name, box in self._inputs.items() if box.value != (box.default or "")}
        await self._submit(interaction, changed)

    async def on_error(self, interaction: Interaction, error: Exception) -> None:  # type: ignore[override]
        self.stop()
        await answer_with_error(interaction, error, **typed_text_as_file(interaction))


def _input(field: Field) -> discord.ui.TextInput[discord.ui.Modal]:
    style = discord.TextStyle.paragraph if field.length == FIELD_LENGTH else discord.TextStyle.short
    length = len(field.text.encode("utf-16-le")) // 2  # as Discord's client counts
    if length > field.length:
        return discord.ui.TextInput(style=style, placeholder=TOO_LONG, required=False, max_length=field.length)
    return discord.ui.TextInput(
        style=style,
        default=field.text or None,
        placeholder=field.hint,
        required=field.required,
        max_length=field.length,
    )
