-- Whether a player has chosen a persona in the session, or had a character in the session that it was copied from.
ALTER TABLE players ADD COLUMN has_character INTEGER NOT NULL DEFAULT false;
UPDATE players SET has_character = true
WHERE persona_name IS NOT NULL OR (session, member) IN (SELECT session, member FROM recap_authors);

-- A session holds its own copy of each persona, so that a new default leaves it alone.
UPDATE players SET persona_name = personas.name, persona_description = personas.description
FROM personas WHERE personas.member = players.member AND persona_name IS NULL AND players.name != '';

-- A member saves personas under their names, and one of them may be the default.
ALTER TABLE personas RENAME TO default_personas;
CREATE TABLE personas (
    member INTEGER NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    is_default INTEGER NOT NULL DEFAULT false,
    PRIMARY KEY (member, name)
) STRICT;
CREATE UNIQUE INDEX personas_default ON personas (member) WHERE is_default;
INSERT INTO personas (member, name, description, is_default)
SELECT member, name, description, true FROM default_personas;
DROP TABLE default_personas;
