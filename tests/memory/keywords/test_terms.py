import pytest

from bot.memory.keywords.terms import Vocabulary


@pytest.mark.parametrize(
    "forms",
    [
        "paint painted Painting paints",
        "Borin BORIN Borin's *Borin*, Ｂｏｒｉｎ",
        "hide hid hidden hiding",
        "wolf wolves",
        "Don Don’s",
        "Will Will's",
        "Иван Ивана Ивану Иваном Иване",
        "Мария Марии Марию Марией",
        "Пётр Петра Петром",
        "Павел Павла Павлу",
        "Достоевский Достоевского Достоевскому",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    terms = Vocabulary("english").terms(forms)
    assert len(terms) == len(forms.split())
    assert len(set(terms)) == 1


def test_small_words_are_no_terms():
    assert not Vocabulary("english").packed("I don't, and she won’t: it's what they'd do.")
