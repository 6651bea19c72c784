BEGIN TRANSACTION;
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER,
    tokens INTEGER NOT NULL
) STRICT;
INSERT INTO "calls" VALUES('b20a5d0edac9d7e7',20820,1,12,388);
CREATE TABLE replies (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, guild, member)
) STRICT;
INSERT INTO "replies" VALUES(20820,1,11,5);
INSERT INTO "replies" VALUES(20820,1,12,2);
CREATE TABLE told (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER NOT NULL,
    PRIMARY KEY (day, guild, member)
) STRICT;
INSERT INTO "told" VALUES(20820,1,11);
CREATE TABLE usage (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    model TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    cost REAL,
    PRIMARY KEY (day, guild, model)
) STRICT;
INSERT INTO "usage" VALUES(20820,1,'openai/fake',1174,40,0,NULL);
COMMIT;
PRAGMA user_version = 1;
