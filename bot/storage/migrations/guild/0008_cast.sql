-- Every session has a cast, in the order of these rows. An id is unique within its session, and copies keep it.
CREATE TABLE cast_members (
    place INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    character INTEGER NOT NULL REFERENCES entries,
    role TEXT NOT NULL,
    joined INTEGER NOT NULL, -- the line that tells of their joining, or 0 if they were there from the start
    intro_author INTEGER,
    intro TEXT NOT NULL,
    UNIQUE (session, id)
) STRICT;
CREATE INDEX cast_members_by_character ON cast_members (character);

INSERT INTO cast_members (session, id, character, role, joined, intro)
SELECT id, 1, character, 'regular', 0, '' FROM sessions;
DROP INDEX sessions_by_character;
ALTER TABLE sessions DROP COLUMN character;

-- A JSON list of the cast members who have yet to answer the last posts.
ALTER TABLE sessions ADD COLUMN speakers_due TEXT;

-- The cast member whose exit or entrance a line tells, and the one who alone hears a whisper.
ALTER TABLE messages ADD COLUMN about INTEGER;
ALTER TABLE messages ADD COLUMN whisper_to INTEGER;
CREATE INDEX messages_marked ON messages (session, state) WHERE about IS NOT NULL OR whisper_to IS NOT NULL;

CREATE TRIGGER whisper_changed AFTER UPDATE OF whisper_to ON messages
WHEN new.state = 'live' AND old.whisper_to IS NOT new.whisper_to BEGIN
    INSERT INTO changed_messages (session, message) VALUES (old.session, old.id);
END;

-- For a pin that holds a message of an earlier session: a JSON list of the cast members who know it.
-- -1 stands for any regular who joins later.
ALTER TABLE pins ADD COLUMN witnesses TEXT;
UPDATE pins SET witnesses = '[1, -1]' WHERE message IS NULL AND quoted != '[]';
