"""Finds chunks by the words that they hold."""
