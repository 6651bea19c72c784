"""The SQL that finds, counts and erases what is a member's in each table. `?1` is the member."""

from bot.storage.entries import IN_PLAY

EDITED = "editors IS NOT NULL AND ?1 IN (SELECT value FROM json_each(editors))"
CONTRIBUTED = "(SELECT entry FROM contributions WHERE member = ?1)"
QUOTED = "?1 IN (SELECT value FROM json_each(quoted))"
WRITTEN = (
    f"SELECT session, id FROM messages WHERE author = ?1 UNION ALL SELECT session, id FROM messages WHERE {EDITED}"
)
# The sessions whose vectors may hold a member's words, if only those of a post that they have deleted.
PLAYED = f"""SELECT id FROM sessions WHERE EXISTS (SELECT 1 FROM messages WHERE author = ?1 AND session = sessions.id)
    UNION SELECT session FROM messages WHERE {EDITED} UNION SELECT session FROM players WHERE member = ?1"""

# Whether a derived text may hold a member's words: it names them as a writer, or is made from a message of theirs.
NAMED_AS_WRITER = "writers IS NOT NULL AND ?1 IN (SELECT value FROM json_each(writers))"
HOLDING_WORDS = f"""SELECT id FROM derived WHERE {NAMED_AS_WRITER}
    UNION SELECT id FROM derived WHERE session IN ({PLAYED}) AND EXISTS (
        SELECT 1 FROM messages
        WHERE author = ?1 AND session = derived.session AND id BETWEEN derived.first AND derived.last
    ) UNION SELECT derived.id FROM messages CROSS JOIN derived USING (session)
    WHERE {EDITED} AND messages.id BETWEEN first AND last"""

# The sessions that go with a member: their own, which nobody else plays or has posted in.
PLAYED_ALONE = """SELECT id FROM sessions
    WHERE (owner = ?1 OR owner IS NULL AND id IN (SELECT session FROM players WHERE member = ?1))
    AND NOT EXISTS (SELECT 1 FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing')
    AND id NOT IN (SELECT session FROM messages WHERE author != ?1)"""

# What a member's erasure does to each table, in this order, once those sessions have been discarded.
# Every table needs a rule here, or to be listed below.
MEMBER_RULES = {
    "sessions": (
        """UPDATE sessions SET owner = (
            SELECT member FROM players WHERE session = sessions.id AND member != ?1 AND seat = 'playing'
            ORDER BY role = 'gm' DESC, joined
        ) WHERE owner = ?1""",
        "UPDATE sessions SET note = '', note_author = NULL WHERE note_author = ?1",
        "UPDATE sessions SET chosen_title = '', title_author = NULL WHERE title_author = ?1",
        "UPDATE sessions SET asked_by = NULL WHERE asked_by = ?1",
    ),
    "derived": (
        f"INSERT INTO changes (session, message) SELECT session, last FROM derived WHERE {NAMED_AS_WRITER}",
        f"DELETE FROM derived WHERE kind = 'recap' AND {NAMED_AS_WRITER}",
        f"""UPDATE derived SET text = NULL, tokens = 0, writers = NULL, editor = NULL, edited_text = NULL
            WHERE id IN ({HOLDING_WORDS})""",
    ),
    "secrets": (f"DELETE FROM secrets WHERE {NAMED_AS_WRITER}",),
    "sheets": (f"DELETE FROM sheets WHERE author = ?1 OR {NAMED_AS_WRITER}",),
    "cast_members": ("UPDATE cast_members SET intro = '', intro_author = NULL WHERE intro_author = ?1",),
    "messages": (
        "DELETE FROM messages WHERE author = ?1 AND session IN (SELECT id FROM sessions WHERE NOT is_partial)",
        f"DELETE FROM messages WHERE {EDITED}",
    ),
    "pins": (f"DELETE FROM pins WHERE author = ?1 OR {QUOTED}",),
    "players": (
        "DELETE FROM players WHERE member = ?1 AND seat != 'removed'",
        # Erasure is no way back into a session that they were removed from.
        "UPDATE players SET name = '', persona_name = NULL, persona_description = NULL WHERE member = ?1",
    ),
    "personas": ("DELETE FROM personas WHERE member = ?1",),
    "reservations": ("DELETE FROM reservations WHERE author = ?1",),
    "selections": ("DELETE FROM selections WHERE member = ?1",),
    "entries": (
        f"DELETE FROM entries WHERE author = ?1 AND id NOT IN {IN_PLAY}",
        "UPDATE entries SET author = NULL WHERE author = ?1",
    ),
    "contributions": ("DELETE FROM contributions WHERE member = ?1",),
}
# These follow their session or message, by foreign key or trigger.
DEPENDENT = {"anchors", "attachments", "changes", "drafts", "purges", "strikes", "threads", "tombstones"}
# These hold nothing of a member's, and outlast every erasure.
IMPERSONAL = {"limits"}

# The sessions that hold something of a member's.
TOUCHED_BY_MEMBER = f"""
    {PLAYED} UNION SELECT session FROM derived WHERE {NAMED_AS_WRITER}
    UNION SELECT session FROM sheets WHERE author = ?1 OR {NAMED_AS_WRITER}
    UNION SELECT session FROM cast_members WHERE intro_author = ?1 OR character IN {CONTRIBUTED}
    UNION SELECT id FROM sessions WHERE ?1 IN (owner, note_author, title_author)
    UNION SELECT session FROM secrets WHERE {NAMED_AS_WRITER}
    UNION SELECT session FROM pins WHERE session IS NOT NULL AND (author = ?1 OR {QUOTED})
    UNION SELECT id FROM sessions WHERE channel IN (SELECT channel FROM pins WHERE author = ?1)
    UNION SELECT id FROM sessions WHERE world IN {CONTRIBUTED}
        OR EXISTS (SELECT 1 FROM json_each(rules) WHERE value IN {CONTRIBUTED})
        OR EXISTS (SELECT 1 FROM json_each(attached_worlds) WHERE value IN {CONTRIBUTED})
"""

# What an erasure takes, as the fields of a Tally. ?1 is the member or NULL, ?2 a JSON list of the sessions that go,
# ?3 the channel or NULL, and ?4 whether the whole server goes.
TALLY = f"""
    WITH going AS (SELECT value FROM json_each(?2)),
    going_messages AS (
        SELECT id FROM messages WHERE session IN going UNION SELECT id FROM ({WRITTEN})
    ),
    going_derived AS (
        SELECT kind FROM derived WHERE text IS NOT NULL AND (session IN going OR id IN ({HOLDING_WORDS}))
    ),
    staying AS (SELECT world, attached_worlds, rules FROM sessions WHERE id NOT IN going),
    staying_entries AS (
        SELECT character FROM cast_members WHERE session NOT IN going
        UNION SELECT world FROM staying WHERE world IS NOT NULL
        UNION SELECT value FROM staying, json_each(rules) UNION SELECT value FROM staying, json_each(attached_worlds)
    ),
    going_entries AS (
        SELECT id FROM entries WHERE (?4 OR author = ?1 OR shelving = 'unlisted') AND id NOT IN staying_entries
    )
    SELECT
        (SELECT count(*) FROM going) AS sessions,
        (SELECT count(*) FROM going_messages) AS messages,
        (SELECT count(*) FROM going_derived WHERE kind IN ('chapter', 'overview')) AS summaries,
        (SELECT count(*) FROM pins
            WHERE ?4 OR session IN going OR channel = ?3 OR author = ?1 OR {QUOTED} OR message IN going_messages
        ) AS pins,
        (SELECT count(*) FROM personas WHERE ?4 OR member = ?1)
            + (SELECT count(persona_name) FROM players WHERE session IN going OR member = ?1) AS personas,
        (SELECT count(*) FROM selections WHERE ?4 OR member = ?1 OR channel = ?3) AS selections,
        (SELECT count(*) FROM entries WHERE id IN going_entries AND shelving != 'shared') AS entries,
        (SELECT count(*) FROM players WHERE name != '' AND (session IN going OR member = ?1))
            + (SELECT count(*) FROM contributions WHERE member = ?1 OR entry IN going_entries)
            + (SELECT count(*) FROM sessions WHERE note != '' AND (id IN going OR note_author = ?1))
            + (SELECT count(*) FROM sessions WHERE chosen_title != '' AND (id IN going OR title_author = ?1))
            + (SELECT count(*) FROM secrets WHERE session IN going OR {NAMED_AS_WRITER})
            + (SELECT count(*) FROM sheets WHERE session IN going OR author = ?1 OR {NAMED_AS_WRITER})
            + (SELECT count(*) FROM cast_members WHERE intro != '' AND (session IN going OR intro_author = ?1))
            + (SELECT count(*) FROM going_derived WHERE kind = 'recap') AS traces,
        (SELECT count(*) FROM entries WHERE author = ?1 AND id IN staying_entries) AS spared
"""
