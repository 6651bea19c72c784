"""How messages enter the story, change and leave it."""
