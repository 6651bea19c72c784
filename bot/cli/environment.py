"""What a command starts from: `.env`, the settings and the log."""

import difflib
import io
import logging
import os
import stat
import sys
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import ValidationError

from bot.errors import SettingsError
from bot.llm.redact import RedactingFormatter
from bot.settings import Settings

ENV_FILE = Path(".env")
PREFIX = "THREADBARD_"


def read_settings() -> Settings:
    """`.env` goes into the environment, where providers look for their keys. What is set there already wins."""
    for name, value in _read_env_file().items():
        if value and not os.environ.get(name):
            os.environ[name] = value
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            reason = f"{variable(str(fault['loc'][0]))} has a bad value. {reason}"
        raise SettingsError(f"{reason}.") from None


def variable(field: str) -> str:
    """A setting's name in the environment."""
    return str(Settings.model_fields[field].validation_alias or f"{PREFIX}{field.upper()}")


def start_logging(settings: Settings, *, verbose: bool) -> None:
    """Of the libraries only errors are heard, as their other lines can quote stories."""
    handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s" if verbose else "%(message)s"
    handler.setFormatter(RedactingFormatter(settings, layout, "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for ours in "bot", "cogs":
        logging.getLogger(ours).setLevel(logging.INFO if verbose else logging.ERROR)


def _read_env_file() -> dict[str, str | None]:
    if not ENV_FILE.is_file():
        return {}
    try:
        text = ENV_FILE.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text (PowerShell's > writes UTF-16). Save it as UTF-8.")
    _keep_private()
    values = {}
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None):
            raise SettingsError(f"Line {line.original.line} of {ENV_FILE} should read NAME=value.")
        if line.key:
            _check_name(line.key)
            values[line.key] = line.value
    return values


def _check_name(name: str) -> None:
    known = [variable(field) for field in Settings.model_fields]
    if name.upper().startswith(PREFIX) and name.upper() not in known:
        (likeliest,) = difflib.get_close_matches(name.upper(), known, 1, 0)
        raise SettingsError(f"{ENV_FILE} sets {name}, which is no setting. Did you mean {likeliest}?")


def _keep_private() -> None:
    mode = stat.S_IMODE(ENV_FILE.stat().st_mode)
    if mode & ~stat.S_IRWXU:
        try:
            ENV_FILE.chmod(mode & stat.S_IRWXU)
        except OSError as error:
            print(f"Others can read {ENV_FILE}, and I cannot change that: {error.strerror}.", file=sys.stderr)
