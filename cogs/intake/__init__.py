"""How what happens in a thread reaches the story."""
