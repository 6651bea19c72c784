"""The engine: sessions, turns, prompts, chapters, privacy and spending. It knows nothing of Discord."""
