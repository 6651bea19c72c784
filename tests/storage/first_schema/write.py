"""Plays on the engine until every table has a row, and dumps what it has written.

`python -m tests.storage.first_schema.write` made the dumps beside this file. They stand for the databases of the first
release, and are never made again after it.
"""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bot.cli.state_dir import StateDir
from bot.library.entries import Character, LoreEntry, Rule, World
from bot.library.formats.read import Imported
from bot.records import Kind, Persona
from bot.settings import Settings
from tests.fakes.model import FakeModel, Reply
from tests.storage.disk import database
from tests.story.game import ALICE, BOB, Game, actor
from tests.story.traces import add_lore, carry, compact, edit_reply

FOLDER = Path(__file__).parent


async def play(game, model):
    """It ends in the middle of a reply."""
    engine = game.engine
    await engine.library_editor.add(actor(), Imported(Character(name="Ash"), b"\x89PNG", alias="ash-1"))
    await game.add(Rule(name="Terse", prompt="Few words."))
    await engine.setups.select(actor(), Kind.RULE, "Terse")
    await engine.players.set_persona(actor(), Persona("Zoë", "A cartographer."))
    first = await game.start(world=World(name="Vale", lore="A green vale."))
    await add_lore(game, "Vale", LoreEntry(content="The well is dry.", keys=("well",)), BOB)
    await engine.setups.adjust(actor(ALICE, first), note="Keep it raining.")
    await engine.pins.pin_message(actor(ALICE, first), await game.play(first, "I bury the ring under the elm."))
    await engine.pins.pin(actor(moderator=True), "Magic is rare.", channel_wide=True)
    posts = [await game.play(first, f"I draw map number {number}.") for number in range(4)]
    await compact(game, model, first, "Zoë buried a ring.")
    await edit_reply(game, first, "Mira admires the maps.")
    await engine.deletions.delete(1, posts[-1:], restorable=True)
    second = await carry(game, model, first, "A ring lies under the elm.")

    await engine.spending.set_limits(admin := actor(admin=True), 5, 90_000)
    await game.play(second, "I have used up my replies.")
    model.script.append(Reply(hold=asyncio.Event()))
    number = len(model.calls)
    await game.post(second, "I come in from the rain.", BOB)
    await (await model.call(number)).held.wait()
    await engine.spending.usage_report(admin)


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        [(version,)] = connection.execute("PRAGMA user_version")
        return "\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};\n"])


def files(game):
    return {"guild": database(game), "ledger": StateDir(game.settings.state_dir).ledger}


async def main(state):
    async with FakeModel() as model:
        settings = Settings(model="openai/fake", embedding_model="openai/embedder", api_base=model.url, state_dir=state)
        async with Game(settings) as game:
            await play(game, model)
            for schema, path in files(game).items():
                (FOLDER / f"{schema}.sql").write_text(dump(path), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))
