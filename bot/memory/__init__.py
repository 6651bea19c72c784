"""Finds the passages of a long text that bear on a post."""
