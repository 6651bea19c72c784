"""Finds chunks by their meaning, with embeddings that are kept in Chroma."""
