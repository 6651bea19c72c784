"""The terminal's slash commands, one module for each heading of `/help`, and how a typed line finds its command."""

import difflib

from bot.cli.terminal.command import Command, CommandGroup
from bot.cli.terminal.commands import (
    cast,
    journal,
    library,
    lore,
    memory,
    persona,
    replies,
    sessions,
    settings,
    transfer,
)
from bot.cli.terminal.game import Game
from bot.errors import NotFoundError
from bot.table_talk import story_text

general = CommandGroup("The terminal")


@general.command("/help", "[WORD]")
async def show_help(game: Game, word: str) -> None:
    """This list, or the commands with that word."""
    matching = [command for command in COMMANDS if word.casefold() in command.name]
    if not matching:
        raise NotFoundError("No command has that in its name. /help lists them all.")
    for group in GROUPS:
        rows = [(command.usage, command.purpose) for command in group.commands if command in matching]
        if rows:
            game.display.say(group.heading, "bold")
            game.display.table(rows)
            game.display.say()
    game.display.note("X is a name or a file. Any other line is your turn. Ctrl-C stops a reply and keeps its text.")


@general.command("/clear")
async def clear(game: Game) -> None:
    """A clean screen for the same session."""
    game.display.console.clear()
    await game.show_setup()


@general.command("/quit")
async def leave(game: Game) -> None:
    """Leave; the story is saved."""
    game.is_over = True


GROUPS = (
    replies.group,
    cast.group,
    memory.group,
    journal.group,
    sessions.group,
    transfer.group,
    settings.group,
    persona.group,
    library.group,
    lore.group,
    general,
)
COMMANDS = [command for group in GROUPS for command in group.commands]


async def run_line(game: Game, line: str) -> None:
    """Run a command or make a post, and wait for the reply that it leads to."""
    if line.startswith("/") and story_text(line):  # table talk begins with a slash too
        command, text = _find(line)
        await command.run(game, text)
    else:
        await game.post(line)
    await game.engine.replies.idle(game.session)


def _find(line: str) -> tuple[Command, str]:
    """A line's command and the text after its name. `/world` alone means the first command that starts so."""
    first_word = line.split()[0].casefold()
    family = [command for command in COMMANDS if command.name.split()[0] == first_word]
    if not family:
        raise _unknown(first_word)
    if line.casefold() == first_word:
        return family[0], ""
    for command in family:
        name = command.name.split()
        words = line.split(maxsplit=len(name))
        if [word.casefold() for word in words[: len(name)]] == name:
            return command, "".join(words[len(name) :])
    second_words = ", ".join(command.name.split()[1] for command in family)
    raise NotFoundError(f"After {first_word} comes one of these: {second_words}.")


def _unknown(word: str) -> NotFoundError:
    close = difflib.get_close_matches(word, {command.name.split()[0] for command in COMMANDS}, n=1)
    if close:
        return NotFoundError(f"There is no such command. Did you mean {close[0]}? /help lists them.")
    return NotFoundError("There is no such command. /help lists them.")
