from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.tokens import clip_tokens, count_tokens


def test_dense_scripts_are_not_undercounted():
    assert count_tokens("龍が門を開けた。" * 10) >= 80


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
