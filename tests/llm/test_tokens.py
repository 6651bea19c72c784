import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.tokens import clip_tokens, count_tokens, updated_rate


def test_dense_scripts_are_not_undercounted():
    assert count_tokens("龍が門を開けた。" * 10) >= 80


def test_greek_costs_little_more_than_english():
    greek = count_tokens("Έκρυψα το σπαθί του παππού μου κάτω από τον παλιό μύλο. " * 10)
    assert greek < 2 * count_tokens("I hid my grandfather's sword beneath the old mill. " * 10)


@pytest.mark.parametrize(
    ("rate", "counted", "reported", "expected"),
    [(1, 1000, 1850, 1.9), (1.9, 1000, 1780, 1.9), (1.9, 1000, 1200, 1.2), (1, 1000, 20, 1), (1.5, 100, 900, 1.5)],
)
def test_the_rate_follows_the_model_without_wavering(rate, counted, reported, expected):
    assert updated_rate(rate, counted, reported) == expected


def test_special_tokens_and_long_runs_are_plain_text():
    assert count_tokens("<|endoftext|>") > 1
    assert count_tokens("a" * 100_000) == 25_000


@settings(derandomize=True, deadline=None)
@given(st.text(), st.integers(0, 30))
def test_a_clipped_text_is_a_prefix_within_the_limit(text, limit):
    clipped = clip_tokens(text, limit)
    assert text.startswith(clipped)
    assert count_tokens(clipped) <= limit
    assert clipped == text or count_tokens(text) > limit
