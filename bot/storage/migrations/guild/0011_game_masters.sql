-- A player, or a game master.
ALTER TABLE players ADD COLUMN role TEXT NOT NULL DEFAULT 'player';

-- Rolls were stored as events, like imported narration. They are told apart by their form.
UPDATE messages SET role = 'roll'
WHERE role = 'event' AND author IS NOT NULL AND speaker = '' AND text GLOB '* rolls *d*: *[[]*]* = *[0-9]';

-- A title that a member has given. Without one, the first post is the title.
ALTER TABLE sessions ADD COLUMN chosen_title TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN title_author INTEGER;

-- The front end's message that says whom a round is waiting for.
ALTER TABLE threads ADD COLUMN round_line INTEGER;

-- It has a table of its own so that nothing which reads or copies a session gets it along with the rest.
CREATE TABLE secrets (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    author INTEGER NOT NULL,
    writers TEXT NOT NULL, -- a JSON list of the members whose words it holds
    text TEXT NOT NULL
) STRICT;
