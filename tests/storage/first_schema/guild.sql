BEGIN TRANSACTION;
CREATE TABLE anchors (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    thread INTEGER NOT NULL,
    webhook INTEGER,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL
) STRICT;
INSERT INTO "anchors" VALUES(1000000000000001,1,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000002,2,1000000000000000,NULL,0,0);
INSERT INTO "anchors" VALUES(1000000000000003,3,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000004,4,1000000000000000,NULL,0,0);
INSERT INTO "anchors" VALUES(1000000000000005,5,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000006,6,1000000000000000,NULL,0,0);
INSERT INTO "anchors" VALUES(1000000000000007,7,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000008,8,1000000000000000,NULL,0,0);
INSERT INTO "anchors" VALUES(1000000000000009,9,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000011,11,1000000000000000,NULL,0,2000);
INSERT INTO "anchors" VALUES(1000000000000013,12,1000000000000012,NULL,0,0);
INSERT INTO "anchors" VALUES(1000000000000014,13,1000000000000012,NULL,0,0);
CREATE TABLE chapters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    overview INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    summary TEXT
) STRICT;
INSERT INTO "chapters" VALUES(1,'6dd2d4be14dd',0,7,0,7,'Zoë buried a ring.');
CREATE TABLE contributions (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    member INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (entry, member, digest)
) STRICT;
INSERT INTO "contributions" VALUES(4,12,'c1cd4645021fe6dd');
INSERT INTO "contributions" VALUES(4,12,'f4a562ceac6986ec');
CREATE TABLE drafts (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    task TEXT,
    stale INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "drafts" VALUES('a97e68e91a85',14,'answer',0);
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
INSERT INTO "entries" VALUES(1,'character','Ash','ash','ash-1','listed',11,18,'{"name":"Ash"}',X'89504E47');
INSERT INTO "entries" VALUES(2,'rule','Terse','terse','','listed',11,38,'{"name":"Terse","prompt":"Few words."}',NULL);
INSERT INTO "entries" VALUES(3,'character','Mira','mira','','listed',11,91,'{"name":"Mira","description":"{{char}} keeps the inn.","greetings":["Well met, {{user}}."]}',NULL);
INSERT INTO "entries" VALUES(4,'world','Vale','vale','','listed',11,97,'{"name":"Vale","lore":"A green vale.","entries":[{"content":"The well is dry.","keys":["well"]}]}',NULL);
CREATE TABLE limits (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    member_replies INTEGER,
    server_tokens INTEGER
) STRICT;
INSERT INTO "limits" VALUES(1,5,90000);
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
INSERT INTO "messages" VALUES(1,'6dd2d4be14dd','character','live',NULL,'Mira',13,NULL,1.79890461046475243567e+09,0,NULL,'Well met, Zoë.',NULL);
INSERT INTO "messages" VALUES(2,'6dd2d4be14dd','player','live',11,'Zoë',16,NULL,1.79890461069180703163e+09,0,NULL,'I bury the ring under the elm.',NULL);
INSERT INTO "messages" VALUES(3,'6dd2d4be14dd','character','live',NULL,'Mira',16,NULL,1.79890461069288802144e+09,0,NULL,'The story goes on, part 1.',NULL);
INSERT INTO "messages" VALUES(4,'6dd2d4be14dd','player','live',11,'Zoë',15,NULL,1.79890461358448290824e+09,0,NULL,'I draw map number 0.',NULL);
INSERT INTO "messages" VALUES(5,'6dd2d4be14dd','character','live',NULL,'Mira',16,NULL,1.79890461358547163002e+09,0,NULL,'The story goes on, part 2.',NULL);
INSERT INTO "messages" VALUES(6,'6dd2d4be14dd','player','live',11,'Zoë',15,NULL,1.79890461359788680073e+09,0,NULL,'I draw map number 1.',NULL);
INSERT INTO "messages" VALUES(7,'6dd2d4be14dd','character','live',NULL,'Mira',16,NULL,1.79890461359906625752e+09,0,NULL,'The story goes on, part 3.',NULL);
INSERT INTO "messages" VALUES(8,'6dd2d4be14dd','player','live',11,'Zoë',15,NULL,1.79890461361279702188e+09,0,NULL,'I draw map number 2.',NULL);
INSERT INTO "messages" VALUES(9,'6dd2d4be14dd','character','live',NULL,'Mira',16,NULL,1.79890461361384034161e+09,0,NULL,'The story goes on, part 4.',NULL);
INSERT INTO "messages" VALUES(10,'6dd2d4be14dd','player','purged',11,'Zoë',15,NULL,1.79890461362629556652e+09,0,NULL,'I draw map number 3.',NULL);
INSERT INTO "messages" VALUES(11,'6dd2d4be14dd','character','live',NULL,'Mira',14,NULL,1.79890461362748861314e+09,0,'[11]','Mira admires the maps.',NULL);
INSERT INTO "messages" VALUES(12,'a97e68e91a85','player','live',11,'Zoë',15,NULL,1.79890461439902710908e+09,0,NULL,'I have used up my replies.',NULL);
INSERT INTO "messages" VALUES(13,'a97e68e91a85','player','live',12,'Bob',13,NULL,1.79890461440038681032e+09,0,NULL,'I come in from the rain.',NULL);
INSERT INTO "messages" VALUES(14,'a97e68e91a85','character','writing',NULL,'Mira',8,NULL,1.79890461640330052376e+09,0,NULL,'',NULL);
CREATE TABLE personas (
    member INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL
) STRICT;
INSERT INTO "personas" VALUES(11,'Zoë','A cartographer.');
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
INSERT INTO "pins" VALUES(1,'6dd2d4be14dd',NULL,11,'[]',2,2,NULL);
INSERT INTO "pins" VALUES(2,NULL,2,11,'[]',0,NULL,'Magic is rare.');
INSERT INTO "pins" VALUES(3,'a97e68e91a85',NULL,11,'[11]',0,NULL,'Zoë: I bury the ring under the elm.');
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
INSERT INTO "players" VALUES('6dd2d4be14dd',11,'Alice','playing',NULL,NULL,1);
INSERT INTO "players" VALUES('a97e68e91a85',11,'Alice','playing',NULL,NULL,1);
INSERT INTO "players" VALUES('a97e68e91a85',12,'Bob','playing',NULL,NULL,2);
CREATE TABLE purges (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    batch INTEGER NOT NULL,
    purged_at REAL NOT NULL,
    text TEXT NOT NULL
) STRICT;
INSERT INTO "purges" VALUES(10,1000000000000010,1.79890461438566923134e+09,'I draw map number 3.');
CREATE TABLE recap_authors (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    member INTEGER NOT NULL,
    PRIMARY KEY (session, member)
) STRICT;
INSERT INTO "recap_authors" VALUES('a97e68e91a85',11);
CREATE TABLE selections (
    member INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    character INTEGER REFERENCES entries ON DELETE SET NULL,
    world INTEGER REFERENCES entries ON DELETE SET NULL,
    model TEXT,
    rules TEXT NOT NULL, -- a JSON list of entry ids
    PRIMARY KEY (member, channel)
) STRICT;
INSERT INTO "selections" VALUES(11,2,NULL,NULL,NULL,'[2]');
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
INSERT INTO "sessions" VALUES('6dd2d4be14dd',2,1000000000000000,1000000000000000,11,0,3,4,'openai/fake','[2]','always',1,'medium',NULL,'Keep it raining.',11,'',1,NULL,1214,NULL,1.79890461046402096753e+09,1.79890461362730836865e+09);
INSERT INTO "sessions" VALUES('a97e68e91a85',2,1000000000000012,1000000000000012,11,0,3,4,'openai/fake','[2]','always',1,'medium',NULL,'Keep it raining.',11,'A ring lies under the elm.',0,NULL,0,0.0,1.79890461439638400082e+09,1.79890461640303325656e+09);
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seen INTEGER NOT NULL,
    name_digest TEXT,
    portrait_url TEXT
) STRICT;
INSERT INTO "threads" VALUES(1000000000000000,'6dd2d4be14dd',1000000000000010,NULL,NULL);
INSERT INTO "threads" VALUES(1000000000000012,'a97e68e91a85',1000000000000014,NULL,NULL);
CREATE TABLE tombstones (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus TEXT
) STRICT;
INSERT INTO "tombstones" VALUES(1,NULL);
CREATE UNIQUE INDEX entries_by_name ON entries (kind, folded_name, shelving) WHERE shelving != 'unlisted';
CREATE INDEX entries_listed ON entries (kind, shelving, folded_name, alias, name, author);
CREATE INDEX entries_by_size ON entries (shelving, size);
CREATE INDEX selections_by_character ON selections (character);
CREATE INDEX selections_by_world ON selections (world);
CREATE INDEX sessions_by_use ON sessions (channel, used_at);
CREATE INDEX sessions_by_last_thread ON sessions (last_thread);
CREATE INDEX sessions_by_character ON sessions (character);
CREATE INDEX sessions_by_world ON sessions (world);
CREATE INDEX threads_by_session ON threads (session);
CREATE INDEX messages_by_session ON messages (session, state);
CREATE INDEX messages_by_author ON messages (author, session) WHERE author IS NOT NULL;
CREATE INDEX messages_edited ON messages (session) WHERE editors IS NOT NULL;
CREATE INDEX messages_by_answered ON messages (answers) WHERE answers IS NOT NULL;
CREATE INDEX anchors_by_message ON anchors (message);
CREATE INDEX anchors_by_thread ON anchors (thread);
CREATE INDEX drafts_by_message ON drafts (message);
CREATE INDEX chapters_by_end ON chapters (session, last);
CREATE INDEX chapters_summarised ON chapters (session, last, first) WHERE summary IS NOT NULL;
CREATE INDEX chapters_unwritten ON chapters (session) WHERE summary IS NULL;
CREATE INDEX pins_by_session ON pins (session);
CREATE INDEX pins_by_channel ON pins (channel);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tombstones',1);
INSERT INTO "sqlite_sequence" VALUES('entries',4);
INSERT INTO "sqlite_sequence" VALUES('messages',14);
INSERT INTO "sqlite_sequence" VALUES('pins',3);
INSERT INTO "sqlite_sequence" VALUES('chapters',1);
COMMIT;
PRAGMA user_version = 1;
