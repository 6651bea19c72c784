"""Writes the command and settings references from the code: `uv run python docs/generate.py`."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unittest.mock import sentinel

import click
import discord
from discord import app_commands
from pydantic.fields import FieldInfo

from bot.cli.environment import variables
from bot.cli.main import threadbard
from bot.cli.terminal.commands import COMMANDS
from bot.settings import Settings
from cogs.client import Threadbard

NOTICE = "<!-- Written from the code by `uv run python docs/generate.py`. Edit the code, not this page. -->"


async def pages() -> dict[Path, str]:
    blocks = {"commands.md": [*await _discord(), *_command_line(), *_terminal()], "settings.md": _settings()}
    return {Path(__file__).with_name(name): "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}


async def _discord() -> list[str]:
    async with Threadbard(Settings.model_construct()) as bot:
        await bot.load(sentinel.engine)  # no command is run, so none is needed
        slash = bot.tree.get_commands(type=discord.AppCommandType.chat_input)
        menus = bot.tree.get_commands(type=discord.AppCommandType.message)
    columns = ("Command", "Does", "Options")
    blocks = ["# Commands", "`[x]` is optional. Slash commands work on servers, not in direct messages."]
    blocks += ["## In Discord", _table(columns, _slash_rows(slash))]
    for group in slash:
        if isinstance(group, app_commands.Group):
            blocks += [f"### /{group.name}", group.description, _table(columns, _slash_rows(group.walk_commands()))]
    listed = "\n".join(f"- `{menu.name}`" for menu in menus)
    return [*blocks, "### On a message", "Right-click it, or hold it on a phone, and choose Apps.", listed]


def _slash_rows(commands: Iterable[object]) -> Iterator[Sequence[str]]:
    for command in commands:
        if isinstance(command, app_commands.Command):
            options = command.parameters
            names = [option.display_name if option.required else f"[{option.display_name}]" for option in options]
            usage = " ".join([command.qualified_name, *names])
            yield f"`/{usage}`", command.description, "<br>".join(map(_slash_option, options))


def _slash_option(option: app_commands.Parameter) -> str:
    choices = ", ".join(f"`{choice.name}`" for choice in option.choices)
    return f"`{option.display_name}`: {option.description}" + (f" One of {choices}." if choices else "")


def _command_line() -> list[str]:
    rows = []
    for name, command in threadbard.commands.items():
        arguments = [parameter.metavar for parameter in command.params if isinstance(parameter, click.Argument)]
        options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
        helps = [f"`{' '.join(filter(None, [*option.opts, option.metavar]))}`: {option.help}" for option in options]
        rows.append((f"`{' '.join(['threadbard', name, *arguments])}`", command.help, "<br>".join(helps)))
    introduction = f"`threadbard`: {threadbard.help} In a checkout, put `uv run` before it."
    return ["## Command line", introduction, _table(("Command", "Does", "Options"), rows)]


def _terminal() -> list[str]:
    table = _table(("Command", "Does"), ((f"`{command.usage}`", command.purpose) for command in COMMANDS))
    return ["### In `threadbard play`", "`X` is a name or a file. Any other line is your turn.", table]


def _settings() -> list[str]:
    fields = Settings.model_fields
    rows = [
        (f"`{variable}`", _default(fields[name]), fields[name].description) for name, variable in variables().items()
    ]
    return [
        "# Settings",
        "Settings come from the environment, or from `.env` in the working directory; the environment wins. An empty\n"
        "value counts as unset, and a bad one stops the start with a line that names it. Providers' own keys, such as\n"
        "`OPENAI_API_KEY`, work from either place: see [Models](models.md).",
        _table(("Name", "Default", "Meaning"), rows),
    ]


def _default(field: FieldInfo) -> str:
    if field.default_factory:  # its value depends on the machine
        return "[by platform](deployment.md#the-state-directory)"
    return "" if field.default in (None, (), frozenset()) else f"`{field.default}`"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    for path, text in asyncio.run(pages()).items():
        path.write_text(text, "utf-8", newline="\n")
