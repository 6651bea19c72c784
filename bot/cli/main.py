"""The `threadbard` command. A subcommand is a module with a `command` function, imported only when asked for."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from bot.errors import SettingsError, explain

LARGEST_ID = 2**63 - 1
INTERRUPTED = 130


def main() -> NoReturn:
    os.umask(0o077)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # a pipe on Windows would refuse most alphabets
    code = dispatch(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)  # the usual way out would wait for threads that cannot be stopped, such as a download's


def dispatch(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    options = vars(_parser().parse_args(arguments))
    name = options.pop("command") or "run"
    try:
        from bot.cli import loop

        return loop.run(_perform(name, options))
    except KeyboardInterrupt:
        return 0 if name == "run" else INTERRUPTED


async def _perform(name: str, options: dict[str, object]) -> int:
    from bot.cli.environment import prepare

    try:
        settings = prepare(verbose=name == "run")
        code: int = await importlib.import_module(f"bot.cli.commands.{name}").command(settings, **options)
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return 2 if isinstance(error, SettingsError) else 1
    return code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="threadbard",
        description="Long, shared AI roleplay in Discord threads. With no command, runs the bot.",
        epilog="Settings come from the environment, or from a file named .env in the working directory.",
    )
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")

    play = add("play", "play in this terminal, with no Discord account")
    play.add_argument("--character", metavar="X", help="whom the model plays: a name or a file")
    play.add_argument("--world", metavar="X", help="the setting: a name or a file")
    play.add_argument("--resume", metavar="ID", nargs="?", const="", help="go on with that session, or pick one")
    add("doctor", "check the token, the models and the state, and say how to mend them")
    add("health", "exit with 0 only while the bot is connected to Discord")
    backup = add("backup", "copy the state, also while the bot runs")
    backup.add_argument("folder", metavar="DIR", type=Path, help="a new or empty directory")
    restore = add("restore", "replace the state with a backup")
    restore.add_argument("folder", metavar="DIR", type=Path, help="a directory that `backup` wrote")
    restore.add_argument("--guild", metavar="ID", type=_discord_id, help="restore that server alone")
    add("reindex", "rebuild the vectors from the stories")
    erase = add("erase", "delete a member's data on every server, or a whole server's")
    whose = erase.add_mutually_exclusive_group(required=True)
    whose.add_argument("--user", metavar="ID", type=_discord_id, help="the member's Discord id")
    whose.add_argument("--guild", metavar="ID", type=_discord_id, help="the server's Discord id")
    for asking in restore, erase:
        asking.add_argument("--yes", action="store_true", help="do not ask first")
    return parser


def _discord_id(text: str) -> int:
    if text.strip().isdecimal() and 0 < int(text) <= LARGEST_ID:
        return int(text)
    raise argparse.ArgumentTypeError("that is no Discord id; switch on Developer Mode, right-click and choose Copy ID")


if __name__ == "__main__":
    main()
