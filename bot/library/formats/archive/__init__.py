"""Threadbard's own archive: a zip that holds a whole story, or one stretch of a story too large for one file.

Indexes always count from the start of the whole story, so stretches join by laying their lines end to end.
"""
