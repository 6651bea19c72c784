"""Sessions: starting, setting up, copying and moving them, and who plays in them."""
