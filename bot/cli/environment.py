"""Reads `.env` and the settings, and starts the log, before any command runs."""

import difflib
import io
import logging
import os
import re
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

import dotenv
from dotenv.parser import Binding, parse_stream
from pydantic import ValidationError

from bot.errors import SettingsError
from bot.llm.redact import RedactingFormatter
from bot.settings import Settings

ENV_FILE = Path(".env")
PREFIX = "THREADBARD_"
NEEDS_NO_QUOTES = re.compile(r"[\w.:/@+=-]*")


def load_settings(*, verbose: bool) -> Settings:
    """Read the settings and start the log.

    `.env` is copied into the environment, where providers look for their keys. What is set there already wins.
    """
    for name, value in _read_env_file().items():
        if value and not os.environ.get(name):
            try:
                os.environ[name] = value
            except UnicodeEncodeError:
                raise SettingsError(f"{name} has a letter that this locale lacks. Set LANG=C.UTF-8.") from None
    settings = _read_settings()
    # Pages of story pass through SQLite's temporary files, which belong on the same, perhaps encrypted, volume.
    os.environ.setdefault("SQLITE_TMPDIR", str(settings.state_dir))
    _start_logging(settings, verbose)
    return settings


def save_to_env_file(values: Mapping[str, str]) -> None:
    """Set these variables, now and in `.env`. Its other lines stay as they are."""
    try:
        for name, value in values.items():
            # Docker's --env-file would take quotes for a part of the value.
            quotes = "never" if NEEDS_NO_QUOTES.fullmatch(value) else "always"
            dotenv.set_key(ENV_FILE.resolve(), name, value, quotes)
    except OSError as error:
        raise SettingsError(f"{ENV_FILE.absolute()} cannot be written: {error.strerror}.") from None
    os.environ.update(values)


def variables() -> dict[str, str]:
    """Each setting's name in the environment."""
    return {name: str(field.validation_alias or PREFIX + name.upper()) for name, field in Settings.model_fields.items()}


def _read_settings() -> Settings:
    """Report a bad value by its variable's name, and never quote it, as it may be a key."""
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            field = str(fault["loc"][0])
            reason = f"{variables().get(field, field)} has a bad value. {reason}"
        raise SettingsError(f"{reason}.") from None


def _read_env_file() -> dict[str, str]:
    if not ENV_FILE.is_file():  # it is also a common name for a virtual environment
        return {}
    try:
        text = ENV_FILE.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} cannot be read: {error.strerror}.") from None
    _keep_private()
    if text is None or "\0" in text:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text (PowerShell's > writes UTF-16). Save it as UTF-8.")
    return dict(_assignment(line) for line in parse_stream(io.StringIO(text)) if line.key or line.error)


def _assignment(line: Binding) -> tuple[str, str]:
    """A line's name and value, or an error for the mistakes that people make in such files."""
    where = f"Line {_line_number(line)} of {ENV_FILE}"
    if line.key is None or line.value is None or not re.fullmatch(r"[\w.-]+", line.key):
        raise SettingsError(f"{where} should read NAME=value, with any quotes closed.")
    name, value = line.key, line.value.strip()
    known = variables().values()
    if value.startswith(tuple("“”„‘’")):
        raise SettingsError(f"{where} has curly quotes around the value of {name}. Remove them.")
    if name.upper() in known:
        if not value.isprintable():
            raise SettingsError(
                f"{where} has an invisible character or a \\ escape in {name}. Write it without quotes."
            )
        return name.upper(), value
    if name.upper().startswith(PREFIX):
        [likeliest] = difflib.get_close_matches(name.upper(), known, n=1, cutoff=0)
        raise SettingsError(f"{where} sets {name}, which is no setting. Did you mean {likeliest}?")
    return name, value


def _line_number(line: Binding) -> int:
    """The parser counts the blank lines before an assignment as a part of it."""
    text = line.original.string
    leading_space = text.removesuffix(text.lstrip())
    return line.original.line + leading_space.count("\n")


def _keep_private() -> None:
    """Make `.env` readable by its owner alone."""
    mode = stat.S_IMODE(ENV_FILE.stat().st_mode)
    if mode & ~stat.S_IRWXU:
        try:
            ENV_FILE.chmod(mode & stat.S_IRWXU)
        except OSError as error:
            print(f"Others can read {ENV_FILE}, and I cannot change that: {error.strerror}.", file=sys.stderr)


class _StderrHandler(logging.Handler):
    """Logs to whatever `sys.stderr` is now, since a prompt or a progress bar replaces it to keep its line whole."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except Exception:
            self.handleError(record)


def _start_logging(settings: Settings, verbose: bool) -> None:
    """Start the log. From libraries it takes only errors, as their other lines can quote stories."""
    handler = _StderrHandler()
    layout = "%(asctime)s %(levelname)s %(message)s" if verbose else "%(message)s"
    handler.setFormatter(RedactingFormatter(settings, layout, "%Y-%m-%d %H:%M:%S"))
    handler.addFilter(lambda record: record.levelno >= logging.ERROR or record.name.startswith(("bot.", "cogs.")))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.captureWarnings(True)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # that library has a handler of its own
    for package in "bot", "cogs":
        logging.getLogger(package).setLevel(logging.INFO if verbose else logging.ERROR)
