"""What a model is sent for a reply. Nothing here writes to the database."""
