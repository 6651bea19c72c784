-- Days are counted from 1970, in UTC.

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

-- Kept for the day only.
CREATE TABLE replies (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, guild, member)
) STRICT;

CREATE TABLE limits (
    guild INTEGER PRIMARY KEY,
    member_replies INTEGER,
    server_tokens INTEGER
) STRICT;
