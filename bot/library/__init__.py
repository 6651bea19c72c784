"""Characters, worlds, rules and lore, and the files that they come in."""
