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

-- The next three are kept for the day only.

-- Calls that are running. One that a crash cuts short stays here, and so goes on counting against the limits.
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER,
    tokens INTEGER NOT NULL
) STRICT;

-- Who has been told of a limit.
CREATE TABLE told (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER NOT NULL,
    PRIMARY KEY (day, guild, member)
) STRICT;

CREATE TABLE replies (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    member INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, guild, member)
) STRICT;
