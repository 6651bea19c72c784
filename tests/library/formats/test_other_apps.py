"""Chats, cards, lore and prompts from apps other than SillyTavern."""

from datetime import datetime

import pytest

from bot.errors import BadFileError
from bot.library.entries import LoreEntry, Rule
from bot.library.formats.read import read_entry, read_story_file
from bot.records import Kind, Persona, Role
from bot.remedies import Remedy
from tests.library.formats import other_apps as apps
from tests.library.formats.files import MAREN, V1, chunk, dumped, png


def read_chat(document):
    return read_story_file(dumped(document), "download")


@pytest.mark.parametrize("app", apps.CHATS)
def test_a_chat_gives_its_posts_and_replies(app):
    lines = read_chat(apps.CHATS[app]).lines
    assert [(line.role, line.text) for line in lines] == [(Role.PLAYER, apps.ASKED), (Role.CHARACTER, apps.ANSWERED)]
    has_names = app not in ("RisuAI", "text-generation-webui")
    assert [line.speaker for line in lines] == (["Ada", "Maren"] if has_names else ["", ""])
    has_dates = app not in ("Character.AI", "text-generation-webui")
    assert lines[0].at == (datetime.fromisoformat(apps.AT) if has_dates else None)
    with pytest.raises(BadFileError, match=app) as caught:
        read_entry(dumped(apps.CHATS[app]), "a.json", Kind.CHARACTER)
    assert caught.value.remedy is Remedy.IMPORT_SESSION


def test_of_several_character_ai_chats_the_longest_is_taken_and_that_is_said():
    story_file = read_chat(apps.CHARACTER_AI_CHAT)
    assert (story_file.character_name, story_file.personas) == ("Maren", (Persona("Ada"),))
    assert "2 chats" in story_file.notice


def test_an_older_webui_chat_with_a_greeting():
    pairs = [["<|BEGIN-VISIBLE-CHAT|>", "Shut the door."], ["Why?", ""]]
    lines = read_chat({"data": pairs, "data_visible": pairs}).lines
    assert [(line.role, line.text) for line in lines] == [(Role.CHARACTER, "Shut the door."), (Role.PLAYER, "Why?")]


def test_what_risu_keeps_from_its_model_is_hidden():
    marks = [{}, {"disabled": "allBefore"}, {}, {"disabled": True}, {"isComment": True}, {"disabled": False}]
    messages = [{"role": "user", "data": "Hi"} | mark for mark in marks]
    story_file = read_chat({"type": "risuChat", "data": {"message": messages, "note": "Rain."}})
    assert [line.hidden for line in story_file.lines] == [True, True, False, True, True, False]
    assert story_file.note == "Rain."


def test_a_discord_log_keeps_every_speaker_and_hides_what_is_not_story():
    messages = [
        apps.discord_message("", "Dice", True, type="20", embeds=[{"description": "Ada rolls 4."}]),
        apps.discord_message("Pinned a message.", "Ada", type="ChannelPinnedMessage"),
        apps.discord_message("// brb", "Bo"),
        apps.discord_message("I knock.", "Bo"),
        *[apps.discord_message("Enter.", "Maren", True)] * 2,
    ]
    story_file = read_chat(apps.DISCORD_LOG | {"messages": messages})
    shown = [f"{line.speaker}: {line.text}" for line in story_file.lines if not line.hidden]
    assert shown == ["Dice: Ada rolls 4.", "Bo: I knock.", "Maren: Enter.", "Maren: Enter."]
    assert (story_file.character_name, story_file.personas) == ("Maren", ())


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (apps.AGNAI_CHAT | {"messages": [{"text": "Hi"}]}, "`messages.0.msg` in this Agnai chat"),
        (apps.DISCORD_LOG | {"messages": []}, "no messages"),
        ({"histories": {"histories": []}}, "no messages"),
        ({"internal": [["a"]], "visible": []}, "this text-generation-webui chat"),
        ({"type": "risuAllChats", "data": []}, "Export one chat"),
    ],
)
def test_a_chat_that_cannot_be_read_is_told_why(document, cause):
    with pytest.raises(BadFileError, match=cause):
        read_chat(document)


def test_a_backyard_archive():
    found = read_entry(apps.BACKYARD, "maren.byaf", Kind.CHARACTER)
    assert found.entry.model_dump(exclude_defaults=True) == {
        "name": "Maren",
        "description": "{{char}} keeps the light for {{user}} and {{user}}.",
        "scenario": "A storm.",
        "system_prompt": "Be {{char}}.",
        "greetings": ("Shut the door, {{user}}.", "Back again?"),
        "examples": "<START>\n{{user}}: Cold?\n{{char}}: Always.",
        "entries": ({"content": "The bell is cracked.", "keys": ("bell", "chime")},),
        "creator": "Ada",
    }
    assert found.portrait
    assert found.ignored == ("the settings of scenarios after the first", "saved chats")


@pytest.mark.parametrize("data", [apps.WEBP_CARD, apps.webp_card(dumped(V1))], ids=["numbers", "json"])
def test_a_tavern_ai_webp_card(data):
    found = read_entry(data, "maren.webp", Kind.CHARACTER)
    assert found.entry == MAREN
    assert found.portrait


def test_a_marinara_character():
    character = read_entry(dumped(apps.MARINARA), "a.json", Kind.CHARACTER).entry
    assert (character.description, character.greetings) == (f"{MAREN.description}\n\nBorn at sea.", MAREN.greetings)


def test_a_sillytavern_system_prompt_is_a_rule():
    rule = read_entry(dumped(apps.SYSTEM_PROMPT), "a.json", Kind.RULE).entry
    assert rule == Rule(name="Salty", prompt="Write like a logbook.\n\nNote the wind.")


def test_ai_dungeon_story_cards_are_lore():
    [entry] = read_entry(dumped(apps.STORY_CARDS), "a.json", Kind.WORLD).entry.entries
    assert entry == LoreEntry(content="The bell is cracked.", title="Bell", keys=("bell", "chime"), whole_words=False)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"version": 2, "id": "abcde", "name": "Us", "description": "", "members": [], "switches": []}, "PluralKit"),
        ({"tuppers": [], "groups": []}, "Tupperbox"),
        ({"name": "Mine", "prompts": [], "prompt_order": []}, "SillyTavern preset"),
        ({"type": "marinara_persona", "data": {"name": "Ada", "description": "A pilot."}}, "Marinara persona"),
        ({"prompt": "Once", "name": "A", "actions": [], "savedsettings": {}}, "KoboldAI"),
        ({"entries": [{"keys": ["bell"], "body": "Cracked."}]}, "text under `content`"),
        ([{"key": "bell", "body": "Cracked."}], "text under `content`"),
    ],
)
def test_a_file_that_we_cannot_use_is_not_read_as_something_else(document, cause):
    with pytest.raises(BadFileError, match=cause):
        read_entry(dumped(document), "a.json", None)


def test_a_backyard_picture_is_told_how_to_export():
    data = png(chunk(b"eXIf", b'MM\0*ASCII\0\0\0{"character":{"aiName":"Maren"}}'), early=True)
    with pytest.raises(BadFileError, match=r"Backyard AI.*byaf"):
        read_entry(data, "a.png", None)
