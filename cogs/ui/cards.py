"""The one look that every card and list has."""

from collections.abc import Iterable, Mapping, Sequence

import discord

from bot.text import counted
from cogs.delivery.limits import MESSAGE_LENGTH
from cogs.ui.markup import clipped

INK = discord.Colour(0x8E6FC1)
WARNING = discord.Colour(0xD9822B)

DESCRIPTION_LENGTH = 4096
FIELD_LENGTH = 1024
CARD_LENGTH = 5900  # of Discord's 6,000, leaving some for a footer


def card(
    title: str, text: str = "", fields: Mapping[str, str] | None = None, *, warning: bool = False
) -> discord.Embed:
    """Empty fields are left out, short ones stand side by side, and all is kept within Discord's limits."""
    embed = discord.Embed(
        title=clipped(title, 256),
        description=clipped(text, DESCRIPTION_LENGTH) or None,
        colour=WARNING if warning else INK,
    )
    for name, value in (fields or {}).items():
        room = min(FIELD_LENGTH, CARD_LENGTH - len(embed) - len(name))
        if value.strip() and room > 1:
            embed.add_field(name=name, value=clipped(value, room), inline=len(value) <= 48 and "\n" not in value)
    return embed


def as_text(embed: discord.Embed) -> str:
    """For a channel in which the bot may not embed. A long text gives way to the fields and the footer."""
    heading, fields = f"**{embed.title}**", (f"**{field.name}:** {field.value}" for field in embed.fields)
    end = clipped("\n".join(filter(None, [*fields, embed.footer.text])), 1500)
    text = clipped(embed.description or "", MESSAGE_LENGTH - len(heading) - len(end) - 2)
    return "\n".join(filter(None, [heading, text, end]))


def some(lines: Sequence[str], length: int = FIELD_LENGTH, separator: str = "\n") -> str:
    """As many whole lines as fit, and the number of the rest."""
    shown: list[str] = []
    for line in lines:
        if (length := length - len(line) - len(separator)) < 20:
            break
        shown.append(line)
    rest = len(lines) - len(shown)
    return separator.join([*shown, f"… and {rest:,} more"] if rest else shown)


def counts(numbers: Iterable[tuple[int, str, str]]) -> list[str]:
    return [counted(number, noun, plural) for number, noun, plural in numbers if number]


def money(cost: float | None) -> str:
    return "price unknown" if cost is None else f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"
