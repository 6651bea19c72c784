"""Other apps' chat logs. Each reader gives a `Chat`, which `chat.py` turns into a story."""
