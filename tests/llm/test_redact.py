import logging

import pytest

from bot.llm.redact import RedactingFormatter
from bot.settings import Settings


@pytest.fixture
def formatted(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "provider/secret\n")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "provider/secret-and-more")
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    monkeypatch.setenv("THREADBARD_DAILY_TOKENS", "10000000")
    formatter = RedactingFormatter(Settings(discord_token="discord-secret", api_key="server-secret"))
    return lambda **record: formatter.format(logging.makeLogRecord(record))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("discord-secret, server-secret", "[redacted], [redacted]"),
        ("provider/secret-and-more ?key=provider%2Fsecret", "[redacted] ?key=[redacted]"),
        ("POST /webhooks/12/aB-c_d/messages/3", "POST /webhooks/12/[redacted]/messages/3"),
        ("http://me:hunter2@host:80/v1", "http://me:[redacted]@host:80/v1"),
        ("none of 10000000 at http://host:80/v1", "none of 10000000 at http://host:80/v1"),
    ],
)
def test_masks_secrets_and_nothing_else(formatted, line, expected):
    assert formatted(msg="%s", args=(line,)) == expected


def test_masks_a_traceback_and_its_causes(formatted):
    error = RuntimeError("server-secret")
    error.__cause__ = ValueError("provider/secret")
    text = formatted(msg="Failed", exc_info=(RuntimeError, error, None))
    assert "ValueError: [redacted]" in text
    assert "RuntimeError: [redacted]" in text
