"""Which part of a post belongs to the story."""

import pytest

from bot.table_talk import story_text

TALK = [
    *("", " \n", "// brb", "  ／／ 離席", "((brb", "((brb))", "（（離席", "（（離席））", "OOC: hi", "ooc：好"),
    *("[OOC: hi]", "[ooc: unclosed", "(ooc: hi)", "(OOC: back (soon))", "(ooc: sorry :) one moment)", "(ooc: hi :))"),
    *("*((brb))*", "((one)) ((two))", "((one)) // two", "// one ((two)) three", "pk;list", "TUL!help"),
    *("!r 1d20", "!r 1d6!", "!check stealth", "!help", "!Roll d20", "!2d6+1", ".r 1d20", "?roll 2d6"),
]
POSTS = [
    *("!!! Run!", "! A trap.", "!What was that?", "!hola amigo!", "!hola!", "¡Hola!", "...roll over.", "/roll 1d20"),
    *("(She waits.)", "[She waits.]", "Ooch: my foot.", "See https://example.org//map", "I sigh :(( and go."),
    *("I nod (slowly (very)).", "Two\n\n\nlines  stay. "),
]


@pytest.mark.parametrize("text", TALK)
def test_table_talk_is_left_out(text):
    assert story_text(text) == ""


@pytest.mark.parametrize("text", POSTS)
def test_a_post_stays_as_it_is(text):
    assert story_text(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("((back)) I draw.", "I draw."),
        ("I draw ((at last)) my sword ((the big (old) one)).", "I draw my sword."),
        ("I draw ((lol :)))", "I draw"),
        ("I draw ((hm))slowly.", "I draw slowly."),
        ("I draw.\n\n((two\nlines))\n\nI strike.", "I draw.\n\nI strike."),
        ("[OOC: see [1]] I draw. (ooc: sorry) I wait (a while).", "I draw. I wait (a while)."),
        ("剣を抜く（（遅れてごめん））。", "剣を抜く。"),
    ],
)
def test_a_closed_aside_is_left_out_and_the_rest_counts(text, kept):
    assert story_text(text) == kept
