import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.reasoning import ThoughtFilter

REPLIES = {
    "<think>SECRET</think>\n\nCreak.": "Creak.",
    "Creak. <THINKING>SECRET</Thinking>Slam.": "Creak. Slam.",
    "<think>SECRET <think> </thought> SECRET</think>Creak.": "Creak.",
    "<think>SECRET</think>Creak.</think> Slam.": "Creak. Slam.",
    "Creak. <think>SECRET, never closed </thi": "Creak.",
    "I think 1 < 2 <3 <thin ice> <th": "I think 1 < 2 <3 <thin ice> <th",
}


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(REPLIES)), st.sets(st.integers(0, 60)))
def test_the_result_does_not_depend_on_where_chunks_end(reply, cuts):
    thoughts = ThoughtFilter()
    for start, end in itertools.pairwise([0, *sorted(cuts), None]):
        assert REPLIES[reply].startswith(thoughts.feed(reply[start:end]))
    assert thoughts.finish(cut_off=False) == REPLIES[reply]


@pytest.mark.parametrize(("cut_off", "text"), [(False, "Creak."), (True, "")])
def test_text_withheld_as_a_thought_counts_only_if_the_model_ended_it(cut_off, text):
    thoughts = ThoughtFilter(expect_unopened=True)
    assert thoughts.feed("Creak.") == ""
    assert thoughts.finish(cut_off=cut_off) == text
