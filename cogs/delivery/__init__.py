"""How replies reach Discord: split into messages, sent through webhooks, and paced within the rate limits."""
