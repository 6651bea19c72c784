import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.errors import StorageError
from bot.records import Kind, Persona
from bot.storage.database import MIGRATIONS, Database, Sql
from bot.story.daily_limits import DailyLimits
from bot.story.privacy import OfMember, OfSessions
from tests.storage.disk import contents, database, query
from tests.storage.first_schema import write
from tests.story.game import ALICE, BOB, actor
from tests.story.traces import TRACES, shared

pytestmark = pytest.mark.settings(embedding_model="openai/embedder")

SCHEMAS = ["guild", "ledger"]


def run_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script.read_text(encoding="utf-8"))
    return path


def first(schema, path):
    return run_script(path, write.FOLDER / f"{schema}.sql")


async def open_once(path, schema):
    opened = Database(path, schema)
    try:
        async with opened.transaction() as sql:
            return await sql.value("PRAGMA user_version")
    finally:
        await opened.close()


@pytest.mark.parametrize("schema", SCHEMAS)
def test_the_dump_is_of_the_first_migration_and_fills_every_table(schema, tmp_path):
    dumped = first(schema, tmp_path / "dumped.db")
    migrated = run_script(tmp_path / "migrated.db", min((MIGRATIONS / schema).glob("*.sql")))

    definitions = "SELECT sql FROM sqlite_schema ORDER BY name"
    assert query(dumped, definitions) == query(migrated, definitions), "a released migration must not change"
    assert all(contents(dumped).values())


def as_first_schema(tables):
    """The rows that have moved to other tables since, put back as they were."""
    recaps = {row["session"]: row for row in tables["derived"] if row["kind"] == "recap"}
    casts = {row["session"]: row for row in tables["cast_members"]}
    assert len(casts) == len(tables["cast_members"]), "each session has become a cast of one"
    return {
        "sessions": [
            row | {"character": casts[row["id"]]["character"], "recap": recaps.get(row["id"], {}).get("text", "")}
            for row in tables["sessions"]
        ],
        "recap_authors": [
            {"session": session, "member": member}
            for session, row in recaps.items()
            for member in json.loads(row["writers"])
        ],
        "chapters": [
            row | {"overview": row["kind"] == "overview", "summary": row["text"]}
            for row in tables["derived"]
            if row["kind"] != "recap"
        ],
        "threads": [row | {"portrait_url": casts[row["session"]]["portrait_url"]} for row in tables["threads"]],
        "drafts": [row | {"stale": 0} for row in tables["drafts"]],
    }


@pytest.mark.parametrize("schema", SCHEMAS)
async def test_the_first_schema_opens_whole(schema, tmp_path):
    path = first(schema, tmp_path / "first.db")
    if schema == "guild":
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE threads SET portrait_url = 'https://example.com/' || id")
    before = contents(path)

    assert await open_once(path, schema) == len(list((MIGRATIONS / schema).glob("*.sql")))

    after = contents(path)
    if schema == "guild":
        after |= as_first_schema(after)
    for player in before.get("players", ()):  # a session gets its own copy of a default persona
        if player["member"] == ALICE:
            player |= {"persona_name": "Zoë", "persona_description": "A cartographer."}
    for table, rows in before.items():
        assert [{column: row[column] for column in rows[0]} for row in after[table]] == rows
    assert query(path, "PRAGMA foreign_key_check") == []


async def test_a_roll_of_the_first_schema_is_told_from_imported_narration(tmp_path):
    path = first("guild", tmp_path / "first.db")
    texts = {"Zoë rolls 2d6+1: [3, 4] + 1 = 8": "roll", "Far off, thunder rolls and fades.": "event"}
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(
            """INSERT INTO messages (session, role, state, author, speaker, tokens, created_at, take, text)
            SELECT id, 'event', 'live', 1, '', 0, 0, 0, ? FROM sessions LIMIT 1""",
            [(text,) for text in texts],
        )

    await open_once(path, "guild")

    assert dict(query(path, "SELECT text, role FROM messages WHERE author = 1")) == texts


async def test_a_story_of_the_first_schema_plays_on(game, model):
    await game.__aexit__()
    for schema, path in write.files(game).items():
        path.unlink(missing_ok=True)
        first(schema, path)
    await game.__aenter__()
    await game.engine.housekeeping.tidy()
    second, older = await game.engine.sessions.of_server(actor(admin=True))

    await game.engine.players.set_persona(actor(), Persona("Grok", "An ogre."))
    await game.play(second, "I ask about the well.", BOB)

    known = ("A green vale.", "The well is dry.", "Few words.", "A cartographer.", "Magic is rare.", "Keep it raining.")
    carried = ("A ring lies under the elm.", "Zoë: I bury the ring under the elm.", "I come in from the rain.")
    assert [text for text in (*known, *carried) if text not in model.calls[-1].prompt] == []
    assert (await game.transcript(older))[-1] == "Mira admires the maps."
    assert (await game.engine.catalog.find(1, Kind.CHARACTER, "ash-1")).portrait == b"\x89PNG"
    assert await game.engine.spending.limits(1) == DailyLimits(5, 90_000)


async def test_a_migration_is_applied_whole_or_not_at_all(tmp_path, monkeypatch):
    before = contents(path := first("ledger", tmp_path / "first.db"))
    monkeypatch.setattr("bot.storage.database.MIGRATIONS", folder := shutil.copytree(MIGRATIONS, tmp_path / "sql"))
    latest = len(list((folder / "ledger").glob("*.sql")))
    migration = folder / "ledger" / "9999_next.sql"

    migration.write_text("DROP TABLE usage; PRAGMA max_page_count = 1; CREATE TABLE big AS SELECT zeroblob(99999);")
    with pytest.raises(StorageError, match="disk is full"):
        await open_once(path, "ledger")
    assert contents(path)["usage"] == before["usage"]

    migration.write_text("CREATE TABLE more (id);")
    assert await open_once(path, "ledger") == latest + 1
    assert contents(path)["more"] == []


async def test_no_statement_reads_through_a_whole_servers_stories(game, model, monkeypatch):
    statements, rows = {}, Sql.rows

    def noted(sql, statement, *values, **named):
        statements[statement] = named or values
        return rows(sql, statement, *values, **named)

    monkeypatch.setattr(Sql, "rows", noted)
    for leave in TRACES.values():
        await leave(game, model, session := await shared(game))
    await game.engine.sessions.visible(actor())
    await game.engine.catalog.listings(1, Kind.CHARACTER)
    await game.engine.privacy.erase(1, OfSessions((session.id,)))
    await game.engine.privacy.erase(1, OfMember(ALICE))

    scans = set()
    with closing(sqlite3.connect(database(game))) as connection:
        for statement, values in statements.items():
            if re.search(r"\b(messages|anchors|derived)\b", statement) and "sqlite_sequence" not in statement:
                plan = connection.execute(f"EXPLAIN QUERY PLAN {statement}", values)
                scans |= {
                    (step, statement) for *_, step in plan if re.fullmatch(r"SCAN (messages|anchors|derived)", step)
                }
    assert len(statements) > 60
    assert scans == set()
