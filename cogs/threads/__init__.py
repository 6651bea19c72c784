"""Discord's threads: finding them, posting in them, and who may be in them."""
