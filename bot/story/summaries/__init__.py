"""Text that a model writes about the story: summaries and recaps."""
