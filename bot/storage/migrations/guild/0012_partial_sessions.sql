-- A partial session is being stored or deleted a slice at a time, and nobody sees it. A crash leaves it to be deleted.
ALTER TABLE sessions ADD COLUMN is_partial INTEGER NOT NULL DEFAULT false;
CREATE INDEX sessions_partial ON sessions (id) WHERE is_partial;

-- When a whole session goes, so does all that was derived from it.
DROP TRIGGER message_deleted;
CREATE TRIGGER message_deleted AFTER DELETE ON messages
WHEN old.state = 'live' AND EXISTS (SELECT 1 FROM sessions WHERE id = old.session AND NOT is_partial) BEGIN
    INSERT INTO changed_messages (session, message) VALUES (old.session, old.id);
END;
