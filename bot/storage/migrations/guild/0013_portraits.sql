-- Each of a cast has a portrait of their own: a link to a picture in the session's thread.
ALTER TABLE cast_members ADD COLUMN portrait_url TEXT;
UPDATE cast_members SET portrait_url = (
    SELECT threads.portrait_url FROM threads JOIN sessions ON sessions.thread = threads.id
    WHERE sessions.id = cast_members.session
) WHERE place IN (SELECT min(place) FROM cast_members GROUP BY session);
ALTER TABLE threads DROP COLUMN portrait_url;
