from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.library import macros


def expand(text, **given):
    return macros.expand(text, **{"char": "Ida", "user": "Bo", "seed": "s"} | given)


def outcomes(text, **given):
    return {expand(text, seed=str(seed), **given) for seed in range(150)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{char}} {{CHAR}} {{ Char }} <BOT> <char>", "Ida Ida Ida Ida Ida"),
        ("{{user}} <USER> {{{user}}}", "Bo Bo {Bo}"),
        ("a{{// note}}{{comment: b}}{{hidden_key:c}}{{noop}}d", "ad"),
        ("a{{// two\nlines on {{char}} and {braces} }}b", "ab"),
        ("a{{newline}}b", "a\nb"),
        ("a \r\n\n{{// gone}}{{trim}}\n\nb\n", "a b\n"),
        ("a{{roll:lots}}{{roll:0}}{{roll:999d6}}b", "ab"),
        ("<START>\nfirst<start>second\n<Start>\n{{char}}", "first\n\nsecond\n\nIda"),
    ],
)
def test_macros(text, expected):
    assert expand(text) == expected


@pytest.mark.parametrize("text", ["{{odd}}", "{{random}}", "{{rolling:6}}", "{{char", "{{// open", "a < b }}", "<b>"])
def test_anything_else_stays_as_written(text):
    assert expand(text) == text


@pytest.mark.parametrize("name", ["{{char}}", "<START>", "{{trim}}", "a,b::c", r"\1\g<0>"])
def test_a_name_stays_text(name):
    assert expand("{{user}}!", user=name) == f"{name}!"
    assert outcomes("{{random:{{user}},x}}", user=name) == {name, "x"}


def test_only_the_first_original_is_filled():
    assert expand("{{original}} then{{original}}", original="Be {{char}}") == "Be {{char}} then"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{random:a, b,c}}", {"a", "b", "c"}),
        ("{{Random::a,b::c}}", {"a,b", "c"}),
        (r"{{pick:a\,b,c}}", {"a,b", "c"}),
        ("{{pick::a::}}", {"a", ""}),
        (r"{{random:a,{{pick:b\,c,{{char}}}}}}", {"a", "b,c", "Ida"}),
        ("{{roll:3}}", {"1", "2", "3"}),
        ("{{roll:D3}}", {"1", "2", "3"}),
        ("{{roll 2d2+1}}", {"3", "4", "5"}),
        ("{{random:a,b}}{{random:a,b}}", {"aa", "ab", "ba", "bb"}),
    ],
)
def test_chance_gives_every_outcome_and_no_other(text, expected):
    assert outcomes(text) == expected


def test_a_seed_always_gives_the_same_draws_for_a_text():
    text = "{{roll:1000000}} {{random:a,b,c,d,e,f}} " * 5
    assert expand(text) == expand(text) != expand(text, seed="other")
    assert expand("{{roll:1000000}} a").split()[0] != expand("{{roll:1000000}} b").split()[0]


@pytest.mark.parametrize("unit", ["{{", "{{//", "{{random:", "{{// {{a}}", "{{ ", "\n", "{{roll {"])
def test_unclosed_macros_do_not_stall_it(unit):
    text = "{{" + unit * 50_000
    assert expand(text) == text


def test_deep_nesting_does_not_overflow_the_stack():
    assert "x" in expand("{{random:" * 5000 + "x" + "}}" * 5000)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["{{", "}}", "{", "random:", "roll:", "//", ",", "::", "trim", "6", "²", "\ud800"])))
def test_any_jumble_leaves_the_text_around_it_alone(parts):
    result = expand(f"{{{{char}}}} {''.join(parts)} end")
    assert result.startswith("Ida ")
    assert result.endswith(" end")


def test_example_blocks():
    assert macros.example_blocks("<START>\r\na: 1\nb: 2<start> c: 3\n<START>\n") == ["a: 1\nb: 2", "c: 3"]
    assert macros.example_blocks("no marker") == ["no marker"]
    assert macros.example_blocks(" \n") == []


STORY = macros.Macros(
    char="Ida", user="Bo", seed="s", now=datetime(2031, 3, 2, 15, 4, tzinfo=UTC), texts={"scenario": "A {{char}} hill"}
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{sub}} {{obj}} {{poss}} {{poss_p}} {{ref}}", "they them their theirs themselves"),
        ("{{time}}, {{weekday}}, {{Date}}", "3:04 PM, Sunday, March 2, 2031"),
        ("{{isodate}} {{isotime}} {{time_UTC-5}}", "2031-03-02 15:04 10:04 AM"),
        ("{{datetimeformat [Day] Do MMM, h a}}", "Day 2nd Mar, 3 pm"),
        ('{{scenario}}{{lastMessage}} {{group}} {{reverse:ab}}{{banned "x"}}', "A {{char}} hill Ida ba"),
        ("{{setvar::mood::cross}}{{char}} is {{getvar::mood}}{{getvar::unset}}.", "Ida is cross."),
        ("{{setglobalvar::who::{{user}}}}{{addglobalvar::who::!}}{{getglobalvar::who}}", "Bo!"),
        ("{{incvar::n}} {{addvar::n::2.5}}{{decvar::n}}", "1 2.5"),
    ],
)
def test_macros_of_the_story(text, expected):
    assert STORY.expand(text) == expected


def test_a_variable_set_in_one_text_is_read_in_another_and_counted_once():
    counter = "{{setvar::mood::cross}}{{incvar::day}}"
    knowing = STORY.with_variables_of([counter])
    assert [knowing.expand(text) for text in ("{{getvar::mood}}", counter, counter)] == ["cross", "1", "1"]


def test_a_variable_cannot_grow_without_end():
    text = "{{setvar::a::x}}" + "{{setvar::a::{{getvar::a}}{{getvar::a}}}}{{getvar::a}}" * 100
    assert 0 < len(STORY.expand(text)) <= macros.INSERTED_CHARACTERS


@pytest.mark.parametrize(("text", "count"), [("{{random:a,b}}", 2), ("{{roll:2}}", 2), ("{{pick:a,b}}", 1)])
def test_each_turn_draws_anew_except_for_a_pick(text, count):
    assert len({replace(STORY, turn_seed=str(turn)).expand(text) for turn in range(30)}) == count
