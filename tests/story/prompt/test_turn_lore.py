"""Lore, greetings and macros, as they reach a prompt."""

import re

import pytest

from bot.errors import NotFoundError, ThreadbardError
from bot.library.entries import LoreEntry, Position, World
from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Kind
from bot.story.privacy import OfMember
from tests.library.formats.files import picture
from tests.story.game import ALICE, BOB, CAROL, MIRA, actor
from tests.story.long_stories import adopt, assert_sound, compact, last_reply, prompt

HIVES = "The hives stand in rows along the wall, and each is weighed on a dry morning. "


def world(*entries, name="Hill", **fields):
    return World(name=name, entries=entries, **fields)


async def ask(game, model, session, text="Hello."):
    """The texts of the request's turns."""
    await game.play(session, text, ALICE)
    assert_sound(last_reply(model), game.settings.context_tokens)
    return [turn["content"] for turn in last_reply(model).messages]


async def test_what_a_post_names_is_sent_and_what_finds_no_room_is_named(game, model):
    farms = [
        LoreEntry(title=f"Farm {n}", keys=(f"farm{n}",), content=f"{n} {HIVES * 60}", order=200) for n in range(20)
    ]
    fair = LoreEntry(keys=("fair",), content=f"At Whitsun. {' '.join(farm.keys[0] for farm in farms)} {HIVES * 60}")
    session = await game.start(MIRA, world(*farms, fair))
    assert "Whitsun" in (await ask(game, model, session, "When is the fair?"))[-1]
    info = await game.engine.inspection.info(actor(ALICE, session))
    assert info.left_out[-1] == "Farm 19"
    assert len(info.triggered) + len(info.left_out) == 21


async def test_always_on_lore_uses_the_room_that_the_story_has_yet_to_take(game, model):
    customs = [LoreEntry(content=f"Custom {n}. {HIVES * 100}", constant=True) for n in range(6)]
    session = await game.start(MIRA, world(*customs))
    assert len(re.findall("Custom", "".join(await ask(game, model, session)))) == 6
    assert (await game.engine.inspection.info(actor(ALICE, session))).left_out == []


async def test_entries_stand_where_their_position_says(game, model):
    places = {"zq1": (Position.BEFORE_CHARACTER, 0), "zq3": (Position.AFTER_CHARACTER, 0)}
    places |= {"zq4": (Position.AT_DEPTH, 99), "zq6": (Position.AT_DEPTH, 2), "zq8": (Position.AT_DEPTH, 0)}
    entries = [LoreEntry(content=text, constant=True, position=at, depth=depth) for text, (at, depth) in places.items()]
    session = await game.start(MIRA.model_copy(update={"description": "zq2"}), world(*entries))
    await ask(game, model, session, "zq5")
    turns = await ask(game, model, session, "zq7")
    assert [re.findall(r"zq(\d)", turn) for turn in turns] == [[*"123"], ["4"], [], [*"56"], [], [*"78"]]


async def test_chance_is_drawn_anew_in_the_last_turn_and_the_start_stays(game, model):
    roll = "{{roll:1000000}}"
    entries = LoreEntry(keys=("forage",), content=f"Finds {roll}"), LoreEntry(constant=True, content=f"Omen {roll}")
    card = MIRA.model_copy(update={"description": f"Aged {roll} at {{{{date}}}}", "post_history": f"Mood {roll}"})
    session = await game.start(card, world(*entries))
    first, second = [await ask(game, model, session, "I forage") for _ in range(2)]
    assert first[0] == second[0]
    assert len(set(re.findall(r"(?:Finds|Omen|Mood) \d+", first[-1] + second[-1]))) == 6


async def test_timers_and_topics_outlast_a_summary(game, model):
    sting = LoreEntry(keys=("stung",), content="It throbs.", sticky=30)
    fox = LoreEntry(keys=("gate",), content="A fox.", cooldown=30)
    session = await game.start(MIRA, world(sting, fox, LoreEntry(keys=("fair",), content="At Whitsun.")))
    for text in ("I am stung at the gate.", "I wait.", "I wait.", "And the fair?", "I wait."):
        await ask(game, model, session, f"{text} {HIVES * 5}")
    await compact(game, session)
    turns = await ask(game, model, session, "Back to the gate.")
    assert "stung" not in "".join(turns[1:-1])
    assert [words in turns[-1] for words in ("It throbs.", "At Whitsun.", "A fox.")] == [True, True, False]


async def test_a_variable_set_by_the_card_is_read_by_its_greeting_and_its_lore(game, model):
    fields = {"description": "{{setvar::mood::cross}}![a](data:image/png;base64,AAECAwQF)"}
    card = MIRA.model_copy(update=fields | {"greetings": ("<p>She is {{getvar::mood}}.</p>",)})
    session = await game.start(card, world(LoreEntry(keys=("hello",), content="Still {{getvar::mood}}.")))
    turns = await ask(game, model, session)
    assert (turns[2], "Still cross." in turns[-1], "AAEC" in turns[0]) == ("She is cross.", True, False)


async def test_attached_lore_stacks_until_it_is_detached(game, model):
    session = await game.start(MIRA, world(LoreEntry(keys=("bell",), content="It is cracked.")))
    await game.add(world(LoreEntry(keys=("bell",), content="It is bronze."), name="Foundry", lore="Smoke hangs low."))
    alice, setups = actor(ALICE, session), game.engine.setups
    with pytest.raises(ThreadbardError, match="world in play"):
        await setups.attach(alice, "Hill")
    await setups.attach(alice, "foundry")
    sent = "".join(await ask(game, model, session, "The bell."))
    assert all(words in sent for words in ("cracked", "bronze", "Smoke"))
    await setups.detach(alice, "FOUNDRY")
    assert "bronze" not in "".join(await ask(game, model, session, "The bell."))
    with pytest.raises(NotFoundError):
        await setups.detach(alice, "Foundry")


async def with_foundry(game, author=ALICE):
    session = await game.start(MIRA)
    await game.add(world(name="Foundry", lore="Smoke hangs low."), author)
    await game.engine.setups.attach(actor(ALICE, session), "Foundry")
    return session


async def test_attached_lore_outlasts_its_deletion_a_fork_an_export_and_a_fresh_start(game):
    session = await with_foundry(game)
    alice = actor(ALICE, session)
    await game.engine.library_editor.delete(alice, Kind.WORLD, "Foundry")
    [file] = write_story_file(await game.engine.transfer.export(alice), StoryFileFormat.ARCHIVE, 10**6)
    imported = await adopt(game, read_story_file(file.data, file.name))
    for copy in imported, await game.engine.transfer.fork(alice), await game.engine.sessions.fresh(alice):
        assert "Smoke hangs low." in await prompt(game, copy)


async def test_erasure_takes_what_a_member_added_to_attached_lore_and_their_portrait(game):
    session = await with_foundry(game, BOB)
    editor, admin = game.engine.library_editor, actor(CAROL, admin=True)
    await editor.add_lore(admin, "Foundry", "The bell is bronze.")
    await editor.set_portrait(admin, MIRA.name, picture())
    assert "bronze" in await prompt(game, session)
    for member in CAROL, BOB:
        await game.engine.privacy.erase(session.guild, OfMember(member))
    sent = await prompt(game, session)
    assert ("bronze" in sent, "Smoke" in sent) == (False, True)
    assert (await game.engine.catalog.find(session.guild, Kind.CHARACTER, MIRA.name)).portrait is None
