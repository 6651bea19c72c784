"""Keeps keys out of the log."""

import logging
import os
import re
from urllib.parse import quote

from bot.settings import Settings

MASK = "[redacted]"
SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)", re.IGNORECASE)
SHORTEST_SECRET = 8  # shorter values, such as a local server's "none", are ordinary words
# Secrets that no setting holds: a webhook's or an interaction's token in its address, and a password in a URL.
IN_ADDRESS = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w.-]+|(://[^/\s:@]*:)[^/\s@]+(?=@)")


class RedactingFormatter(logging.Formatter):
    """Masks the finished line, traceback included. Make it after `.env` has been loaded into the environment."""

    def __init__(self, settings: Settings, fmt: str | None = None, datefmt: str | None = None) -> None:
        super().__init__(fmt, datefmt)
        values = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
        values += [secret.get_secret_value() for secret in (settings.discord_token, settings.api_key) if secret]
        secrets = {value.strip() for value in values if len(value.strip()) >= SHORTEST_SECRET}
        # The longest go first, as one may hold another.
        self._secrets = sorted(secrets | {quote(secret, safe="") for secret in secrets}, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, MASK)
        return IN_ADDRESS.sub(rf"\1\2{MASK}", line)
