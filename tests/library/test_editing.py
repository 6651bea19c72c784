"""A server's library, through the engine."""

import pytest

from bot.cli.state_dir import StateDir
from bot.errors import ForbiddenError, NameTakenError, NotFoundError, ThreadbardError
from bot.library.entries import Character, Rule, World
from bot.library.formats.read import Imported
from bot.records import Kind, Scope, Shelving
from bot.story.privacy import OfSessions
from bot.story.sessions.lifecycle import SessionOptions
from tests.storage.disk import holders
from tests.story.game import ALICE, BOB, CAROL, MIRA, actor

ADMIN = actor(CAROL, admin=True)
CHARACTER = Kind.CHARACTER


def becomes(**fields):
    return lambda entry: entry.model_copy(update=fields)


async def find(game, name, guild=1):
    return await game.engine.catalog.find(guild, CHARACTER, name)


@pytest.fixture
def library_editor(game):
    return game.engine.library_editor


@pytest.fixture
def file(game):
    """One of the operator's, put there while the bot runs."""
    path = StateDir(game.settings.state_dir).library / "characters" / "ash.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"name": "Ash", "description": "A ferryman.", "first_mes": "Aboard."}')
    return path


async def test_only_the_author_or_an_admin_changes_an_entry(game, library_editor):
    await game.add(MIRA)
    bob = actor(BOB, moderator=True)
    for attempt in (
        library_editor.editable(bob, CHARACTER, "Mira"),
        library_editor.edit(bob, CHARACTER, "Mira", becomes(description="")),
        library_editor.add(bob, Imported(Character(name="MIRA")), overwrite=True),
        library_editor.deletable(bob, CHARACTER, "Mira"),
        library_editor.delete(bob, CHARACTER, "Mira"),
    ):
        with pytest.raises(ForbiddenError):
            await attempt
    assert (await find(game, "mira")).entry == MIRA

    await library_editor.edit(actor(), CHARACTER, "Mira", becomes(description="Hers."))
    await library_editor.edit(ADMIN, CHARACTER, "Mira", becomes(scenario="The admin's."))
    item = await find(game, "Mira")
    assert (item.entry.description, item.entry.scenario, item.listing.author) == ("Hers.", "The admin's.", ALICE)


async def test_a_library_belongs_to_one_server(game, library_editor):
    await game.add(MIRA)
    with pytest.raises(NotFoundError):
        await library_editor.delete(actor(scope=Scope(2, 2), admin=True), CHARACTER, "Mira")
    await game.add(Character(name="Other"), scope=Scope(2, 2))  # it has the same id there

    assert [(await find(game, *where)).entry.name for where in [("Mira", 1), ("Other", 2)]] == ["Mira", "Other"]


async def test_overwriting_asks_first_and_keeps_only_ones_own_portrait(game, library_editor):
    await library_editor.add(actor(), Imported(MIRA, b"hers"))
    with pytest.raises(NameTakenError):
        await library_editor.add(actor(), Imported(Character(name="mira")))

    await library_editor.add(actor(), Imported(Character(name="mira")), overwrite=True)
    assert (await find(game, "Mira")).portrait == b"hers"
    await library_editor.add(ADMIN, Imported(MIRA), overwrite=True)
    item = await find(game, "Mira")
    assert (item.entry, item.portrait, item.listing.author) == (MIRA, None, CAROL)


async def test_an_edit_and_a_new_name_reach_the_sessions(game, model, library_editor):
    session = await game.start()
    await game.play(session, "Hello.")
    await game.add(Character(name="Taken"))
    for name in ("taken", "Narrator"):
        with pytest.raises(ThreadbardError, match="Another character is named"):
            await library_editor.edit(actor(), CHARACTER, "Mira", becomes(name=name))

    await library_editor.edit(
        actor(), CHARACTER, "Mira", becomes(name="Myra", description="{{char}} has sold the inn.")
    )
    await game.play(session, "Hello again.")

    assert "Myra has sold the inn." in model.calls[-1].prompt
    assert not holders(game, "keeps the inn")
    with pytest.raises(NotFoundError, match="Close to it: Myra"):
        await find(game, "Mira")


async def test_deletion_breaks_no_session_and_the_text_goes_with_the_last(game, model, library_editor):
    entries = MIRA, World(name="Vale", lore="A green vale."), Rule(name="Terse", prompt="Few words.")
    session = await game.start(*entries[:2])
    await game.add(entries[2])
    await game.engine.setups.select(actor(ALICE, session), Kind.RULE, "Terse")
    await game.engine.sessions.resume(actor(), session.id)
    for entry in entries:
        assert (await library_editor.deletable(actor(), entry.kind, entry.name))[1] == 1
        await library_editor.delete(actor(), entry.kind, entry.name)
        assert entry.name not in [listed.name for listed in await game.engine.catalog.listings(1, entry.kind)]
    await game.add(Character(name="Mira", description="A namesake."), BOB)
    await game.restart()

    await game.play(session, "Hello.")
    texts = ("keeps the inn", "A green vale.", "Few words.")
    assert all(text in model.calls[-1].prompt for text in texts)
    assert (await game.engine.setups.choices(actor())).character is None

    await game.engine.privacy.erase(1, OfSessions((session.id,)))
    assert not any(holders(game, text) for text in texts)


async def test_an_entry_that_nobody_plays_with_any_more_leaves_the_disk(game, library_editor):
    session = await game.start()
    await game.add(Character(name="Unplayed", description="Never on stage."))
    for name in ("Mira", "Unplayed"):
        await library_editor.delete(actor(), CHARACTER, name)
    assert not holders(game, "Never on stage.")

    await game.engine.setups.select(actor(ALICE, session), CHARACTER, "Narrator")
    await game.engine.housekeeping.tidy()
    assert not holders(game, "keeps the inn")


async def test_a_session_follows_a_shared_file_and_outlives_it(game, model, file):
    session = await game.enter(await game.engine.sessions.new(actor(), SessionOptions("ash")))
    file.write_text('{"name": "Ash", "description": "A retired ferryman."}')
    await game.engine.catalog.refresh()
    await game.play(session, "Hello.")
    assert "A retired ferryman." in model.calls[-1].prompt

    file.unlink()
    await game.restart()
    await game.play(session, "Still there?")
    assert "ferryman." in model.calls[-1].prompt
    with pytest.raises(NotFoundError):
        await find(game, "Ash")


async def test_an_admins_edit_of_a_shared_file_is_that_servers_copy(game, library_editor, file):
    assert (await find(game, "Ash")).listing.shelving is Shelving.SHARED
    with pytest.raises(ForbiddenError):
        await library_editor.edit(actor(), CHARACTER, "Ash", becomes(description="Mine."))
    with pytest.raises(ForbiddenError, match="file of the operator's"):
        await library_editor.delete(ADMIN, CHARACTER, "Ash")

    await library_editor.edit(ADMIN, CHARACTER, "Ash", becomes(description="A pirate."))
    assert [(await find(game, "Ash", guild)).entry.description for guild in (1, 2)] == ["A pirate.", "A ferryman."]
    assert [listed.name for listed in await game.engine.catalog.listings(1, CHARACTER)].count("Ash") == 1
    await library_editor.delete(ADMIN, CHARACTER, "Ash")
    assert (await find(game, "Ash")).entry.description == "A ferryman."


async def test_an_id_finds_its_entry_but_hides_no_name(game, library_editor):
    await library_editor.add(actor(), Imported(MIRA, alias="innkeeper"))
    await library_editor.add(actor(), Imported(Character(name="Impostor"), alias="narrator"))
    await library_editor.edit(actor(), CHARACTER, "Mira", becomes(description=""))

    assert [(await find(game, name)).entry.name for name in ("INNKEEPER", "narrator")] == ["Mira", "Narrator"]
    await game.add(Character(name="Innkeeper"), BOB)
    assert (await find(game, "innkeeper")).listing.author == BOB


@pytest.mark.parametrize("name", ["", " ", "%", "' OR 1 --"])
async def test_a_blank_or_odd_name_finds_nothing(game, library_editor, name):
    await game.add(MIRA)
    with pytest.raises(NotFoundError):
        await library_editor.delete(ADMIN, CHARACTER, name)


@pytest.mark.parametrize(("limit", "value"), [("MAX_ENTRIES", 1), ("MAX_BYTES", 50)])
async def test_a_full_library_refuses_more_but_can_shrink(game, library_editor, monkeypatch, limit, value):
    await game.add(MIRA)
    await game.add(Character(name="Second"))
    monkeypatch.setattr(f"bot.library.editing.{limit}", value)

    with pytest.raises(ThreadbardError, match="library is full"):
        await game.add(Character(name="Third"))
    with pytest.raises(NotFoundError):
        await find(game, "Third")
    await library_editor.edit(actor(), CHARACTER, "Mira", becomes(description=""))
    assert (await find(game, "Mira")).entry.description == ""
