"""Setting up a bot that runs in a process of its own, and looking at its state from outside."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.fakes.discord import File

COMMAND = (sys.executable, "-m", "bot.cli.main")
KEY = "sk-of-the-operator-0123456789"


def environment(model, state, **more):
    """The fake model makes the vectors too, so nothing has to be downloaded."""
    settings = {"model": "openai/fake", "embedding_model": "openai/vectors", "api_base": model.url, "api_key": KEY}
    settings |= {"state_dir": state, **more}
    checkout = {"PYTHONPATH": Path(__file__).parents[2]}
    return checkout | {f"THREADBARD_{name.upper()}": value for name, value in settings.items()}


def voyages(count, word="harbour"):
    return [
        f"On voyage {number} we put in at the {word}, and traded salt for rope and news." for number in range(count)
    ]


def chat(texts):
    """A SillyTavern chat in which a player and the narrator take turns."""
    rows = [{"name": ("Ada", "Narrator")[n % 2], "is_user": not n % 2, "mes": text} for n, text in enumerate(texts)]
    return File("chat.jsonl", "\n".join(map(json.dumps, rows)).encode())


def database(state, server):
    return state / "servers" / f"{server.id}.db"


def column(path, statement):
    """Read-only, so that what a crash has left is still there for the bot to find."""
    if not path.exists():
        return []
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        return [row[0] for row in connection.execute(statement)]


async def replied(discord, after):
    """The finished reply that follows that message."""
    thread = after.channel
    return await discord.until(lambda: [m for m in thread.messages if m.id > after.id and "Reroll" in m.buttons][-1])
