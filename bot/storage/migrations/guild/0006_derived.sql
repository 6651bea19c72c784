-- One table for every text that is made from messages, and one log by which slow work checks its sources.

DROP TRIGGER invalidate;
DROP TRIGGER message_changed;
DROP TRIGGER message_deleted;
DROP TRIGGER chapter_added;
DROP TRIGGER chapter_deleted;
DROP VIEW changes;

-- A row is made from the messages `first` to `last`, or from as many of them as its `view` names.
-- Chapters follow each other without a gap, and the last one ends where the prompt's verbatim part begins.
-- A recap was made from an earlier session, so both its ids are 0.
CREATE TABLE derived (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    view TEXT NOT NULL DEFAULT '',
    tokens INTEGER NOT NULL DEFAULT 0,
    writers TEXT, -- a JSON list of the members whose words it may hold, besides the writers of those messages
    editor INTEGER,
    text TEXT, -- NULL while it is withheld
    edited_text TEXT -- the editor's wording, which outlasts the withholding
) STRICT;
CREATE UNIQUE INDEX derived_by_span ON derived (session, last, first, kind, view);
CREATE INDEX derived_written ON derived (session, last, first) WHERE text IS NOT NULL;
CREATE INDEX derived_unwritten ON derived (session) WHERE text IS NULL AND view = '' AND kind != 'journal';
CREATE INDEX derived_with_writers ON derived (session) WHERE writers IS NOT NULL;

INSERT OR REPLACE INTO derived (id, session, kind, first, last, tokens, text)
SELECT id, session, iif(overview, 'overview', 'chapter'), first, last, tokens, summary FROM chapters ORDER BY id;
DROP TABLE chapters;

INSERT INTO derived (session, kind, first, last, writers, text)
SELECT id, 'recap', 0, 0, nullif((SELECT json_group_array(member) FROM recap_authors WHERE session = sessions.id), '[]'), recap
FROM sessions WHERE recap != '';
DROP TABLE recap_authors;
ALTER TABLE sessions DROP COLUMN recap;

-- The latest places at which a story no longer reads as it did.
CREATE TABLE changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message INTEGER NOT NULL
) STRICT;
CREATE INDEX changes_by_session ON changes (session);
ALTER TABLE drafts DROP COLUMN stale;

CREATE TRIGGER change_added AFTER INSERT ON changes BEGIN
    DELETE FROM changes WHERE revision <= new.revision - 10000;
END;

-- Invalidation. A row inserted into `changed_messages` withholds all that was made from that message.

CREATE VIEW changed_messages (session, message) AS SELECT NULL, NULL WHERE false;

CREATE TRIGGER invalidate INSTEAD OF INSERT ON changed_messages BEGIN
    INSERT INTO changes (session, message) VALUES (new.session, new.message);
    UPDATE derived SET text = NULL, tokens = 0
    WHERE session = new.session AND last >= new.message AND first <= new.message AND text IS NOT NULL;
    UPDATE sessions SET archive_revision = archive_revision + 1
    WHERE id = new.session AND EXISTS (SELECT 1 FROM derived WHERE session = new.session AND last >= new.message);
END;

CREATE TRIGGER message_changed AFTER UPDATE OF state, speaker, text ON messages
WHEN 'live' IN (old.state, new.state) AND (old.state, old.speaker, old.text) != (new.state, new.speaker, new.text) BEGIN
    INSERT INTO changed_messages (session, message) VALUES (old.session, old.id);
    DELETE FROM purges WHERE message = old.id;
END;

-- When a whole session goes, so does all that was derived from it.
CREATE TRIGGER message_deleted AFTER DELETE ON messages
WHEN old.state = 'live' AND EXISTS (SELECT 1 FROM sessions WHERE id = old.session) BEGIN
    INSERT INTO changed_messages (session, message) VALUES (old.session, old.id);
END;

CREATE TRIGGER chapter_added AFTER INSERT ON derived WHEN new.kind = 'chapter' AND new.view = '' BEGIN
    UPDATE sessions SET archive_revision = archive_revision + 1 WHERE id = new.session;
END;

CREATE TRIGGER chapter_deleted AFTER DELETE ON derived WHEN old.kind = 'chapter' AND old.view = '' BEGIN
    UPDATE sessions SET archive_revision = archive_revision + 1 WHERE id = old.session;
END;
