-- Proxied posts whose member is unknown, until someone is seen to post under that name.
CREATE INDEX messages_unclaimed ON messages (session, speaker) WHERE author IS NULL AND role = 'player';
