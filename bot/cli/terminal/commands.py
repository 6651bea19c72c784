"""The slash commands that the terminal knows."""

import difflib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from bot.cli.terminal import library, sessions, story
from bot.cli.terminal.game import Game
from bot.errors import NotFoundError, ThreadbardError
from bot.records import Kind, ReplyKind
from bot.story.transcript.table_talk import story_text


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    arguments: str  # optional ones are in brackets
    purpose: str
    action: Callable[[Game, str], Awaitable[object]]

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()

    def takes(self, text: str) -> bool:
        return bool(self.arguments) if text else not self.arguments[:1].isalpha()


async def _help(game: Game, _: str) -> None:
    game.display.table((command.usage, command.purpose) for command in COMMANDS)
    game.display.note("X is a name or a file. Any other line is your turn. Ctrl-C stops a reply and keeps its text.")


async def _quit(game: Game, _: str) -> None:
    game.is_over = True


def _library(kind: Kind) -> list[Command]:
    return [
        Command(f"/{kind} list", "", f"The library's {kind}s", partial(library.list_entries, kind)),
        Command(f"/{kind} select", "X", "Switch this session to it", partial(library.select, kind)),
        Command(f"/{kind} show", "NAME", "Read it", partial(library.show, kind)),
        Command(f"/{kind} import", "FILE", "Add it to the library", partial(library.import_file, kind)),
        Command(f"/{kind} export", "NAME", "Save it as a file", partial(library.export, kind)),
        Command(f"/{kind} delete", "NAME", "Remove it from the library", partial(library.delete, kind)),
    ]


# A family's name alone, such as /world, means the first of its commands.
COMMANDS = (
    Command("/go", "[DIRECTION]", "A reply without a post", story.go),
    Command("/reroll", "", "Another take of the last reply", partial(story.rewrite, ReplyKind.REROLL)),
    Command("/previous", "", "The take before this one", partial(story.turn_take, -1)),
    Command("/next", "", "The take after this one", partial(story.turn_take, 1)),
    Command("/continue", "", "Make the last reply go on", partial(story.rewrite, ReplyKind.CONTINUE)),
    Command("/undo", "", "Withdraw the last reply", story.undo),
    Command("/redo", "", "Bring it back", story.redo),
    Command("/roll", "DICE", "Roll, as in 2d6+1", story.roll),
    Command("/recap", "", "The story so far", story.recap),
    Command("/compact", "", "Summarise all but the last few turns", story.compact),
    Command("/fresh", "[carry]", "A new session with the same setup", sessions.fresh),
    Command("/reset", "[carry]", "The same as /fresh", sessions.fresh),
    Command("/clear", "", "A clean screen for the same session", sessions.clear),
    Command("/session info", "", "Its setup, and what the model sees", sessions.info),
    Command("/session new", "[character:X] [world:X]", "Start another story", sessions.new),
    Command("/session continue", "[ID]", "Go back to one", sessions.resume),
    Command("/session list", "", "This directory's sessions", sessions.list_sessions),
    Command("/session export", "[ID] [FORMAT]", "As archive, markdown or sillytavern", sessions.export),
    Command("/session import", "FILE", "An archive or a SillyTavern chat", sessions.import_story),
    Command("/session delete", "[ID]", "Delete one for good", sessions.delete),
    *_library(Kind.CHARACTER),
    *_library(Kind.WORLD),
    Command("/rules list", "", "The library's rules", partial(library.list_entries, Kind.RULE)),
    Command("/rules add", "X", "Switch one on", partial(library.select, Kind.RULE)),
    Command("/rules remove", "NAME", "Switch one off", library.remove_rule),
    Command("/rules clear", "", "Switch all off", library.clear_rules),
    Command("/rules import", "FILE", "Add one to the library", partial(library.import_file, Kind.RULE)),
    Command("/model", "[NAME]", "Show or switch the model", library.model),
    Command("/memory list", "", "The pins", story.list_pins),
    Command("/memory pin", "TEXT", "Keep a fact in every prompt", story.pin),
    Command("/memory unpin", "NUMBER", "Let it go", story.unpin),
    Command("/memory search", "WORDS", "Find passages of this story", story.search),
    Command("/persona show", "", "Whom you play", story.show_persona),
    Command("/persona set", "NAME[: DESCRIPTION]", "Play someone else", story.set_persona),
    Command("/persona use", "NAME", "Play one of your personas", story.use_persona),
    Command("/persona list", "", "Your personas", story.list_personas),
    Command("/persona delete", "NAME", "Delete one of them", story.delete_persona),
    Command("/persona clear", "", "Play nobody in particular", story.set_persona),
    Command("/help", "", "This list", _help),
    Command("/quit", "", "Leave; the story is saved", _quit),
)


async def perform(game: Game, line: str) -> None:
    """A command or a post, and the reply that it leads to."""
    if line.startswith("/") and story_text(line):
        command, text = _parse(line)
        if not command.takes(text):
            raise ThreadbardError(f"Write it as: {command.usage}")
        await command.action(game, text)
    else:
        await game.post(line)
    await game.engine.replies.idle(game.session)


def _parse(line: str) -> tuple[Command, str]:
    for command in COMMANDS:
        name = command.name.split()
        words = line.split(maxsplit=len(name))
        if [word.casefold() for word in words[: len(name)]] in (name, name[:1]):
            return command, "".join(words[len(name) :])
    typed = line.split()[0].casefold()
    if family := [command.name.split()[1] for command in COMMANDS if command.name.startswith(f"{typed} ")]:
        raise NotFoundError(f"After {typed} comes one of these: {', '.join(family)}.")
    close = difflib.get_close_matches(typed, {command.name.split()[0] for command in COMMANDS}, 1)
    raise NotFoundError(f"There is no such command. {f'Did you mean {close[0]}? ' if close else ''}/help lists them.")
