"""Editing, settings, lore and forks in the terminal."""

import json
import re

from bot.cli.terminal.commands import COMMANDS
from bot.cli.terminal.remedies import REMEDIES
from tests.fakes.model import Reply
from tests.library.formats.files import picture
from tests.storage.disk import query


def test_every_command_has_its_help_and_a_name_of_its_own():
    assert all(command.purpose for command in COMMANDS)
    assert len({command.name for command in COMMANDS}) == len(COMMANDS)


def test_remedies_name_only_commands_that_the_terminal_has():
    names = tuple(command.name for command in COMMANDS)
    mentions = [mention for text in REMEDIES.values() for mention in re.findall(r"/\w+(?: \w+)?", text)]
    assert [mention for mention in mentions if not mention.startswith(names)] == []


async def test_next_turns_to_another_greeting(play, model, settings):
    library = settings.state_dir / "library"
    library.mkdir(parents=True)
    card = {"name": "Ada", "description": "A clerk.", "first_mes": "Hello.", "alternate_greetings": ["You again?"]}
    (library / "ada.json").write_text(json.dumps(card))
    ran = await play("/session new Ada", "/next", "Yes.")
    assert "You again?" in ran.out
    assert [words in model.calls[-1].prompt for words in ("You again?", "Hello.")] == [True, False]


async def test_a_reply_is_edited(play, model):
    model.script.extend(["Red.", "Green."])
    ran = await play("Colour?", "Another?", "/edit", "/edit #1 Blue.", "/edit Black.", "/history", "Thanks.")
    assert "a pipe cannot edit in place" in ran.err
    assert re.search(r"#1 +Narrator +Blue\.\s+#2 +Traveller +Colour\?.*#5 +Narrator +Black\.", ran.out, re.DOTALL)
    prompt = model.calls[-1].prompt
    assert [word in prompt for word in ("Blue.", "Black.", "Green.", "The sea left")] == [True, True, False, False]


async def test_a_post_is_edited_but_a_roll_is_not(play, model):
    ran = await play("I go left.", "/roll 1d6", "/edit #2 I go right.", "/edit #4 A six!", "/edit #2 // brb", "Well?")
    assert [words in model.calls[-1].prompt for words in ("I go right.", "I go left.", "A six!")] == [
        True,
        False,
        False,
    ]
    assert re.fullmatch(r".*not one of your posts.*\n.*only table talk.*\n", ran.err)


async def test_bad_settings_are_refused(play, model):
    lines = [f"/session settings temperature:{value}" for value in ("9", "nan", "-1")]
    ran = await play(*lines, f"/note {'Long. ' * 400}", "Hello.")
    assert (ran.err.count("from 0 to 2"), ran.err.count("2,000 characters")) == (3, 1)
    assert "temperature" not in model.calls[-1].body
    assert "Long." not in model.calls[-1].prompt


async def test_a_failed_reply_names_the_terminals_command(play, model):
    model.script.append(Reply(finish_reason="content_filter"))
    assert "another model with /model." in (await play("Hello.")).err


async def test_settings_and_the_note_reach_the_model(play, model):
    ran = await play(
        *("/session settings length:Short temperature:0.3", "/note Keep it eerie.", "Hello."),
        *("/note -", "/session settings", "Again."),
    )
    first, second = model.calls
    assert (first.body["temperature"], "Keep it eerie." in first.prompt) == (0.3, True)
    assert "Keep it eerie." not in second.prompt
    assert len(re.findall(r"Length +short", ran.out)) == 2


async def test_lore_is_added_listed_and_removed(play, model):
    ran = await play(
        *("/lore add The well hums at dusk. keys:well, cistern", "/lore add Nobody whistles.", "Hello."),
        *("I find the cistern.", "/lore remove well", "y", "/lore list", "The cistern again.", "/lore remove moon"),
    )
    assert ["well hums" in call.prompt for call in model.calls] == [False, True, False]
    assert all("Nobody whistles." in call.prompt for call in model.calls)
    assert re.search(r"is removed.*\d+ +always on +Nobody whistles\.", ran.out, re.DOTALL)
    assert ran.err == "The Nine-Day Ebb has no such entry. /lore list shows their numbers.\n"


async def test_lore_is_edited_and_shown_and_a_rule_is_written(play, model):
    ran = await play(
        *("/lore add The well hums. keys:well", "/lore edit well text:The well sings. keys:- title:Song"),
        *("/lore show song", "/rules create Terse prompt:Write one line.", "/rules show terse", "/rules add Terse"),
        "Hello.",
    )
    assert all(words in model.calls[0].prompt for words in ("The well sings.", "Write one line."))
    assert re.search(r"/lore show song.*Text +The well sings\..*Prompt +Write one line\.", ran.out, re.DOTALL)


async def test_a_lorebook_is_attached_from_its_file_and_detached(play, model, workplace):
    (workplace / "Bells.json").write_text(json.dumps({"entries": [{"keys": ["bell"], "content": "It is bronze."}]}))
    await play("/lore attach Bells.json", "The bell.", "/lore detach world:bells", "The bell.")
    assert ["bronze" in call.prompt for call in model.calls] == [True, False]


async def test_a_character_is_given_a_portrait(play, workplace):
    (workplace / "face.png").write_bytes(picture())
    await play("/character portrait Narrator picture:face.png", "/character export Narrator")
    assert (workplace / "Narrator.png").exists()


async def test_a_fork_knows_nothing_of_what_came_later(play, model):
    ran = await play("I go left.", "I fall in.", "/session fork #3", "I look around.")
    assert ["I go left." in model.calls[-1].prompt, "I fall in." in model.calls[-1].prompt] == [True, False]
    [original] = re.findall(r"/session continue (\w+) goes back", ran.out)
    assert "I fall in." in (await play(resume=original)).out


async def test_a_deleted_entry_is_off_the_disk_when_play_ends(play, settings, workplace):
    (workplace / "mira.json").write_text(json.dumps({"name": "Mira", "description": "Keeps bees."}))
    await play("/character import mira.json", "/character delete Mira", "y")
    database = settings.state_dir / "terminal/servers/1.db"
    assert query(database, "SELECT * FROM tombstones") == []
    assert b"Keeps bees" not in database.read_bytes()
