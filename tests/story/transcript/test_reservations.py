"""Table talk that becomes a post after its part of the story has been summarised, or its author erased."""

from bot.story.privacy import OfMember
from bot.story.transcript.incoming_post import Post
from tests.storage.disk import database, query
from tests.story.game import ALICE, BOB, actor


async def test_the_summary_of_its_chapter_is_written_again(game, model):
    session = await game.start()
    await game.play(session, "I come in.")
    talk = await game.post(session, "// I bury the garnet.")
    for step in range(4):
        await game.play(session, f"Step {step}.")
    await game.engine.background.compact(actor(ALICE, session))
    calls = len(model.calls)

    await game.engine.posts.receive_edited_talk(
        session.guild, Post(talk, session.thread, ALICE, "Alice", "I bury the garnet.")
    )
    await game.settled(session)

    material = model.calls[calls].prompt
    assert material.index("I come in.") < material.index("I bury the garnet.") < material.index("Step 0.")


async def test_erasure_takes_a_members_places(game):
    session = await game.start()
    await game.post(session, "// mine")
    await game.post(session, "// only watching", BOB)
    await game.engine.privacy.erase(session.guild, OfMember(BOB))
    assert query(database(game), "SELECT author FROM reservations") == [(ALICE,)]
