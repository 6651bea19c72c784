-- A member's own words on how a subject of the journal stands.
CREATE TABLE sheets (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL, -- the subject, as it is compared
    subject TEXT NOT NULL,
    author INTEGER NOT NULL,
    since INTEGER NOT NULL, -- the story's last message when it was written
    witnesses TEXT, -- for one carried from an earlier session: a JSON list of the cast members who know it
    text TEXT NOT NULL,
    PRIMARY KEY (session, key)
) STRICT;

-- Journal lines that were struck out. They are known by digests, so no words are kept.
CREATE TABLE strikes (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message INTEGER NOT NULL,
    subject TEXT NOT NULL,
    fact TEXT NOT NULL,
    spared TEXT -- a JSON list of digests
) STRICT;
CREATE INDEX strikes_by_session ON strikes (session);
