"""Calls to language models. `models.Models` is the way in, and no other package imports litellm."""
