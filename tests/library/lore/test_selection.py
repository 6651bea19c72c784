from dataclasses import replace

import pytest

from bot.library.entries import Character, CharacterFilter, Logic, LoreEntry
from bot.library.lore.book import Lorebook, LoreQuery
from bot.library.lore.budget import cost, fit_lore
from bot.library.lore.scan import LINGER_DEPTH, RECURSION_STEPS
from bot.library.macros import Macros
from bot.records import Message, Role

IDA = Character(name="Ida", tags=("Keeper",))
MACROS = Macros(char="Ida", user="Bo", seed="s")


def entry(*keys, content="lore", **fields):
    return LoreEntry(keys=keys, content=content, **fields)


def post(text, speaker="Bo"):
    return Message(0, Role.PLAYER, speaker, text)


def reply(text="Hm.", speaker="Ida"):
    return Message(0, Role.CHARACTER, speaker, text)


def select(book, messages, seed="", **fields):
    turn = LoreQuery(character=IDA, messages=messages, macros=replace(MACROS, turn_seed=str(seed)), **fields)
    selection = book.select(turn)
    return [*selection.named, *selection.others]


def triggered(entries, *texts, seed=""):
    """The last text is a post, and the speakers take turns."""
    messages = [reply(text) if (len(texts) - index) % 2 == 0 else post(text) for index, text in enumerate(texts)]
    return select(Lorebook(entries, "english"), messages, seed)


def played(entries, posts):
    """What is sent for each post of a story that opens with a greeting."""
    book, messages, sent = Lorebook(entries, "english"), [reply()], []
    for text in posts:
        messages.append(post(text))
        sent.append("".join(found.content for found in select(book, messages, seed=len(messages))))
        messages.append(reply())
    return sent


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
        ("Москва", "далеко от Москвы", True),
        ("кот", "тот, который ушёл", False),
        ("кот", "Дай коту рыбы", True),
        ("city", "two cities", True),
        ("forage", "I am foraging", True),
        ("Ares", "where are we", False),
        ("university", "the whole universe", False),
        ("university", "both universities", True),
        ("C++", "plan C", False),
        ("Bo", "I lift the lid.", True),
        (r"/\x01{{user}}:[^\x01]*lid/", "I lift the lid.", True),
        ("/^I lift/", "I lift the lid.", True),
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
    book = Lorebook([always, keyed, *unusable], "english")
    assert book.always_on(IDA) == [always]
    assert select(book, [reply("a b"), post("b a")]) == [keyed]
    assert select(book, []) == []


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


@pytest.mark.parametrize(("depth", "expected"), [(2, "cb"), (0, ""), (1, "c"), (50, "cba")])
def test_scan_depth(depth, expected):
    book = [*(entry(key, scan_depth=depth) for key in "abc"), entry("z", scan_depth=9)]
    assert "".join(found.keys[0] for found in triggered(book, "a", "b", "c")) == expected


@pytest.mark.parametrize("constant", [False, True])
def test_chance_is_drawn_once_a_turn(constant):
    echo = entry("a", content="a")
    sometimes, never = entry("a", probability=30, constant=constant), entry("a", probability=0, constant=constant)
    book = Lorebook([echo, sometimes, never], "english")
    found = [found for seed in range(500) for found in select(book, [post("a")], seed)]
    assert 120 < found.count(sometimes) < 180
    assert never not in found
    assert book.always_on(IDA) == []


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


def test_what_a_post_names_comes_before_older_talk_and_before_what_lore_names():
    fair = entry("fair", content="Ashby comes.", order=1)
    speaker, earlier, old = entry("Bo", order=3), entry("hive", order=4), entry("gate", order=5)
    by_post, by_constant = entry("Ashby", order=6), entry("Brill", order=7)
    book = [by_constant, by_post, old, earlier, speaker, fair, entry(content="Brill", constant=True)]
    assert triggered(book, "gate", "hive", "fair") == [fair, speaker, earlier, old, by_post, by_constant]


def test_a_reply_answers_all_the_posts_even_after_others_have_spoken():
    book = Lorebook([entry(key, scan_depth=1) for key in ("gate", "hive", "wax", "sky")], "english")
    messages = [reply("gate"), post("hive"), post("Yes.", "Cy"), reply("wax", "Jo"), reply("So.", "Kit")]
    assert [found.keys[0] for found in select(book, messages, direction="sky")] == ["hive", "wax", "sky"]


def test_lore_stays_while_the_talk_goes_on_but_an_event_does_not():
    events = [entry("fair", content="{{roll:6}}"), entry("fair", scan_depth=2), entry("fair", groups=("a",))]
    sent = played([entry("fair", content="F"), *events], ["The fair?", *["And then?"] * 4])
    assert sent[1:] == ["F"] * (LINGER_DEPTH // 2 - 1) + [""]


@pytest.mark.parametrize(
    ("fields", "posts", "expected"),
    [
        ({"sticky": 6}, "x----", "XXX--"),
        ({"sticky": 4}, "xx-x-", "XX-XX"),
        ({"cooldown": 5}, "xxxxx", "X--X-"),
        ({"sticky": 3, "cooldown": 4}, "xxxxxx", "XX--XX"),
        ({"delay": 6}, "xxx", "--X"),
        ({"constant": True, "cooldown": 4}, "-----", "X-X-X"),
        ({"constant": True, "delay": 4}, "---", "-XX"),
    ],
)
def test_timed_effects_count_messages(fields, posts, expected):
    assert "".join(sent or "-" for sent in played([entry("x", content="X", **fields)], posts)) == expected


def test_timed_effects_follow_the_transcript_as_it_is_now():
    sting = entry("wasp", sticky=9)
    book = Lorebook([sting, entry("nest", content="A wasp.", scan_depth=1)], "english")
    assert select(book, [post("nest"), reply(), post("Ow.")]) == [sting]
    assert select(book, [post("edited"), reply(), post("Ow.")]) == []


def test_a_draw_that_starts_a_timer_is_the_same_whenever_it_is_read():
    weather = [entry("sky", content=kind, groups=("weather",), sticky=6) for kind in "abcdefgh"]
    first, *later = played(weather, ["sky"] * 3)
    assert len(first) == 1
    assert later == [first, first]


def test_timers_keep_their_rhythm_in_a_long_story():
    book = Lorebook([entry(constant=True, cooldown=6)], "english")
    story = [reply(), post("So.")] * 500
    sent = []
    for total in range(900, 930, 2):
        needed = book.messages_needed(total)
        sent.append(len(select(book, story[total - needed : total], earlier=total - needed)))
    assert sent[3:] == sent[:-3]
    assert sum(sent) == 5


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {}, {"a", "b"}),
        ({"group_weight": 0}, {}, {"b"}),
        ({"group_override": True, "order": 1}, {"order": 2}, {"a"}),
        ({"group_override": True}, {"group_override": True, "order": 200}, {"b"}),
        ({"group_scoring": True}, {"secondary_keys": ("red",)}, {"b"}),
    ],
)
def test_one_member_of_a_group_is_sent(first, second, expected):
    members = [
        entry("sky", content="a", groups=("w",), **first),
        entry("sky", content="b", groups=("v", "w"), **second),
    ]
    draws = [triggered(members, "red sky", seed=seed) for seed in range(20)]
    assert {"".join(found.content for found in draw) for draw in draws} == expected


def test_recursion_adds_no_second_member_of_a_group():
    book = [entry("sky", content="rain", groups=("w",)), entry("rain", groups=("w",))]
    assert triggered(book, "sky") == book[:1]


def test_entries_that_wait_for_recursion_come_in_by_level():
    late, early = entry("wax", recursion_level=2, order=200), entry("wax", recursion_level=1)
    hive = entry("hive", content="wax")
    assert triggered([late, early, hive], "wax") == []
    assert triggered([late, early, hive], "hive") == [hive, early, late]


@pytest.mark.parametrize(
    ("fields", "is_sent"),
    [
        ({"names": ["default_IDA"]}, True),
        ({"names": ["Bramble"]}, False),
        ({"names": ["Ida"], "exclude": True}, False),
        ({"names": ["Bramble"], "exclude": True}, True),
        ({"tags": ["keeper"]}, True),
        ({"names": ["Ida"], "tags": ["wasp"]}, False),
    ],
)
def test_a_filter_chooses_the_characters(fields, is_sent):
    only = CharacterFilter(**fields)
    book = Lorebook([entry("a", character_filter=only), entry(constant=True, character_filter=only)], "english")
    assert bool(select(book, [post("a")])) is bool(book.always_on(IDA)) is is_sent


def test_the_first_claim_the_budget_and_lower_order_stands_first():
    entries = [entry(content=f"{{{{char}}}} knows fact {order}.", order=order) for order in (3, 2, 1)]
    budget = 2 * cost("Ida knows fact 1.")
    fitted = fit_lore(entries, budget, MACROS.expand)
    assert [lore.text for lore in fitted.sent] == ["Ida knows fact 2.", "Ida knows fact 3."]
    assert (fitted.left_out, fitted.tokens) == (entries[2:], budget)


def test_oversized_empty_and_repeated_entries_take_no_room():
    entries = [entry(content=text) for text in ("{{// note}}", "one", "one", "long " * 99, "two")]
    fitted = fit_lore(entries, 4, MACROS.expand)
    assert ([lore.text for lore in fitted.sent], fitted.left_out) == (["one", "two"], [entries[3]])


def test_a_vast_book_is_not_expanded_whole():
    entries = [entry("a", content=f"{number} {'filler ' * 200}") for number in range(5000)]
    expanded = []

    def counting(text):
        expanded.append(text)
        return text

    assert [lore.text.split()[0] for lore in fit_lore(entries, 800, counting).sent] == ["0", "1"]
    assert len(expanded) < 150
