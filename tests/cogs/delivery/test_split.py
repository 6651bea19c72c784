import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogs.delivery.split import split

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
MARKUP = ["*", "**", "***", "_", "__", "||", "~~", "`", "``", "```", "```py\n", "\\"]
PIECES = [*MARKUP, " ", "  ", "\n", "\n\n", "\t", ". ", "。", "word", "雨", "é", "👩‍👩‍👧", "7", " " * 90, "x" * 90]
noise = st.lists(st.sampled_from(PIECES), min_size=20, max_size=150).map("".join) | st.text(max_size=300)
limits = st.integers(100, 160)
words = st.lists(st.sampled_from(["rain", "falls.", "雨が降る", "a\nb", "on\n\nand"]), min_size=1, max_size=40).map(
    " ".join
)


def contents(text, limit=100, **options):
    return [part.content for part in split(text, limit, **options)]


@seeded
@given(noise, limits, st.booleans())
def test_parts_fit_and_cover_the_text(text, limit, growing):
    parts = split(text, limit, growing=growing)
    assert "".join(text[part.start : part.stop] for part in parts) == (text if text.strip() else "")
    for part in parts:
        source = text[part.start : part.stop].strip()
        assert source
        assert source in part.content
        assert len(part.content) <= limit


@seeded
@given(noise, limits, st.floats(0, 1))
def test_earlier_parts_stay_as_the_text_grows(text, limit, share):
    earlier = split(text[: int(len(text) * share)], limit, growing=True)[:-1]
    assert split(text, limit)[: len(earlier)] == earlier


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["*", "**", "||", "~~", "_", "```\n"]), words), min_size=1, max_size=4), limits
)
def test_every_word_keeps_its_markup(spans, limit):
    def styled(text):
        """Each letter, with the mark that encloses it."""
        letters, inside = [], None
        for is_mark, run in itertools.groupby(text, lambda character: character in "*|~_`"):
            run = "".join(run)
            if is_mark:
                assert inside in (None, run)
                inside = None if inside else run
            else:
                letters += [(letter, inside) for letter in run if not letter.isspace()]
        assert inside is None
        return letters

    text = " and ".join(mark + span + mark[::-1] for mark, span in spans)
    assert [letter for part in contents(text, limit) for letter in styled(part)] == styled(text)


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        ("The door opens on the long hall of the old inn.", "\n\n", "Rain.\nIt falls. And falls on all the roofs."),
        ("The door opens on the long hall of the old inn", "\n", "Rain. It falls. And falls on all the roofs."),
        ('She says, "The door opens on the hall of the inn."', " ", "Rain falls and falls on all of the roofs"),
        ("雨" * 50 + "。」", "", "風、" * 30),
        ("word " * 14 + "word", " ", "unbreakable words"),
    ],
)
def test_the_best_break_is_taken(first, gap, second):
    assert contents(first + gap + second) == [first, second]


def test_text_without_breaks_is_cut_between_whole_characters():
    family = "👩‍👩‍👧"
    parts = contents(family * 60)
    assert "".join(parts) == family * 60
    assert not any(part.replace(family, "") for part in parts)


def test_nested_markup_is_closed_and_reopened_in_order():
    assert contents("||*" + "Rain falls on the roofs. " * 4 + "Done*||") == [
        "||*Rain falls on the roofs. Rain falls on the roofs.*||",
        "||*Rain falls on the roofs. Rain falls on the roofs. Done*||",
    ]


def test_code_keeps_its_language_indentation_and_stars():
    line = "    area = width *height\n"
    assert contents(f"```py\n{line * 4}```") == [f"```py\n{line * 2}```"] * 2


@pytest.mark.parametrize("plain", ["2*3", "a * b", "snake_case", r"\*star", "^_^", "`*`", "https://a.b/_c", "Hi~~!"])
def test_what_only_looks_like_markup_is_left_alone(plain):
    text = f"{plain} {'and so on ' * 12}end"
    assert " ".join(contents(text, growing=True)) == text


def test_open_markup_is_closed_only_while_the_text_grows():
    assert contents("It was ||the butler", growing=True) == ["It was ||the butler||"]
    assert contents("It was ||the butler") == ["It was ||the butler"]
