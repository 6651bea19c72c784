-- How many tokens the session's model counted in its last prompt, for each one that we counted.
ALTER TABLE sessions ADD COLUMN token_rate REAL NOT NULL DEFAULT 1;
