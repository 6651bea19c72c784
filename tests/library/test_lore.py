from functools import partial
from random import Random

import pytest

from bot.library import macros
from bot.library.entries import Logic, LoreEntry
from bot.library.lore import RECURSION_STEPS, Lorebook, within_budget
from bot.llm.tokens import count_tokens

expand = partial(macros.expand, char="Ida", user="Bo", seed="s")


def entry(*keys, content="lore", **fields):
    return LoreEntry(keys=keys, content=content, **fields)


def triggered(entries, *messages):
    return Lorebook(entries).triggered(messages, expand)


@pytest.mark.parametrize(
    ("key", "text", "fires"),
    [
        ("AI", "We drove to Maine", False),
        ("AI", "In Maine, the ai's awake", True),
        ("Mira", "_Mira_ waves", True),
        ("caf", "the café", False),
        ("café", "at the CAFÉ, later", True),
        ("café", "at the cafe\u0301", True),
        ("北京", "我想去北京看看", True),
        ("AI", "这个AI很好", True),
        ("дракон", "Я вижу Дракона", True),
        ("#hello", "say #hello there", True),
        ("#hello", "say #helloween", False),
        ("C++", "I write C++ daily", True),
        ("a.c", "abc", False),
        ("red dragon", "two red dragons", True),
        ("king's", "the king’s men", True),
        (" ", "any text", False),
        ("{{char}}", "Hello, Ida", True),
        ("{{char}}", "Idaho", False),
        ("{{noop}}", "any text", False),
        ("/drag(on|oness)/", "snapdragons", True),
        ("/dragon/", "Dragon", False),
        ("/dragon/gi", "Dragon", True),
        ("/^b.c/ms", "a\nb\nc", True),
        (r"/(?<year>\d{4})\/\d{2}/", "in 1931/01", True),
        ("/{{user}}'s (axe|bow)/", "Bo's bow", True),
        ("/(unclosed/", "see /(unclosed/ here", True),
        ("/usr/bin", "usr", False),
    ],
)
def test_keys(key, text, fires):
    assert bool(triggered([entry(key)], text)) is fires


def test_case_and_word_settings():
    exact, partly = entry("Rose", case_sensitive=True), entry("rose", whole_words=False)
    assert triggered([exact, partly], "Rose") == [exact, partly]
    assert triggered([exact, partly], "a rose") == [partly]
    assert triggered([exact, partly], "Rosemary") == [partly]


def test_an_entry_goes_in_once_and_only_if_it_is_usable():
    always, keyed = entry("a", constant=True), entry("a", "b")
    unusable = [entry("a", enabled=False), entry(constant=True, enabled=False), entry("a", content=" "), entry()]
    book = Lorebook([always, keyed, *unusable])
    assert book.constant == [always]
    assert book.triggered(["a b", "b a"], expand) == [keyed]
    assert book.triggered([], expand) == []


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        (Logic.ANY, [False, True, True]),
        (Logic.NOT_ALL, [True, True, False]),
        (Logic.NONE, [True, False, False]),
        (Logic.ALL, [False, False, True]),
    ],
)
def test_secondary_keys(logic, expected):
    book = [entry("gate", secondary_keys=("red", "old"), logic=logic)]
    assert [bool(triggered(book, text)) for text in ("gate", "red gate", "old red gate")] == expected
    assert not triggered(book, "old red wall")
    assert triggered([entry("gate", logic=logic)], "gate")


@pytest.mark.parametrize(("depth", "expected"), [(None, "bc"), (0, ""), (1, "c"), (50, "abc")])
def test_scan_depth(depth, expected):
    book = [*(entry(key, scan_depth=depth) for key in "abc"), entry("z", scan_depth=9)]
    assert "".join(found.keys[0] for found in triggered(book, "a", "b", "c")) == expected


@pytest.mark.parametrize("constant", [False, True])
def test_chance_is_drawn_once_a_turn(constant):
    echo = entry("a", content="a")
    sometimes, never = entry("a", probability=30, constant=constant), entry("a", probability=0, constant=constant)
    book = Lorebook([echo, sometimes, never], Random(1))
    found = [found for _ in range(500) for found in book.triggered(["a"], expand)]
    assert 120 < found.count(sometimes) < 180
    assert never not in found
    assert book.constant == []


def test_recursion_follows_mentions_and_survives_a_loop():
    first, second, third = entry("a", content="b"), entry("b", content="{{char}}"), entry("Ida", content="a")
    assert triggered([third, second, first], "a") == [first, second, third]


def test_recursion_flags():
    assert len(triggered([entry("a", content="b", prevent_recursion=True), entry("b")], "a")) == 1
    book = [entry("a", content="b"), entry("b", exclude_recursion=True)]
    assert triggered(book, "a") == book[:1]
    assert triggered(book, "a b") == book


def test_constants_and_hidden_keys_feed_recursion_but_comments_do_not():
    book = [entry(content="a {{hidden_key:b}} {{// c}}", constant=True), entry("a"), entry("b"), entry("c")]
    assert triggered(book, "nothing") == book[1:3]


def test_lore_can_supply_a_secondary_key():
    book = [entry("a", content="b"), entry("a", secondary_keys=("b",))]
    assert triggered(book, "a") == book


def test_recursion_ends_in_a_large_book():
    chain = [entry(f"place{number}", content=f"Next is place{number + 1}.") for number in range(2000)]
    assert triggered(chain, "Go to place150") == chain[150 : 151 + RECURSION_STEPS]


def test_a_runaway_regex_does_not_keep_other_keys_from_firing():
    book = [entry("/(a|aa)+$/"), entry("/dra.on/"), entry("dragon")]
    assert triggered(book, "a" * 200 + "! dragon") == book[1:]
    assert triggered([book[0]] * 2000 + book[2:], "a" * 200 + "! dragon") == book[2:]


@pytest.mark.parametrize(
    "pattern", ["(a{60000}){60000}", "(?x)a{9 999 999 999}", "(" * 40 + "a" + ")+" * 40, "(" * 900 + "a" + ")" * 900]
)
def test_a_regex_too_large_to_compile_is_text(pattern):
    book = [entry(f"/{pattern}/")]
    assert triggered(book, "aaa") == []
    assert triggered(book, f"/{pattern}/") == book


def test_higher_order_claims_the_budget_and_lower_order_stands_first():
    entries = [entry(content=f"{{{{char}}}} knows fact {order}.", order=order) for order in (2, 3, 1)]
    budget = 2 * count_tokens("Ida knows fact 1.")
    kept = within_budget(entries, budget, expand)
    assert [found.content for found in kept] == ["Ida knows fact 2.", "Ida knows fact 3."]
    assert [found.order for found in within_budget(entries, budget - 1, expand)] == [3]


def test_oversized_empty_and_repeated_entries_take_no_room():
    entries = [entry(content=text) for text in ("long " * 99, "{{// note}}", "one", "one", "two")]
    assert [found.content for found in within_budget(entries, 2, expand)] == ["one", "two"]


def test_a_vast_book_is_not_expanded_whole():
    entries = [entry("a", content=f"{number} {'filler ' * 200}") for number in range(5000)]
    expanded = []

    def counting(text):
        expanded.append(text)
        return text

    found = Lorebook(entries).triggered(["a"], counting)
    assert found == entries
    assert [kept.content.split()[0] for kept in within_budget(found, 800, counting)] == ["0", "1"]
    assert len(expanded) < 150


def test_a_book_of_countless_macro_keys_is_searched_only_so_far_and_never_misfires(monkeypatch):
    expanded = []

    def slow_expand(text):
        expanded.append(text)
        return expand(text)

    monkeypatch.setattr("time.thread_time", lambda: len(expanded) / 1000)
    unless_fog = entry("bell", secondary_keys=("fog",), logic=Logic.NONE)
    crowd = [entry(*(f"{{{{char}}}} {number} {key}" for key in range(30))) for number in range(300)]
    first = entry("{{char}}", prevent_recursion=True)
    assert Lorebook([first, *crowd, unless_fog]).triggered(["Ida rings the bell in the fog"], slow_expand) == [first]
    assert len(expanded) < 300
