-- The place in a story's order of a front end's message that is table talk, in case it is edited into a post.
-- `message` is an id that no message has, and that no other will be given. Nothing of the text is kept.
CREATE TABLE reservations (
    id INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message INTEGER NOT NULL,
    author INTEGER
) STRICT;
CREATE INDEX reservations_by_thread ON reservations (thread);
CREATE INDEX reservations_by_session ON reservations (session);

CREATE TRIGGER thread_deleted AFTER DELETE ON threads BEGIN
    DELETE FROM reservations WHERE thread = old.id;
END;

-- An id is reserved by moving this counter on, which SQLite would make only with the first message.
INSERT INTO sqlite_sequence (name, seq)
SELECT 'messages', 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'messages');
