"""SQLite: one file a server, and all the SQL."""
