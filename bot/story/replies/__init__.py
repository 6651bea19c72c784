"""Deciding when a reply is written, writing it and showing it."""
