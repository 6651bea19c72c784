-- The worlds whose lore a session adds to its own world's, as a JSON list of entry ids.
ALTER TABLE sessions ADD COLUMN attached_worlds TEXT NOT NULL DEFAULT '[]';
ALTER TABLE selections ADD COLUMN attached_worlds TEXT NOT NULL DEFAULT '[]';
