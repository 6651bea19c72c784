import pytest

from bot.sentences import ends_sentence, is_question, sentences


@pytest.mark.parametrize(
    "marked",
    [
        '*He nods.* |"Is it 3.5 miles?" |Yes\n|Ask Mr. J. Reed. |So did I. |Well; perhaps',
        "剑在哪里？！|「不知道。」|走吧",
        "तलवार कहाँ है? |वह चक्की के नीचे है। |चलो",
        "أين السيف؟ |تحت الطاحونة. |هيا",
        "Πού είναι το σπαθί; |Κάτω από τον μύλο.",
        "ดาบอยู่ที่ไหนครับ |อยู่ใต้โรงสี ของ ลุง  |ไปกันเถอะ",
    ],
)
def test_sentences_end_where_marked(marked):
    assert sentences(marked.replace("|", "")) == [sentence.strip() for sentence in marked.split("|")]


def test_an_end_is_told_from_a_break():
    assert all(map(ends_sentence, ['"Go!"', "*Sits.*", "走吧。", "चलो।", "أين؟"]))
    assert not any(map(ends_sentence, ["and then", "Ask Mr.", "well;", ""]))


def test_questions_are_told_in_any_script():
    assert all(map(is_question, ['"Why?"', "哪里？", "أين؟", "Πού είναι;"]))
    assert not any(map(is_question, ["Why not.", "well;"]))
