-- The files of a post, so that an edit or a proxy's copy can keep what was seen in them. No file is stored.
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    key INTEGER NOT NULL, -- the front end's id for it
    state TEXT NOT NULL,
    revision INTEGER NOT NULL, -- of the server's changes, when the post's text was last put together
    label TEXT NOT NULL, -- what stands for it in the text that the front end gives
    description TEXT -- what stands there instead in the stored text
) STRICT;
CREATE INDEX attachments_by_message ON attachments (message);
