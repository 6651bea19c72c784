"""The `threadbard` command line.

Each subcommand is declared here, and done by the `command` function of its module in `bot.cli.commands`. That module
is imported only when it runs, so that `--help` and `health` start at once.
"""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from bot.cli.terminal.remedies import REMEDIES
from bot.errors import SettingsError, explain

LARGEST_ID = 2**63 - 1
FAILED, BAD_SETTING, INTERRUPTED = 1, 2, 130  # exit codes


def discord_id(text: str) -> int:
    if text.strip().isdecimal() and 0 < int(text) <= LARGEST_ID:
        return int(text)
    raise ValueError("that is no Discord id; switch on Developer Mode, right-click and choose Copy ID")


folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, readable=False))
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[COMMAND]",
    epilog="Settings come from the environment, or from a file named .env in the working directory.",
)
@click.pass_context
def threadbard(context: click.Context) -> int | None:
    """Long, shared AI roleplay in Discord threads. With no command, runs the bot."""
    if context.invoked_subcommand:
        return None
    return _run("run")


@threadbard.command()
@click.option("--character", metavar="X", help="Whom the model plays: a name or a file.")
@click.option("--world", metavar="X", help="The setting: a name or a file.")
@click.option("--resume", metavar="[ID]", is_flag=False, flag_value="", help="Go on with that session, or pick one.")
def play(**options: object) -> int:
    """Play in this terminal, with no Discord account."""
    return _run("play", **options)


@threadbard.command()
def doctor() -> int:
    """Check the token, models and state, and say what to fix."""
    return _run("doctor")


@threadbard.command()
def health() -> int:
    """Exit with 0 only while the bot is connected to Discord."""
    return _run("health")


@threadbard.command()
@folder_argument
def backup(**options: object) -> int:
    """Copy the state to a new or empty DIR, also while the bot runs."""
    return _run("backup", **options)


@threadbard.command()
@folder_argument
@click.option("--guild", metavar="ID", type=discord_id, help="Restore that server alone.")
@yes_option
def restore(**options: object) -> int:
    """Replace the state with the backup in DIR."""
    return _run("restore", **options)


@threadbard.command()
def reindex() -> int:
    """Rebuild the vectors from the stories."""
    return _run("reindex")


@threadbard.command()
@click.option("--user", metavar="ID", type=discord_id, help="The member's Discord id.")
@click.option("--guild", metavar="ID", type=discord_id, help="The server's Discord id.")
@yes_option
def erase(user: int | None, guild: int | None, yes: bool) -> int:
    """Delete a member's data on every server, or a whole server's."""
    if (user is None) == (guild is None):
        raise click.UsageError("Give either --user or --guild.")
    return _run("erase", user=user, guild=guild, yes=yes)


def main() -> NoReturn:
    """The program's entry point."""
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
    try:
        code: int = threadbard.main(arguments, prog_name="threadbard", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    return code


def _run(name: str, **options: object) -> int:
    """Run a subcommand on an event loop. For the bot itself, a signal is the normal way to stop."""
    try:
        from bot.cli import loop

        return loop.run(_perform(name, options))
    except KeyboardInterrupt:
        return 0 if name == "run" else INTERRUPTED


async def _perform(name: str, options: dict[str, object]) -> int:
    from bot.cli.environment import load_settings

    try:
        settings = load_settings(verbose=name == "run")
        code: int = await importlib.import_module(f"bot.cli.commands.{name}").command(settings, **options)
    except Exception as error:
        print(explain(error, REMEDIES if name == "play" else None), file=sys.stderr)
        return BAD_SETTING if isinstance(error, SettingsError) else FAILED
    return code


if __name__ == "__main__":
    main()
