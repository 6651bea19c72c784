"""All that a server holds of one member, for the copy that they can ask for."""

import itertools
import json
from typing import Any

from bot.storage.contributions import ContributionQueries
from bot.storage.database import Sql
from bot.storage.erasure.rules import (
    EDITED,
    QUOTED,
)

# Discord's ids are given as text, because many readers of JSON would round them.
MEMBER_DATA = {
    "posts": """SELECT session, speaker, text, other_takes, state, created_at FROM messages WHERE author = ?
        ORDER BY session, id""",
    "edited_replies": f"""SELECT session, speaker, text, state,
        iif(json_array_length(editors) = 1, other_takes, NULL) AS other_takes FROM messages WHERE {EDITED}""",
    "sessions": """SELECT session, iif(owner = member, 'owner', seat) AS seat, role, name,
        persona_name, persona_description FROM players JOIN sessions ON id = session WHERE member = ?""",
    "notes": "SELECT id AS session, note FROM sessions WHERE note_author = ? AND note != ''",
    "titles": "SELECT id AS session, chosen_title AS title FROM sessions WHERE title_author = ?",
    # Not to its earlier writers, who may have left the table since.
    "secrets": "SELECT session, text FROM secrets WHERE author = ?",
    "recaps": """SELECT session, text AS recap FROM derived
        WHERE kind = 'recap' AND view = '' AND writers IS NOT NULL AND json(writers) = json_array(?)""",
    "edited_summaries": "SELECT session, edited_text AS text FROM derived WHERE writers IS NOT NULL AND editor = ?",
    "journal": "SELECT session, subject, text FROM sheets WHERE author = ?",
    "intros": "SELECT session, intro FROM cast_members WHERE intro_author = ? AND intro != ''",
    "pins": f"""SELECT session, CAST(channel AS TEXT) AS channel, iif(quoted = '[]' OR {QUOTED}, text, NULL) AS text
        FROM pins WHERE author = ?1 OR text IS NOT NULL AND {QUOTED}""",
    "personas": "SELECT name, description FROM personas WHERE member = ?",
    "selections": """SELECT CAST(channel AS TEXT) AS channel, model,
        (SELECT name FROM entries WHERE id = character) AS character,
        (SELECT name FROM entries WHERE id = world) AS world,
        (SELECT json_group_array(name) FROM entries WHERE id IN (SELECT value FROM json_each(attached_worlds)))
            AS attached_worlds,
        (SELECT json_group_array(name) FROM entries WHERE id IN (SELECT value FROM json_each(rules))) AS rules
        FROM selections WHERE member = ?""",
    "library": "SELECT id, kind, body, portrait FROM entries WHERE author = ?",
}
JSON_COLUMNS = {"body", "other_takes", "rules", "attached_worlds"}


async def member_data(sql: Sql, member: int) -> dict[str, list[dict[str, Any]]]:
    """All that a member has here, by kind, as plain values."""
    data = {}
    for name, statement in MEMBER_DATA.items():
        data[name] = [dict(row) for row in await sql.rows(statement, member)]
    for record in itertools.chain(*data.values()):
        record.update({column: json.loads(record[column] or "[]") for column in JSON_COLUMNS & record.keys()})
    contributions = ContributionQueries(sql)
    own_parts = await contributions.own_parts(member)
    for entry in data["library"]:
        entry["body"] = own_parts.get(entry["id"], entry["body"])
    return data | {"contributions": await contributions.of(member)}
