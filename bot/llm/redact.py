"""Keeps keys out of the log and out of `doctor`'s report."""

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
# A provider may quote part of a key, or a gateway its own key, so the usual forms of keys are masked too.
LIKE_A_KEY = re.compile(r"\b(?:sk-|gsk_|xai-|hf_|AIza|Bearer )[\w*.-]{8,}")


class Redactor:
    """Masks the secrets in a text. Make it after `.env` has been loaded into the environment."""

    def __init__(self, settings: Settings) -> None:
        values = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
        values += [secret.get_secret_value() for secret in (settings.discord_token, settings.api_key) if secret]
        secrets = {value.strip() for value in values if len(value.strip()) >= SHORTEST_SECRET}
        secrets |= {quote(secret, safe="") for secret in secrets}
        # The longest go first, as one may hold another.
        self._secrets = sorted(secrets, key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        text = IN_ADDRESS.sub(rf"\1\2{MASK}", text)
        return LIKE_A_KEY.sub(MASK, text)


class RedactingFormatter(logging.Formatter):
    """Masks the secrets in each finished line of the log, traceback included."""

    def __init__(self, settings: Settings, fmt: str | None = None, datefmt: str | None = None) -> None:
        super().__init__(fmt, datefmt)
        self._redactor = Redactor(settings)

    def format(self, record: logging.LogRecord) -> str:
        return self._redactor.redact(super().format(record))
