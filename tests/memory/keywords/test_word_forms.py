import pytest

from bot.memory.keywords.languages import language_of
from bot.memory.keywords.names import is_named
from bot.memory.keywords.word_forms import mentions


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("Москва", "Мы едем из Москвы."),
        ("Красная площадь", "Я стою на Красной площади."),
        ("Haus", "Ich stehe vor der Tür des Hauses und warte."),
        ("espada", "Hay dos espadas en el suelo, pero no son las suyas."),
        ("kılıç", "Ben de bu kılıçları onun için aldım."),
        ("miecz", "To jest to, co zrobił swoim mieczem."),
        ("talo", "Hän on nyt talossa, mutta minä en ole."),
        ("δράκος", "Είδα τον δράκο."),
        ("سيف", "أين السيف؟"),
        ("तलवार", "तलवारों को उठाओ।"),
        ("ירושלים", "אני בירושלים"),
        ("蜂蜜", "我想买蜂蜜。"),
        ("서울", "서울에서 왔어요"),
        ("bee", "The bees are out."),
    ],
)
def test_a_key_is_found_in_its_other_forms(key, text):
    assert mentions(text, key, language_of(text))


@pytest.mark.parametrize(
    ("key", "text"),
    [("кот", "Дом, который я построил."), ("cat", "We cater to that category."), ("!", "Oh!"), ("राम", "आराम करो।")],
)
def test_a_key_is_not_found_inside_another_word(key, text):
    assert not mentions(text, key, language_of(text))


@pytest.mark.parametrize(
    ("name", "text", "called"),
    [
        ("Мира", "Я отдаю ключ Мире.", True),
        ("Мира", "мира, иди сюда", True),
        ("Мира", "Всё в мире спокойно.", False),
        ("Ян", "Какой пьяный!", False),
        ("Νίκος", "Έλα εδώ, Νίκο.", True),
        ("Marta", "Daję to Marcie i mówię, że jest dla Marty.", True),
        ("Hope", "Hoping for the best.", False),
        ("The Old Queen", "Is the queen's horse here?", True),
        ("The Old Queen", "The horse is here.", False),
        ("Mira", "我问Mira一个问题", True),
        ("小梅", "我问小梅一个问题", True),
    ],
)
def test_a_name_calls_in_its_forms_and_no_other_word_does(name, text, called):
    assert is_named(text, name, language_of(text)) == called
