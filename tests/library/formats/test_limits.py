"""Small files that would cost much, and the large ones that people really bring."""

import pytest

from bot.errors import BadFileError
from bot.library.formats.read import read_entry
from tests.library.formats.files import card, dumped


def book(entries, keys, key="rock"):
    return {
        "entries": [
            {"content": "Lore.", "keys": [f"{key} {entry} {number}" for number in range(keys)]}
            for entry in range(entries)
        ]
    }


COSTLY_ENTRIES = {
    "too many lore keys:": book(2, 30_000),
    "too many lore keys that hold a macro": book(40, 30, "{{char}}"),
    "lore key is too long": book(1, 1, "a" * 3000),
    "too many rolls and choices in this character": card(description="{{ \n\vROLL:100d6}}" * 2000),
    "too many rolls and choices in this rule": {"name": "Dice", "prompt": "{{pick:a,b}}" * 50},
    "rule is too long": {"name": "Long", "prompt": "Obey. " * 10_000},
}


@pytest.mark.parametrize("cause", COSTLY_ENTRIES)
def test_an_entry_that_would_slow_every_turn_is_refused(cause):
    with pytest.raises(BadFileError, match=cause):
        read_entry(dumped(COSTLY_ENTRIES[cause]), "a.json", None)


def test_a_very_large_real_book_imports():
    assert len(read_entry(dumped(book(2000, 12)), "a.json", None).entry.entries) == 2000
