import json

import pytest

from bot.library.entries import Logic, LoreEntry, Position, Rule, World
from bot.library.formats.read import read_entry
from bot.library.formats.write import write_entry
from bot.records import Kind
from tests.library.formats.files import COAST, card, dumped

BELL = LoreEntry(content="Cracked.", title="Bell", keys=("bell", "toll"), order=7)
V2 = {"keys": ["bell", "toll"], "content": "Cracked.", "comment": "Bell", "insertion_order": 7}
INFO = {"key": ["bell", " toll", ""], "content": "Cracked.", "comment": "Bell", "order": "7", "scanDepth": None}
AGNAI = {"keywords": ["bell", "toll"], "entry": "Cracked.", "name": "Bell", "weight": 7, "priority": 1}
RISU = {"key": "bell, toll", "secondkey": "", "content": "Cracked.", "comment": "Bell", "insertorder": 7}
NOVELAI = {"keys": ["bell", "toll"], "text": "Cracked.", "displayName": "Bell", "order": 7}


def read(document):
    return read_entry(dumped(document), "Coast.json", Kind.WORLD)


def acted_on(entries):
    return tuple(entry.model_copy(update={"unused_fields": {}}) for entry in entries)


def exported(document):
    return json.loads(write_entry(read_entry(dumped(document), "a.json", None).entry, None).data)


@pytest.mark.parametrize(
    ("document", "format"),
    [
        ({"entries": {"0": INFO}, "originalData": {"entries": [V2]}}, "SillyTavern World Info"),
        ({"entries": {"0": V2 | {"key": []}}, "name": ""}, "SillyTavern World Info"),
        ({"entries": [INFO, None], "description": "Never sent"}, "lorebook"),
        ([V2], "lorebook"),
        ({"spec": "lorebook_v3", "data": {"entries": [V2 | {"use_regex": True}]}}, "V3 lorebook"),
        ({"kind": "memory", "entries": [AGNAI]}, "Agnai memory book"),
        ({"type": "risu", "data": [{"mode": "folder", "key": "folder:1"}, RISU]}, "RisuAI lorebook"),
        ({"lorebookVersion": 5, "entries": [NOVELAI]}, "NovelAI lorebook"),
    ],
)
def test_every_kind_of_book_gives_the_same_world(document, format):
    found = read(document)
    assert (found.entry.name, found.format, found.ignored) == ("Coast", format, ())
    assert acted_on(found.entry.entries) == (BELL,)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"enabled": False}, {"enabled": False}),
        ({"enabled": True, "disable": "true"}, {"enabled": False}),
        ({"keys": None, "constant": 1}, {"keys": (), "constant": True}),
        ({"keys": r"a, /b{1,2}\//i ,c"}, {"keys": ("a", r"/b{1,2}\//i", "c")}),
        ({"keys": [1984, "a, b"]}, {"keys": ("1984", "a, b")}),
        ({"keys": "蜂蜜，蜂箱、/a，b/"}, {"keys": ("蜂蜜", "蜂箱", "/a，b/")}),
        ({"keys": ["蜂蜜，蜂箱", "/a，b/"]}, {"keys": ("蜂蜜", "蜂箱", "/a，b/")}),
        ({"position": "before_char"}, {"position": Position.BEFORE_CHARACTER}),
        ({"position": "after_char", "extensions": {"position": 4, "depth": 0}}, {"position": 4, "depth": 0}),
        ({"content": "@@depth 1\nCracked."}, {"position": Position.AT_DEPTH, "depth": 1}),
        ({"group": "a, b", "delayUntilRecursion": "true"}, {"groups": ("a", "b"), "recursion_level": 1}),
        ({"extensions": {"sticky": "3", "cooldown": -1, "delay": None}}, {"sticky": 3}),
        ({"selective": False, "secondary_keys": ["fog"]}, {}),
        ({"selective": True, "keysecondary": ["fog"], "selectiveLogic": 3}, {"secondary_keys": ("fog",), "logic": 3}),
        ({"extensions": {"selectiveLogic": "1", "content": "Not this"}}, {"logic": Logic.NOT_ALL}),
        ({"case_sensitive": False, "extensions": {"case_sensitive": True}}, {"case_sensitive": True}),
        ({"case_sensitive": True, "extensions": {"case_sensitive": None}}, {"case_sensitive": True}),
        ({"extensions": {"match_whole_words": False, "scan_depth": 9}}, {"whole_words": False, "scan_depth": 9}),
        ({"probability": 30, "useProbability": False}, {}),
        ({"probability": 30.4}, {"probability": 30}),
        ({"probability": 900, "selectiveLogic": 9, "scanDepth": -1, "constant": "perhaps"}, {}),
        ({"insertion_order": 10**400}, {"order": 100}),
        ({"content": "@@activate\r\n@@scan_depth 4\n@@@dont_activate\nCracked."}, {"constant": True, "scan_depth": 4}),
        ({"content": "@@unheard_of\n@@@dont_activate\nCracked."}, {"enabled": False}),
        ({"content": "@@exclude_keys fog,sun\nCracked."}, {"secondary_keys": ("fog", "sun"), "logic": Logic.NONE}),
    ],
)
def test_entry_settings(fields, expected):
    assert acted_on(read({"entries": [V2 | fields]}).entry.entries) == (BELL.model_copy(update=expected),)


def test_a_books_settings_are_its_entries_defaults():
    book = {"scan_depth": 5, "recursive_scanning": False, "entries": [V2, V2 | {"scanDepth": 1}]}
    entries = read(book).entry.entries
    assert [(entry.scan_depth, entry.prevent_recursion) for entry in entries] == [(5, True), (1, True)]


def test_numbered_entries_keep_their_order_in_a_file_with_sorted_keys():
    entries = read({"entries": {key: V2 | {"content": key} for key in ("1", "10", "2")}}).entry.entries
    assert [entry.content for entry in entries] == ["1", "2", "10"]


def test_features_that_are_not_acted_on_are_named_once():
    idle = INFO | {"group": "", "sticky": 0, "vectorized": False, "position": 1, "characterFilter": {"names": []}}
    used = V2 | {"position": "before_char", "extensions": {"position": 4, "role": 2, "vectorized": True}}
    assert read({"entries": [idle]}).ignored == ()
    assert read({"token_budget": 500, "entries": [used, used, {"content": "@@is_greeting 3\nKeyless"}]}).ignored == (
        "the lorebook's own token budget",
        "vector matching of lore entries",
        "lore sent as the character's own words",
        "some lore decorators",
        "lore entries that have no keys and are not always on",
    )


def test_a_flower_world_with_entries():
    text = b"""
id: coast
name: The Coast
lore: Salt.
scene:
usual: &usual {constant: yes}
entries:
  - {<<: *usual, keys: [on, 1.10], content: Tide}
"""
    found = read_entry(text, "x.yml", None)
    entry = LoreEntry(content="Tide", keys=("on", "1.10"), constant=True)
    world = World(name="The Coast", lore="Salt.", entries=(entry,), unused_fields={"usual": {"constant": "yes"}})
    assert (found.entry, found.alias) == (world, "coast")


@pytest.mark.parametrize(
    "text",
    [
        "# Coast\n\nSalt — and wind.",
        "{{char}} lives here.",
        "[Setting: a coast]",
        "setting: a coast\ncontext: after the war",
        "---\nid: coast\nname: Coast\n---\nSalt.",
    ],
)
def test_prose_is_lore_or_a_rule(text):
    data = b"\xef\xbb\xbf" + f"{text}\n".replace("\n", "\r\n").encode()
    assert read_entry(data, "Coast.md", None).entry == World(name="Coast", lore=text)
    assert read_entry(data, "Coast.txt", Kind.RULE).entry == Rule(name="Coast", prompt=text)


@pytest.mark.parametrize(
    "entry", [COAST, World(name="Bare"), Rule(name="null", prompt="a: b\n#", mature=True), Rule(name="No", prompt="~")]
)
def test_worlds_and_rules_come_back_whole(entry):
    file = write_entry(entry, None)
    found = read_entry(file.data, file.name, entry.kind)
    assert (found.entry, found.ignored) == (entry, ())


def test_an_exported_world_is_world_info():
    entry = json.loads(write_entry(COAST, None).data)["entries"]["0"]
    expected = {"uid": 0, "keysecondary": ["fog"], "selective": True, "selectiveLogic": 2, "disable": True, "order": 0}
    assert expected.items() <= entry.items()
    assert entry["key"] == list(COAST.entries[0].keys)


def test_world_info_comes_back_with_every_setting_acted_on_or_not():
    entry = {
        "uid": 7,
        "displayIndex": 3,
        "key": ["bell"],
        "content": "@@is_greeting 1\nCracked.",
        "addMemo": True,
        "keysecondary": ["fog"],
        "selective": False,
        "probability": 30,
        "useProbability": False,
        "position": 4,
        "depth": 4,
        "role": 2,
        "group": "a,b",
        "groupWeight": 100,
        "sticky": 0,
        "cooldown": 3,
        "caseSensitive": None,
        "matchWholeWords": None,
        "delayUntilRecursion": True,
        "automationId": "ring",
        "characterFilter": {"isExclude": True, "names": ["Ida"], "tags": []},
        "extensions": {"other": [1]},
    }
    book = exported({"description": "Bells", "token_budget": 9, "entries": {"7": entry}})
    assert {name: book["entries"]["7"][name] for name in entry} == entry
    assert (book["description"], book["token_budget"]) == ("Bells", 9)


def test_a_cards_book_comes_back_with_every_setting_acted_on_or_not():
    extensions = {"position": 4, "depth": 2, "role": 1, "group_override": True, "automation_id": "ring", "other": 1}
    entry = V2 | {"id": 5, "name": "Old bell", "priority": 3, "use_regex": True, "position": "after_char"}
    fields = {"name": "Bells", "scan_depth": 9, "recursive_scanning": False, "extensions": {"a": 1}}
    book = exported(card(character_book=fields | {"entries": [entry | {"extensions": extensions}]}))
    book = book["data"]["character_book"]
    assert fields.items() <= book.items()
    assert entry.items() <= book["entries"][0].items()
    assert extensions.items() <= book["entries"][0]["extensions"].items()


def test_a_worlds_lore_is_exported_as_an_entry_that_is_always_on():
    book = exported({"name": "Hill", "lore": "Bees are told.", "entries": {"1": V2 | {"uid": 1}}})
    assert [(entry["content"], entry["constant"]) for entry in book["entries"].values()] == [
        ("Cracked.", False),
        ("Bees are told.", True),
    ]
    book["entries"]["1"]["content"] = "Changed elsewhere."
    assert read(book).entry == World(name="Hill", lore="Changed elsewhere.", entries=(BELL,))
