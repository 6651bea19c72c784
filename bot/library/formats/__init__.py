"""Reads and writes the files that roleplayers own. `read` and `write` are the way in."""
