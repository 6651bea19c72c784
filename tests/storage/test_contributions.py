import pytest

from bot.storage.contributions import _digest, _without


@pytest.mark.parametrize("stored", [['"Run!" she said.'], ['"Run!"', "she said."]], ids=["schema 1", "today"])
def test_a_contribution_is_struck_however_it_was_cut_into_sentences(stored):
    body = {"lore": 'It rains. "Run!" she said. It stops.'}
    assert _without(body, set(map(_digest, stored)))["lore"].split() == ["It", "rains.", "It", "stops."]
