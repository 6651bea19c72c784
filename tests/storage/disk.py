"""Looks at the state directory from outside the engine."""

import sqlite3
from contextlib import closing

from bot.cli.state_dir import StateDir
from bot.memory.vectors.backends import Address


def holders(game, word):
    """The files that hold those bytes, or that word in any letter case."""
    wanted = (word.encode() if isinstance(word, str) else word).lower()
    files = (path for path in game.settings.state_dir.rglob("*") if path.is_file())
    return [path.name for path in files if wanted in path.read_bytes().lower()]


def database(game, guild=1):
    return StateDir(game.settings.state_dir).servers / f"{guild}.db"


def vectors(game, corpus, guild=1):
    return StateDir(game.settings.state_dir).vectors / str(guild) / Address.of(guild, corpus).label


def query(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def contents(path):
    """Each table's rows, as dictionaries."""
    tables = query(path, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        return {table: list(map(dict, connection.execute(f"SELECT * FROM {table}"))) for (table,) in tables}
