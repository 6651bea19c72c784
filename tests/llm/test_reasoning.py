import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.reasoning import ReasoningFilter, strip_reasoning

REPLIES = {
    "<think>SECRET</think>\n\nCreak.": "Creak.",
    "Creak. <THINKING>SECRET</Thinking>Slam.": "Creak. Slam.",
    "<think>SECRET <think> </thought> SECRET</think>Creak.": "Creak.",
    "<think>SECRET</think>Creak.</think> Slam.": "Creak. Slam.",
    "Creak. <think>SECRET, never closed </thi": "Creak.",
    "I think 1 < 2 <3 <thin ice> <th": "I think 1 < 2 <3 <thin ice> <th",
    "[THINK]SECRET[/THINK]Creak.": "Creak.",
    "<seed:think>SECRET</seed:think>Creak.": "Creak.",
    "<|channel>thought\nSECRET\n<channel|>Creak.<turn|>": "Creak.",
    "<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>Creak.": "Creak.",
    "<|start|>assistant<|channel|>final<|message|>Creak.<|end|>": "Creak.",
    "analysisSECRET.assistantfinalCreak.": "Creak.",
    "Creak.<|im_end|>\n<|im_start|>user\nI go home.": "Creak.",
    "<|im_start|>assistant\nCreak.<|im_start|>assistant\nSlam.": "Creak.",
    "Creak.<|eot_id|><|start_header_id|>user<|end_header_id|>I go.": "Creak.",
    "Creak.</s>": "Creak.",
    "Creak.<|return|>": "Creak.",
    "Creak.</think>\n": "Creak.",
    "HP <s>9</s> 7. [Think] DC 12 [T": "HP <s>9</s> 7. [Think] DC 12 [T",
    "analysis shows a crack.": "analysis shows a crack.",
}


@pytest.mark.parametrize("reply", REPLIES)
def test_only_the_reply_is_left_whole_or_letter_by_letter(reply):
    assert strip_reasoning(reply) == REPLIES[reply]
    thoughts = ReasoningFilter()
    assert all(REPLIES[reply].startswith(thoughts.feed(letter)) for letter in reply)
    assert thoughts.finish(cut_off=False) == REPLIES[reply]


@pytest.mark.parametrize("closer", ["</think>", "[/THINK]", "<|end|><|start|>assistant<|channel|>final<|message|>"])
def test_a_block_that_the_template_opened(closer):
    assert strip_reasoning(f"SECRET{closer}\n\nCreak.") == "Creak."


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(REPLIES)), st.sets(st.integers(0, 130)))
def test_the_result_does_not_depend_on_where_chunks_end(reply, cuts):
    thoughts = ReasoningFilter()
    for start, end in itertools.pairwise([0, *sorted(cuts), None]):
        assert REPLIES[reply].startswith(thoughts.feed(reply[start:end]))
    assert thoughts.finish(cut_off=False) == REPLIES[reply]


@pytest.mark.parametrize(("cut_off", "text"), [(False, "Creak."), (True, "")])
def test_text_withheld_as_a_thought_counts_only_if_the_model_ended_it(cut_off, text):
    thoughts = ReasoningFilter(expect_unopened=True)
    assert thoughts.feed("Creak.") == ""
    assert thoughts.finish(cut_off=cut_off) == text
