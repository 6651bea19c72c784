"""How members read a story's summaries and journal, and correct them."""
