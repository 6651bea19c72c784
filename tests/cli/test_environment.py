import logging
import os
import re
from pathlib import Path

import pytest

from bot.cli.environment import load_settings, save_to_env_file, variables
from bot.cli.main import dispatch
from bot.settings import Settings

ENV = Path(".env")
EXAMPLE = Path(__file__).parents[2] / ".env.example"
CLEAN = "THREADBARD_MODEL=acme/one\nACME_API_KEY=k$e{y}#1\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "export THREADBARD_MODEL=\"acme/one\"\nexport ACME_API_KEY='k$e{y}#1'",
        "# Mine\n\n  threadbard_model = acme/one  # best\nACME_API_KEY = k$e{y}#1\xa0\nTHREADBARD_GUILDS=  # none\n",
    ],
)
def test_env_files_as_people_save_them(text):
    ENV.write_bytes(text.encode())
    assert load_settings(verbose=False).model == "acme/one"
    assert os.environ["ACME_API_KEY"] == "k$e{y}#1"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        (b"A=1\n\n\nDISCORD_TOKEN: hunter2\n", "Line 4 of .env"),
        (b'DISCORD_TOKEN="hunter2\n', "quotes closed"),
        (b'$env:DISCORD_TOKEN="hunter2"\n', "NAME=value"),
        ("ACME_API_KEY=“hunter2”".encode(), "curly quotes"),
        (rb'THREADBARD_STATE_DIR="C:\threadbard"', "without quotes"),
        (b"THREADBARD_DAILY_TOKEN=5", "Did you mean THREADBARD_DAILY_TOKENS?"),
        (b"THREADBARD_CONTEXT_TOKENS=12", "THREADBARD_CONTEXT_TOKENS has a bad value"),
        (b"THREADBARD_GUILDS=1,hunter2", "THREADBARD_GUILDS has a bad value"),
        (b"THREADBARD_SHARD_IDS=1", "THREADBARD_SHARD_COUNT"),
    ],
)
def test_a_bad_setting_is_one_line_that_names_the_cause(data, cause, capsys):
    ENV.write_bytes(data)
    assert dispatch(["health"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert "hunter2" not in line


def test_the_real_environment_wins_unless_it_is_empty():
    ENV.write_text(CLEAN)
    os.environ.update(THREADBARD_MODEL="acme/two", ACME_API_KEY="")
    assert load_settings(verbose=False).model == "acme/two"
    assert os.environ["ACME_API_KEY"] == "k$e{y}#1"


def test_the_file_is_made_private():
    ENV.touch()
    ENV.chmod(0o664)
    load_settings(verbose=False)
    assert ENV.stat().st_mode & 0o777 == 0o600


def test_what_is_remembered_is_read_back_beside_the_other_lines():
    ENV.write_text("# Mine\nTHREADBARD_MODEL=\nOTHER=1")
    save_to_env_file({"THREADBARD_MODEL": "acme/one", "ACME_API_KEY": "it's #1"})
    assert ENV.read_text().startswith("# Mine\nTHREADBARD_MODEL=acme/one\nOTHER=1\n")
    del os.environ["ACME_API_KEY"]
    load_settings(verbose=False)
    assert os.environ["ACME_API_KEY"] == "it's #1"


def test_the_log_holds_no_keys_and_no_chatter(capsys):
    ENV.write_text(CLEAN)
    load_settings(verbose=True)
    logging.getLogger("discord.client").warning("PyNaCl is not installed")
    logging.getLogger("bot.llm").info("Sent k$e{y}#1")
    [line] = capsys.readouterr().err.splitlines()
    assert line.endswith("INFO Sent [redacted]")


def test_the_example_lists_every_setting_with_its_default():
    text = re.sub(r"(?m)^#(?=\w+=)", "", EXAMPLE.read_text())
    assert set(variables().values()) <= set(re.findall(r"(?m)^(\w+)=", text))
    defaults = Settings()
    ENV.write_text(text)
    assert load_settings(verbose=False) == defaults
