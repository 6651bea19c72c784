-- A JSON list with one name for each take, if they are not all by the same character.
ALTER TABLE messages ADD COLUMN take_speakers TEXT;
