"""Which lore entries a conversation calls for, and which of those fit. `book` and `budget` are the way in."""
