"""The one look that every card and list has."""

from collections.abc import Iterable, Mapping, Sequence

import discord

from bot.text import counted
from cogs.delivery.limits import MESSAGE_LENGTH
from cogs.ui.markup import clip

COLOUR = discord.Colour(0x8E6FC1)
WARNING_COLOUR = discord.Colour(0xD9822B)

DESCRIPTION_LENGTH = 4096
FIELD_LENGTH = 1024
CARD_LENGTH = 5900  # of Discord's 6,000, leaving some for a footer


def card(
    title: str, text: str = "", fields: Mapping[str, str] | None = None, *, warning: bool = False
) -> discord.Embed:
    """Make an embed within Discord's limits. Empty fields are left out, and short ones stand side by side."""
    embed = discord.Embed(
        title=clip(title, 256),
        description=clip(text, DESCRIPTION_LENGTH) or None,
        colour=WARNING_COLOUR if warning else COLOUR,
    )
    for name, value in (fields or {}).items():
        room = min(FIELD_LENGTH, CARD_LENGTH - len(embed) - len(name))
        if value.strip() and room > 1:
            embed.add_field(name=name, value=clip(value, room), inline=len(value) <= 48 and "\n" not in value)
    return embed


def as_text(embed: discord.Embed) -> str:
    """A card as a plain message, for where the bot may not embed. The description is cut first."""
    heading = f"**{embed.title}**"
    fields = [f"**{field.name}:** {field.value}" for field in embed.fields]
    end = clip("\n".join(filter(None, [*fields, embed.footer.text])), 1500)
    text = clip(embed.description or "", MESSAGE_LENGTH - len(heading) - len(end) - 2)
    return "\n".join(filter(None, [heading, text, end]))


def fit_lines(lines: Sequence[str], length: int = FIELD_LENGTH, separator: str = "\n") -> str:
    """As many whole lines as fit, and the number of the rest."""
    shown: list[str] = []
    for line in lines:
        length -= len(line) + len(separator)
        if length < 20:  # room for the count of the rest
            break
        shown.append(line)
    rest = len(lines) - len(shown)
    if rest:
        shown.append(f"… and {rest:,} more")
    return separator.join(shown)


def nonzero_counts(numbers: Iterable[tuple[int, str, str]]) -> list[str]:
    """Such as "3 entries", for each number, noun and plural whose number is not 0."""
    return [counted(number, noun, plural) for number, noun, plural in numbers if number]


def format_cost(cost: float | None) -> str:
    if cost is None:
        return "price unknown"
    if 0 < cost < 0.1:
        return f"${cost:.4f}"
    return f"${cost:,.2f}"
