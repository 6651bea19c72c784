"""The engine names no command or permission. Each front end words the remedies for itself."""

import ast
import re
from pathlib import Path

from bot.remedies import Remedy
from cogs.ui.remedies import REMEDIES

BOT = Path(__file__).parent.parent / "bot"
FRONT_END_WORDS = re.compile(r"`/[a-z]|Manage (Server|Threads|Messages)")


def strings(path):
    """Each string in a file but its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [value for value in constants if isinstance(value, str)]


def test_the_engine_names_no_command_or_permission():
    files = [path for path in BOT.rglob("*.py") if not path.is_relative_to(BOT / "cli")]
    assert [text for path in files for text in strings(path) if FRONT_END_WORDS.search(text)] == []


def test_discord_words_every_remedy():
    assert REMEDIES.keys() == set(Remedy)
