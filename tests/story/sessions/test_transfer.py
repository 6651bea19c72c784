from datetime import UTC, datetime

import pytest

from bot.errors import ForbiddenError, NotFoundError, ThreadbardError
from bot.library import editing
from bot.library.entries import LoreEntry, Rule, World
from bot.library.formats.limits import MAX_RULES
from bot.library.formats.read import read_story_file
from bot.library.formats.story_file import Line, PinnedFact, Span
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.records import Length, Mode, Persona, Role, Scope
from bot.story.privacy import OfMember, OfSessions
from bot.story.sessions import quota
from bot.story.sessions.lifecycle import SessionOptions
from bot.story.summaries.compaction import FEWEST_TO_COMPACT
from tests.story.game import ALICE, BOB, MIRA, actor
from tests.story.long_stories import FILLER, SMALL, adopt, chat, compact, echo, markers, prompt, story, travel

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]
ELSEWHERE = Scope(guild=7, channel=8)


async def export(game, session):
    return await game.engine.transfer.export(actor(ALICE, session))


async def fork(game, session, reference=None, member=ALICE):
    copy = await game.enter(await game.engine.transfer.fork(actor(member, session), reference))
    await game.settled(copy)
    return copy


async def remembered(game, session):
    found = await game.engine.inspection.search(actor(ALICE, session), "garnet")
    return markers(f"{await prompt(game, session)} {await story(game, session)} {found}")


async def through_an_archive(game, session):
    [file] = write_story_file(await export(game, session), StoryFileFormat.ARCHIVE, 2**20)
    copy = await game.enter(
        await game.engine.transfer.import_story(actor(scope=ELSEWHERE), read_story_file(file.data, file.name))
    )
    await game.settled(copy)
    return copy


async def test_a_fork_from_any_message_remembers_all_before_it_and_nothing_later(game, model):
    model.respond = lambda call: f"{echo(call)} {FILLER * 3}"
    session, posts = await game.start(), []
    for number in range(20):
        posts.append(await game.play(session, f"The garnet is zq{number}."))
        await game.engine.pins.pin(actor(ALICE, session), f"zq{number + 101}")
        if number % 4 == 3 and len((await story(game, session)).messages) >= FEWEST_TO_COMPACT:
            await compact(game, session)
    await game.play(session, f"{FILLER * 12}")
    assert any(chapter.is_overview for chapter in (await story(game, session)).chapters)

    for number in (0, 5, 6, 13, 19):
        expected = {f"zq{n}" for n in (*range(number + 1), *range(101, 101 + number))}
        assert await remembered(game, await fork(game, session, posts[number])) == expected


async def test_a_fork_is_a_copy_that_only_erasure_reaches(game):
    session = await game.start()
    post = await game.play(session, "The garnet is zq1.")
    await game.play(session, "The garnet is zq2.", BOB)
    await travel(game, session, 4)
    await compact(game, session)
    copy = await fork(game, session)
    await game.engine.deletions.delete(session.guild, [post])
    await game.play(session, "The garnet is zq3.")
    await game.play(copy, "The garnet is zq4.")

    assert await remembered(game, copy) == {"zq1", "zq2", "zq4"}
    await game.engine.privacy.erase(session.guild, OfMember(BOB))
    assert await remembered(game, copy) == {"zq1", "zq4"}
    assert await remembered(game, session) == {"zq3"}


async def test_only_a_player_forks_or_exports_and_only_from_this_story(game):
    session, other = await game.start(), await game.start()
    post = await game.play(other, "Hello.")
    with pytest.raises(ForbiddenError):
        await fork(game, session, member=BOB)
    with pytest.raises(ForbiddenError):
        await game.engine.transfer.export(actor(BOB, session))
    with pytest.raises(NotFoundError):
        await fork(game, session, post)


async def test_every_field_of_an_archive_survives_import_and_export(game):
    at = datetime(2026, 1, 2, 3, 4, 5, 678_000, UTC)
    lines = [line.model_copy(update={"at": at}) for line in chat(12).lines]
    lines[0] = Line(role=Role.PLAYER, speaker="Wren", text="Hidden.", hidden=True, at=at)
    lines[3] = Line(role=Role.CHARACTER, speaker="Mira", text="B", take=1, other_takes=("A", "C"), at=at)
    lines[3] = lines[3].model_copy(update={"take_speakers": ("Ash", "Mira", "Mira")})
    lines[6] = Line(role=Role.PLAYER, speaker="Odo", text="Why?", answers=1, at=at)
    lines[7] = Line(role=Role.EVENT, speaker="", text="Wren rolls 4", at=at)
    story_file = chat(0).model_copy(
        update={
            "title": f"Mile 2. {FILLER}"[:59] + "…",
            "character": MIRA,
            "world": World(name="Fen", lore="Wet.", entries=(LoreEntry(content="Eels.", keys=("eel",)),)),
            "rules": (Rule(name="Terse", prompt="Be brief."),),
            "model": "openai/fake",
            "personas": (Persona("Wren", "A thief."),),
            "pins": (PinnedFact(text="The key is red."), PinnedFact(text="Odo: Why?", line=6)),
            "chapters": (
                Span(first=0, last=3, summary="One."),
                Span(first=4, last=7, summary="Two."),
                Span(first=0, last=7, summary="Both.", overview=True),
            ),
            "lines": tuple(lines),
        }
        | {"mode": Mode.CALLED, "open": False, "length": Length.LONG, "temperature": 0.5, "note": "N", "recap": "R"}
    )
    copy = await through_an_archive(game, await adopt(game, story_file))

    assert await export(game, copy) == story_file
    assert "Hidden." not in await prompt(game, copy)
    assert not await game.engine.inspection.search(actor(ALICE, copy), "Hidden")


async def test_a_played_story_with_holes_in_it_round_trips(game, model):
    model.respond = lambda call: f"{echo(call)} {FILLER * 3}"
    session = await game.start()
    posts = [await game.play(session, f"zq{number} {FILLER * 3}") for number in range(24)]
    chapters = (await story(game, session)).chapters
    assert any(chapter.is_overview for chapter in chapters)
    await game.engine.pins.pin_message(actor(ALICE, session), posts[20])
    await game.engine.deletions.delete(session.guild, [*posts[:8], *list(game.frontend.shown)[:9]])
    await game.engine.deletions.delete(session.guild, posts[12:14], restorable=True)
    await game.settled(session)
    copy = await through_an_archive(game, session)

    assert await export(game, copy) == await export(game, session)
    assert await prompt(game, copy) == await prompt(game, session)
    assert markers(str(await export(game, copy))) == {f"zq{n}" for n in (*range(8, 12), *range(14, 24))}


async def test_a_fork_of_an_import_does_not_know_its_later_pins(game):
    session = await adopt(game, chat(6, {1: "Here."}, pins=(PinnedFact(text="zq1"),)))
    [source] = await game.engine.inspection.messages_containing(actor(ALICE, session), "Here.", 1)
    assert await remembered(game, await fork(game, session, source.passage.key)) == set()
    assert await remembered(game, await fork(game, session)) == {"zq1"}


async def test_an_import_plays_the_wished_character_or_else_its_own_or_else_the_narrator(game):
    async def setup_of(options=None):
        return (await story(game, await game.engine.transfer.import_story(actor(), chat(2), options))).setup.name

    assert await setup_of() == "Narrator"
    await game.add(MIRA)
    assert await setup_of() == "Mira"
    assert await setup_of(SessionOptions("pannikin")) == "Pannikin"
    with pytest.raises(NotFoundError):
        await setup_of(SessionOptions("Nobody"))
    assert len(await game.engine.sessions.visible(actor())) == 3


async def test_an_import_is_playable_before_its_summaries_and_belongs_to_the_importer(game, model):
    session = await game.enter(await game.engine.transfer.import_story(actor(BOB), chat(300)))
    await game.post(session, "Onward.", BOB)
    await game.engine.replies.idle(session)
    assert (await game.transcript(session))[-2:] == ["Onward.", "Mira nods."]
    assert any(call.prompt.endswith("Alice: Onward.") for call in model.calls)

    assert (await game.engine.privacy.erase(session.guild, OfMember(BOB))).tally.messages == 302


async def test_an_archive_plays_its_own_entries_and_not_their_namesakes(game):
    for namesake in (MIRA, World(name="Fen", lore="Dry."), Rule(name="Terse", prompt="Ramble.")):
        await game.add(namesake)
    character = MIRA.model_copy(update={"description": "Another Mira."})
    world = World(name="fen", lore="Wet.")
    rules = (Rule(name="Terse", prompt="Be brief."), Rule(name="Brisk", prompt="Not the starter rule."))
    session = await adopt(game, chat(2, character=character, world=world, rules=rules))

    setup = (await story(game, session)).setup
    assert (setup.character, setup.world, tuple(setup.rules)) == (character, world, rules)
    assert (await game.engine.catalog.find(session.guild, MIRA.kind, "Mira")).entry == MIRA


async def test_an_archive_shares_a_library_entry_only_if_text_and_portrait_are_equal(game):
    original = await game.start()
    story_file = await export(game, original)
    assert (await adopt(game, story_file)).setup == original.setup

    repainted = await adopt(game, story_file.model_copy(update={"portrait": b"another face"}))
    assert (await export(game, repainted)).portrait == b"another face"


async def test_the_rules_of_archives_do_not_fill_the_library(game, monkeypatch):
    monkeypatch.setattr(editing, "MAX_ENTRIES", 3)
    await adopt(game, chat(2, rules=tuple(Rule(name=f"Rule {number}", prompt="Obey.") for number in range(5))))
    await game.add(World(name="Fen"))
    assert (await game.engine.catalog.find(actor().guild, World.kind, "Fen")).entry == World(name="Fen")


async def test_a_full_server_refuses_forks_and_imports_but_can_play_export_and_delete(game, monkeypatch):
    monkeypatch.setattr(quota, "MAX_STORIES_BYTES", 2_500_000)
    await game.add(World(name="Atlas", lore="The library has a quota of its own. " * 100_000))
    rerolled = Line(role=Role.CHARACTER, speaker="Mira", text="Yes.", other_takes=("鐘" * 300_000,))
    story_file = chat(0).model_copy(update={"lines": (rerolled,)})
    session = await adopt(game, story_file)
    copy = await fork(game, session)
    with pytest.raises(ThreadbardError, match="no room"):
        await fork(game, session)
    with pytest.raises(ThreadbardError, match="no room"):
        await adopt(game, story_file)
    assert len(await game.engine.sessions.visible(actor())) == 2

    monkeypatch.setattr(quota, "MAX_STORIES_BYTES", 1_000_000)
    await game.play(session, "Onward.")
    assert len((await export(game, session)).lines) == 3
    await game.engine.privacy.erase(copy.guild, OfSessions((copy.id,)))

    monkeypatch.setattr(quota, "MAX_STORIES_BYTES", 2_500_000)
    await fork(game, session)


async def test_a_session_cannot_gather_more_rules_than_its_archive_may_hold(game):
    rules = tuple(Rule(name=f"Rule {number}", prompt=".") for number in range(MAX_RULES))
    session = await adopt(game, chat(2, rules=rules))
    with pytest.raises(ThreadbardError, match="At most 100 rules"):
        await game.engine.setups.select(actor(ALICE, session), Rule.kind, "Brisk")
    assert (await export(game, await through_an_archive(game, session))).rules == rules


async def test_lines_without_a_speaker_are_the_importers_and_the_chosen_characters(game):
    lines = Line(role=Role.PLAYER, speaker="", text="Hello."), Line(role=Role.CHARACTER, speaker="", text="Tea?")
    story_file = chat(0).model_copy(update={"lines": lines})
    session = await game.engine.transfer.import_story(actor(), story_file, SessionOptions("pannikin"))
    assert list(map(str, (await story(game, session)).messages)) == ["Alice: Hello.", "Pannikin: Tea?"]


async def test_the_importer_of_several_players_log_does_not_take_one_of_their_names(game):
    lines = tuple(Line(role=Role.PLAYER, speaker=name, text="Hello.") for name in ("Wren", "Odo"))
    session = await adopt(game, chat(0).model_copy(update={"lines": lines}))
    assert (await export(game, session)).personas == (Persona("Alice"),)
