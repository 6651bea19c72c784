-- Calls that a member caused, and that were paid for but gave no text.
ALTER TABLE replies ADD COLUMN unanswered INTEGER NOT NULL DEFAULT 0;

-- The part of `usage` that went on backlogs, such as the summaries of an import. It is kept for the day only.
CREATE TABLE backlogs (
    day INTEGER NOT NULL,
    guild INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (day, guild)
) STRICT;
