import asyncio
from unittest import mock

import numpy as np
import pytest

from bot.errors import ForbiddenError, NotFoundError, StaleError, StorageError, ThreadbardError
from bot.library.entries import Character, LoreEntry, World
from bot.memory.recall import Memory
from bot.records import Kind, ReplyKind, Scope
from bot.storage.database import Database
from bot.storage.erasure.queries import ErasureQueries
from bot.storage.erasure.rules import DEPENDENT, IMPERSONAL, MEMBER_RULES
from bot.story.messages import ReplyVersion
from bot.story.permissions import Rank
from bot.story.privacy import OfChannel, OfMember, OfServer, OfSessions, Tally
from tests.fakes.model import Reply, embedding
from tests.storage.disk import contents, database, holders, query, vectors
from tests.story.game import ALICE, BOB, CAROL, actor
from tests.story.traces import BOBS, MARKER, TRACES, WORDS, add_lore, chatter, compact, latest, shared

pytestmark = pytest.mark.settings(embedding_model="openai/embedder")

ADMIN = actor(CAROL, admin=True)


@pytest.fixture
async def session(game):
    return await shared(game)


COUNTED = {
    "sessions": "SELECT count(*) FROM sessions",
    "messages": "SELECT count(*) FROM messages",
    "summaries": "SELECT count(text) FROM derived WHERE kind IN ('chapter', 'overview')",
    "pins": "SELECT count(*) FROM pins",
    "personas": "SELECT count(*) + (SELECT count(persona_name) FROM players) FROM personas",
    "selections": "SELECT count(*) FROM selections",
    "entries": "SELECT count(*) FROM entries WHERE shelving != 'shared'",
}


def census(game):
    return {kind: query(database(game), statement)[0][0] for kind, statement in COUNTED.items()}


async def erase_as_previewed(game, target):
    """The preview is counted by queries of its own, so check it against the rows that really go."""
    plan = await game.engine.privacy.plan(1, target)
    before = census(game)
    with mock.patch.object(game.engine.background, "schedule") as schedule:  # new summaries would spoil the count
        done = await game.engine.privacy.erase(1, target)
    gone = {kind: before[kind] - left for kind, left in census(game).items()}
    for call in schedule.call_args_list:
        game.engine.background.schedule(*call.args)
    assert gone == {kind: getattr(plan.tally, kind) for kind in COUNTED}
    assert done.tally == plan.tally
    return done


async def erase_alice(game):
    return await erase_as_previewed(game, (await game.engine.privacy.plan_own(actor())).target)


def her_vector(model):
    """As Chroma stores it."""
    text = next(text for texts in model.embedded for text in texts if MARKER in text)
    return np.array(embedding(text), np.float32).tobytes()


async def remembered(game, model, session):
    """Alice's words are in a summary, and have a vector."""
    await game.play(session, WORDS)
    await chatter(game, session, 4)
    await compact(game, model, session, WORDS)
    assert vectors(game, session.id).exists()


@pytest.mark.parametrize("trace", TRACES)
async def test_a_members_words_leave_the_disk_and_the_story_goes_on(game, model, session, trace):
    await TRACES[trace](game, model, session)
    await game.settled(session)
    assert holders(game, MARKER)

    await erase_alice(game)
    assert not holders(game, MARKER)

    await game.play(session, "Bob looks around.", BOB)
    assert "Bob looks around." in model.calls[-1].prompt
    assert MARKER not in model.calls[-1].prompt
    assert BOBS in await game.transcript(session)
    assert (await game.engine.sessions.get(actor(BOB, session), Rank.OWNER)).owner == BOB


async def test_every_table_has_a_rule(game, session):
    tables = contents(database(game))
    assert tables.keys() == MEMBER_RULES.keys() | DEPENDENT | IMPERSONAL


@pytest.mark.parametrize("target", [OfMember(ALICE), OfServer()], ids=["member", "server"])
async def test_nothing_is_left_of_a_member_who_did_everything(game, model, target):
    for leave in TRACES.values():
        await leave(game, model, session := await shared(game))
        await game.settled(session)
    await erase_as_previewed(game, target)

    assert not holders(game, MARKER)
    members = {"author", "member", "owner", "note_author", "title_author", "asked_by", "editors", "quoted"}
    rows = [row for rows in contents(database(game)).values() for row in rows]
    hers = [row for row in rows if any(str(ALICE) in str(row[column]) for column in members & row.keys())]
    assert [(row["seat"], row["name"]) for row in hers] == ([("removed", "")] if rows else [])
    assert bool(rows) == isinstance(target, OfMember)


async def test_a_members_vectors_go_and_the_others_memory_is_rebuilt(game, model, session):
    await remembered(game, model, session)
    assert holders(game, vector := her_vector(model))
    model.embedded.clear()

    await erase_alice(game)
    await game.settled(session)

    assert not holders(game, vector)
    assert any(BOBS in text for texts in model.embedded for text in texts)
    assert (await game.engine.background.progress(session)).summarised == 1
    assert not holders(game, MARKER)


async def test_the_vector_of_a_post_that_was_deleted_earlier_goes_too(game, model, session):
    post = await game.play(session, WORDS)
    await chatter(game, session, 4)
    await compact(game, model, session, "Chores.")
    vector = her_vector(model)
    await game.engine.deletions.delete(1, [post])
    await game.settled(session)
    assert holders(game, vector)

    await erase_alice(game)
    assert not holders(game, vector)


@pytest.mark.settings(context_tokens=2000)
async def test_the_vectors_of_long_lore_go_with_what_was_written_into_it(game, model, session):
    lore = " ".join(f"The vale has a well numbered {number}." for number in range(200))
    await game.add(World(name="Vale", lore=lore), BOB)
    await game.engine.library_editor.edit(
        actor(admin=True), Kind.WORLD, "Vale", lambda world: world.model_copy(update={"lore": f"{lore} {WORDS}"})
    )
    await game.engine.housekeeping.tidy()
    await game.engine.setups.select(actor(ALICE, session), Kind.WORLD, "Vale")
    await game.play(session, "Bob draws water.", BOB)
    vector = her_vector(model)
    assert holders(game, vector)

    await erase_alice(game)
    assert not holders(game, vector)
    assert (await game.engine.catalog.find(1, Kind.WORLD, "Vale")).entry.lore == lore


async def test_the_title_passes_to_the_next_post(game):
    session = await game.start(owner=BOB)
    await game.play(session, WORDS)
    await game.play(session, BOBS, BOB)
    await erase_alice(game)

    assert game.frontend.titles == [WORDS, BOBS]


async def test_a_solo_session_goes_and_an_entry_that_others_play_with_stays(game):
    await game.add(Character(name="Unplayed"))
    solo, together = await game.start(), await game.start()
    await game.play(solo, WORDS)
    await game.play(together, BOBS, BOB)
    await game.engine.setups.select(actor(), Kind.CHARACTER, "Mira")

    done = await erase_alice(game)

    assert done.tally == Tally(sessions=1, messages=3, selections=1, entries=1, traces=2, spared=1)
    assert [session.id for session in await game.engine.sessions.of_server(ADMIN)] == [together.id]
    assert (await game.engine.catalog.find(1, Kind.CHARACTER, "Mira")).listing.author is None


async def test_only_what_an_admin_added_leaves_an_entry(game):
    bobs = LoreEntry(content="The well is dry.", keys=("well",))
    await game.add(World(name="Vale", lore="A green vale.\nIt rains.", entries=(bobs,)), BOB)
    await add_lore(game, "Vale", LoreEntry(content=WORDS, keys=("well", "beetle")))
    changes = {"lore": f"A green vale.\nIt rains. {WORDS}", "name": MARKER}
    await game.engine.library_editor.edit(
        actor(admin=True), Kind.WORLD, "Vale", lambda world: world.model_copy(update=changes)
    )

    assert (await erase_alice(game)).tally.traces
    [listing] = [listed for listed in await game.engine.catalog.listings(1, Kind.WORLD) if listed.author == BOB]
    world = (await game.engine.catalog.find(1, Kind.WORLD, listing.name)).entry
    assert world == World(name=f"Unnamed #{listing.id}", lore="A green vale.\nIt rains.", entries=(bobs,))


async def test_erasure_is_no_way_back_for_a_removed_member(game):
    session = await game.start(owner=BOB)
    await game.engine.players.remove(actor(BOB, session), ALICE, "Alice")
    await erase_alice(game)
    await game.play(session, WORDS)

    assert WORDS not in await game.transcript(session)


@pytest.mark.parametrize("whole_channel", [False, True], ids=["session", "channel"])
async def test_a_session_or_a_channel_goes_and_its_neighbours_stay(game, model, session, whole_channel):
    elsewhere = [await shared(game, Scope(1, 3)), await shared(game, Scope(2, 2))]
    await remembered(game, model, session)
    for trace in ("purged_post", "roll"):
        await TRACES[trace](game, model, session)
    await game.engine.pins.pin(actor(ALICE, session, moderator=True), WORDS, channel_wide=whole_channel)

    plan = await game.engine.privacy.plan_as_admin(
        ADMIN, OfChannel(2) if whole_channel else OfSessions((session.id.upper(),))
    )
    assert holders(game, MARKER), "a preview deletes nothing"
    done = await erase_as_previewed(game, plan.target)

    assert done.tally == plan.tally == Tally(sessions=1, messages=16, summaries=1, pins=1, traces=2)
    assert not holders(game, MARKER)
    assert not vectors(game, session.id).exists()
    for other in elsewhere:
        assert BOBS in await game.transcript(other)


async def test_a_running_reply_is_cancelled_and_starts_over_without_them(game, model, session):
    await game.play(session, WORDS)
    model.script.append(Reply(f"So: {WORDS}", after=3, hold=asyncio.Event()))
    number = len(model.calls)
    await game.post(session, "Bob asks what she said.", BOB)
    call = await model.call(number)
    await call.held.wait()

    await erase_alice(game)
    await call.closed.wait()
    await game.settled(session)

    assert not call.finished
    assert len(model.calls) == number + 2
    assert MARKER not in model.calls[-1].prompt + str(game.frontend.shown)
    assert not holders(game, MARKER)


async def test_their_direction_is_not_sent_again(game, model, session):
    model.script.append(Reply(hold=asyncio.Event()))
    number = len(model.calls)
    await game.engine.replies.go(actor(ALICE, session), WORDS)
    await (await model.call(number)).held.wait()

    await erase_alice(game)
    await game.settled(session)
    await game.engine.replies.rewrite(
        actor(BOB, session), ReplyKind.REROLL, ReplyVersion.of(await latest(game, session))
    )
    await game.settled(session)

    assert [MARKER in call.prompt for call in model.calls[number:]] == [True, False, False]


async def test_a_running_summary_is_cancelled(game, model, session):
    post = await game.play(session, "Nothing.")
    await chatter(game, session, 4)
    await compact(game, model, session, "Chores.")
    model.script.append(Reply(WORDS, hold=asyncio.Event()))
    number = len(model.calls)
    await game.engine.edits.edit(1, post, WORDS)
    call = await model.call(number)
    await call.held.wait()

    await erase_alice(game)
    await call.closed.wait()
    await game.settled(session)

    assert not call.finished
    assert not holders(game, MARKER)


@pytest.mark.parametrize("command", ["compact", "carry"])
async def test_a_summary_that_someone_asked_for_cannot_bring_text_back(game, model, session, command):
    await game.play(session, WORDS)
    await chatter(game, session, 4)
    model.script.append(Reply(WORDS, hold=(hold := asyncio.Event())))
    number, bob = len(model.calls), actor(BOB, session, moderator=True)
    engine = game.engine
    asked = asyncio.create_task(
        engine.background.compact(bob) if command == "compact" else engine.sessions.fresh(bob, carry=True)
    )
    await (await model.call(number)).held.wait()

    await erase_alice(game)
    hold.set()

    with pytest.raises(StaleError):
        await asked
    assert not holders(game, MARKER)


class CrashError(Exception):
    pass


@pytest.mark.parametrize(
    ("owner", "step"), [(Memory, "erase"), (Database, "vacuum"), (ErasureQueries, "clear_tombstones")]
)
async def test_an_interrupted_erasure_finishes_after_a_restart(game, model, session, monkeypatch, owner, step):
    def crash(*_):
        raise CrashError

    await remembered(game, model, session)
    vector = her_vector(model)
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, crash)
        with pytest.raises(CrashError):
            await erase_alice(game)
    await game.restart()
    assert contents(database(game))["tombstones"]

    await game.engine.housekeeping.tidy()
    await game.settled(session)

    assert not holders(game, MARKER) + holders(game, vector)
    assert not contents(database(game))["tombstones"]
    assert (await game.engine.background.progress(session)).summarised == 1
    assert vectors(game, session.id).exists()


async def test_an_erasure_that_fails_among_its_rows_deletes_none(game, model, session, monkeypatch):
    await game.play(session, WORDS)
    await game.restart()
    before = contents(database(game))
    monkeypatch.setitem(MEMBER_RULES, "personas", ("DELETE FROM nowhere WHERE ?",))

    with pytest.raises(Exception, match="no such table"):
        await game.engine.privacy.erase(1, OfMember(ALICE))
    assert contents(database(game)) == before


async def test_the_text_goes_even_while_the_vectors_cannot(game, session):
    await game.play(session, WORDS)
    (game.settings.state_dir / "vectors").write_text("not a folder")

    with pytest.raises(StorageError, match="deleted, but not yet off the disk"):
        await erase_alice(game)
    assert not holders(game, MARKER)


async def test_an_owner_cannot_delete_the_posts_of_others(game):
    session = await game.start()
    plan = await game.engine.privacy.plan_session(actor(ALICE, session), None)
    await game.play(session, BOBS, BOB)

    with pytest.raises(StaleError, match="other members' posts"):
        await game.engine.privacy.erase(1, plan.target)
    with pytest.raises(ForbiddenError, match="other members' posts"):
        await game.engine.privacy.plan_session(actor(ALICE, session), None)
    assert (await game.engine.privacy.plan_session(actor(CAROL, session, moderator=True), None)).tally.sessions == 1


async def test_admins_reach_their_own_server_only(game, session):
    privacy = game.engine.privacy
    for attempt in (privacy.plan_as_admin(actor(moderator=True), OfServer()), privacy.plan_prune(actor(), 30)):
        with pytest.raises(ForbiddenError):
            await attempt
    with pytest.raises(NotFoundError):
        await privacy.plan_as_admin(actor(scope=Scope(2, 2), admin=True), OfSessions((session.id,)))


async def test_pruning_spares_what_is_in_use(game, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("bot.story.sessions.lifecycle.time", type("Past", (), {"time": lambda: 1e9}))
        idle, revived = await game.start(), await game.start()
    recent = await game.start()
    with pytest.raises(ThreadbardError, match="7 days or more"):
        await game.engine.privacy.plan_prune(ADMIN, 6)

    plan = await game.engine.privacy.plan_prune(ADMIN, 7)
    await game.play(revived, "I am back.")
    await game.engine.privacy.erase(1, plan.target)

    assert {session.id for session in plan.sessions} == {idle.id, revived.id}
    assert {session.id for session in await game.engine.sessions.of_server(ADMIN)} == {revived.id, recent.id}
