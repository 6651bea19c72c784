"""The command line: what reaches each subcommand, and the exit codes."""

from pathlib import Path

import pytest

from bot.cli.main import dispatch


@pytest.mark.parametrize(
    ("line", "module", "expected"),
    [
        ("", "run", {}),
        ("play", "play", {"character": None, "world": None, "resume": None}),
        ("play --resume", "play", {"character": None, "world": None, "resume": ""}),
        ("play --resume ab12 --world=Vale", "play", {"character": None, "world": "Vale", "resume": "ab12"}),
        ("play --resume --character Mira", "play", {"character": "Mira", "world": None, "resume": ""}),
        ("restore --yes monday --guild 7", "restore", {"folder": Path("monday"), "guild": 7, "yes": True}),
        ("erase --user 5", "erase", {"user": 5, "guild": None, "yes": False}),
    ],
)
def test_options_reach_the_command_and_its_code_comes_back(monkeypatch, line, module, expected):
    received = []

    async def command(settings, **options):
        received.append(options)
        return 3

    monkeypatch.setattr(f"bot.cli.commands.{module}.command", command)
    assert dispatch(line.split()) == 3
    assert received == [expected]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((f"erase --user {id}", "no Discord id") for id in ("@bob", "0", "-1", "9" * 20)),
        ("erase", "either --user or --guild"),
        ("erase --user 1 --guild 2", "either --user or --guild"),
        ("backup", "DIR"),
        ("dance", "dance"),
    ],
)
def test_a_mistake_exits_with_2(capsys, line, cause):
    assert dispatch(line.split()) == 2
    assert cause in capsys.readouterr().err


def test_help_exits_with_0(capsys):
    assert dispatch(["restore", "-h"]) == 0
    assert "--guild ID" in capsys.readouterr().out
