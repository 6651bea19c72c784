-- Ids are never reused, so a cached entry or an old button cannot come to mean another row.

CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    alias TEXT NOT NULL,
    shelving TEXT NOT NULL,
    author INTEGER,
    size INTEGER NOT NULL,
    body TEXT NOT NULL,
    portrait BLOB
) STRICT;
CREATE UNIQUE INDEX entries_by_name ON entries (kind, folded_name, shelving) WHERE shelving != 'unlisted';
-- An entry fills a page or more, so lists and look-ups read this instead.
CREATE INDEX entries_listed ON entries (kind, shelving, folded_name, alias, name, author);
CREATE INDEX entries_by_size ON entries (shelving, size);

-- The sentences that a member has written into someone else's entry.
CREATE TABLE contributions (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    member INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (entry, member, digest)
) STRICT;

CREATE TABLE selections (
    member INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    character INTEGER REFERENCES entries ON DELETE SET NULL,
    world INTEGER REFERENCES entries ON DELETE SET NULL,
    model TEXT,
    rules TEXT NOT NULL, -- a JSON list of entry ids
    PRIMARY KEY (member, channel)
) STRICT;
CREATE INDEX selections_by_character ON selections (character);
CREATE INDEX selections_by_world ON selections (world);

CREATE TABLE limits (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    member_replies INTEGER,
    server_tokens INTEGER
) STRICT;

CREATE TABLE personas (
    member INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL
) STRICT;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    channel INTEGER NOT NULL,
    thread INTEGER UNIQUE,
    last_thread INTEGER, -- stays when another session takes the thread over
    owner INTEGER,
    private INTEGER NOT NULL,
    character INTEGER NOT NULL REFERENCES entries,
    world INTEGER REFERENCES entries,
    model TEXT NOT NULL,
    rules TEXT NOT NULL,
    mode TEXT NOT NULL,
    open INTEGER NOT NULL,
    length TEXT NOT NULL,
    temperature REAL,
    note TEXT NOT NULL,
    note_author INTEGER,
    recap TEXT NOT NULL,
    archive_revision INTEGER NOT NULL DEFAULT 0,
    asked_by INTEGER,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL DEFAULT 0,
    created_at REAL NOT NULL,
    used_at REAL NOT NULL
) STRICT;
CREATE INDEX sessions_by_use ON sessions (channel, used_at);
CREATE INDEX sessions_by_last_thread ON sessions (last_thread);
CREATE INDEX sessions_by_character ON sessions (character);
CREATE INDEX sessions_by_world ON sessions (world);

-- Whose words went into a carried recap, so that their erasure reaches it.
CREATE TABLE recap_authors (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    member INTEGER NOT NULL,
    PRIMARY KEY (session, member)
) STRICT;

CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seen INTEGER NOT NULL,
    name_digest TEXT,
    portrait_url TEXT
) STRICT;
CREATE INDEX threads_by_session ON threads (session);

CREATE TABLE players (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    member INTEGER NOT NULL,
    name TEXT NOT NULL,
    seat TEXT NOT NULL,
    persona_name TEXT,
    persona_description TEXT,
    joined INTEGER NOT NULL,
    PRIMARY KEY (session, member)
) STRICT;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    role TEXT NOT NULL,
    state TEXT NOT NULL,
    author INTEGER,
    speaker TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    answers INTEGER REFERENCES messages ON DELETE SET NULL,
    created_at REAL NOT NULL,
    take INTEGER NOT NULL,
    editors TEXT, -- a JSON list of members
    text TEXT NOT NULL,
    other_takes TEXT -- a JSON list
) STRICT;
CREATE INDEX messages_by_session ON messages (session, state);
CREATE INDEX messages_by_author ON messages (author, session) WHERE author IS NOT NULL;
CREATE INDEX messages_edited ON messages (session) WHERE editors IS NOT NULL;
CREATE INDEX messages_by_answered ON messages (answers) WHERE answers IS NOT NULL;

CREATE TABLE anchors (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    thread INTEGER NOT NULL,
    webhook INTEGER,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL
) STRICT;
CREATE INDEX anchors_by_message ON anchors (message);
CREATE INDEX anchors_by_thread ON anchors (thread);

CREATE TABLE drafts (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    task TEXT,
    stale INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX drafts_by_message ON drafts (message);

-- What a message said before a bulk delete, while that can be undone.
CREATE TABLE purges (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    batch INTEGER NOT NULL,
    purged_at REAL NOT NULL,
    text TEXT NOT NULL
) STRICT;

-- Chapters follow each other without a gap, and the last one ends where the prompt's verbatim part begins.
CREATE TABLE chapters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    overview INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    summary TEXT
) STRICT;
CREATE INDEX chapters_by_end ON chapters (session, last);
CREATE INDEX chapters_summarised ON chapters (session, last, first) WHERE summary IS NOT NULL;
CREATE INDEX chapters_unwritten ON chapters (session) WHERE summary IS NULL;

-- A pin belongs to a session or to a channel, and holds its own text or follows a message's.
CREATE TABLE pins (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT REFERENCES sessions ON DELETE CASCADE,
    channel INTEGER,
    author INTEGER,
    quoted TEXT NOT NULL, -- a JSON list of members
    since INTEGER NOT NULL,
    message INTEGER UNIQUE REFERENCES messages ON DELETE CASCADE,
    text TEXT,
    CHECK ((session IS NULL) != (channel IS NULL) AND (message IS NULL) != (text IS NULL))
) STRICT;
CREATE INDEX pins_by_session ON pins (session);
CREATE INDEX pins_by_channel ON pins (channel);

-- Corpora whose vectors have yet to leave the disk. While there is one, the file has yet to be scoured too.
CREATE TABLE tombstones (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT
) STRICT;

-- Invalidation. A row inserted into `changes` says that the story no longer reads as it did at that message.

CREATE VIEW changes (session, message) AS SELECT NULL, NULL WHERE false;

CREATE TRIGGER invalidate INSTEAD OF INSERT ON changes BEGIN
    UPDATE drafts SET stale = true WHERE session = new.session AND message > new.message;
    UPDATE chapters SET summary = NULL, tokens = 0
    WHERE session = new.session AND last >= new.message AND first <= new.message AND summary IS NOT NULL;
    UPDATE sessions SET archive_revision = archive_revision + 1
    WHERE id = new.session AND EXISTS (SELECT 1 FROM chapters WHERE session = new.session AND last >= new.message);
END;

CREATE TRIGGER message_changed AFTER UPDATE OF state, speaker, text ON messages
WHEN 'live' IN (old.state, new.state) AND (old.state, old.speaker, old.text) != (new.state, new.speaker, new.text) BEGIN
    INSERT INTO changes VALUES (old.session, old.id);
    DELETE FROM purges WHERE message = old.id;
END;

-- When a whole session goes, so does all that was derived from it.
CREATE TRIGGER message_deleted AFTER DELETE ON messages
WHEN old.state = 'live' AND EXISTS (SELECT 1 FROM sessions WHERE id = old.session) BEGIN
    INSERT INTO changes VALUES (old.session, old.id);
END;

CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    DELETE FROM messages WHERE session = new.session AND state = 'undone';
END;

CREATE TRIGGER chapter_added AFTER INSERT ON chapters WHEN NOT new.overview BEGIN
    UPDATE sessions SET archive_revision = archive_revision + 1 WHERE id = new.session;
END;

CREATE TRIGGER chapter_deleted AFTER DELETE ON chapters WHEN NOT old.overview BEGIN
    UPDATE sessions SET archive_revision = archive_revision + 1 WHERE id = old.session;
END;

CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    INSERT INTO tombstones (corpus) VALUES (old.id);
END;

CREATE TRIGGER entry_changed AFTER UPDATE OF body ON entries WHEN old.body != new.body BEGIN
    INSERT INTO tombstones (corpus) VALUES (CASE
        WHEN old.kind = 'world' AND json_extract(old.body, '$.lore') IS NOT json_extract(new.body, '$.lore')
        THEN 'world-' || old.id
    END);
END;

CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    INSERT INTO tombstones (corpus) VALUES (iif(old.kind = 'world', 'world-' || old.id, NULL));
END;
