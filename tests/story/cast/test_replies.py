"""Replies in a story with several characters."""

import pytest

from bot.errors import ThreadbardError
from bot.library.entries import Character, LoreEntry
from bot.records import CastRole, Kind, ReplyKind
from bot.story.frontend import Failure
from tests.story.casts import BRAM, CORA, TELLER, Table
from tests.story.game import BOB, actor
from tests.story.long_stories import stamp

pytestmark = pytest.mark.settings(embedding_model="openai/embedder")


async def test_two_answer_in_turn_and_the_second_sees_the_first(game, model):
    table = await Table.of(game, BRAM, CORA)
    model.script += ["I saw nothing.", "Nor did I."]

    await table.play("Bram, Mira, Cora: who saw it?")

    assert await table.speakers(3) == ["Alice", "Bram", "Mira"]
    assert "Bram: I saw nothing." in model.calls[-1].messages[-1]["content"]


async def test_a_character_has_their_own_card_and_only_the_names_and_intros_of_the_others(game, model):
    table = await Table.of(game, CORA, TELLER)
    lore = LoreEntry(content="The dies lie under the anvil.", keys=("coins",))
    await table.add(BRAM.model_copy(update={"entries": (lore,)}), intro="A sooty smith.")
    await table.play("Bram, whose coins are these?")

    mira, bram, teller = [await table.prompt(name) for name in ("Mira", "Bram", "Teller")]

    assert "Bram: A sooty smith." in mira
    assert "- Captain Cora" in mira
    for secret in ("forges coins", "under the anvil"):
        assert (secret in mira, secret in bram, secret in teller) == (False, True, True)
    assert [turn.text for turn in (await table.request("Mira")).turns if turn.role == "assistant"] == [
        "Well met, Alice."
    ]


async def test_a_reply_ends_where_it_would_speak_for_another_of_the_cast(game, model):
    table = await Table.of(game, BRAM, TELLER)
    model.script += ['Mira shrugs.\nBram: "I did it."', 'Far away:\nBram: "I am lost."']

    await table.play("Mira?")
    await table.leave("Bram")
    await table.play("What of the road?")

    texts = await game.transcript(table.session)
    assert (texts[-4], texts[-1]) == ("Mira shrugs.", 'Far away:\nBram: "I am lost."')


async def test_a_reroll_keeps_its_speaker_and_its_secrecy(game, model):
    table = await Table.of(game, BRAM)
    await table.play("(whisper to Bram) Where is it?")
    model.script.append("Under the quince.")

    await game.engine.replies.rewrite(table.owner, ReplyKind.REROLL, await stamp(game, table.session))
    await game.settled(table.session)

    assert await table.speakers(1) == ["Bram"]
    assert "quince" in await table.prompt("Bram")
    assert "quince" not in await table.prompt("Mira")


async def test_the_second_speaker_answers_after_a_restart(game, model):
    table = await Table.of(game, BRAM)
    await table.play("Mira, well?")
    async with game.engine.cast._store.transaction(1) as db:  # as a kill between two speakers leaves it
        await db.sessions.set_speakers_due(
            table.session.id, [(await db.sessions.get(table.session.id)).cast[1].id], BOB
        )
    await game.restart()

    [session] = await game.engine.housekeeping.resume_unfinished(1)
    await game.engine.replies.resume(session)
    await game.settled(session)

    assert await table.speakers(3) == ["Alice", "Mira", "Bram"]
    assert await game.engine.housekeeping.resume_unfinished(1) == []


async def test_deleting_an_exit_undoes_it(game, model):
    table = await Table.of(game, BRAM)
    await table.leave("Bram")
    await table.play("The key is under the mat.")
    assert "under the mat" not in await table.prompt("Bram")
    with pytest.raises(ThreadbardError, match="out of the scene"):
        await game.engine.replies.go(table.owner, character="Bram")

    await game.engine.deletions.delete(1, table.lines[-1:])

    assert "under the mat" in await table.prompt("Bram")


async def test_a_newcomer_knows_nothing_and_a_regular_knows_what_was_said_openly(game, model):
    table = await Table.of(game)
    await table.play("The bridge is down.")
    await table.play("(whisper to Mira) I cut the ropes.")

    await table.add(BRAM)
    await table.add(CORA, CastRole.NEWCOMER)

    bram, cora = await table.prompt("Bram"), await table.prompt("Captain Cora")
    assert ("bridge" in bram, "ropes" in bram, "bridge" in cora, "ropes" in cora) == (True, False, False, False)


@pytest.mark.parametrize(
    ("post", "reason"), [("(whisper to Brum) Psst.", "names nobody"), ("(whisper to Bram) Psst.", "out of the scene")]
)
async def test_a_whisper_that_nobody_hears_is_explained_and_not_answered(game, model, post, reason):
    table = await Table.of(game, BRAM)
    await table.leave("Bram")

    await table.play(post)

    [notice] = game.frontend.notices
    assert isinstance(notice, Failure)
    assert reason in notice.reason
    assert not model.calls
    assert await game.engine.housekeeping.resume_unfinished(1) == []


async def test_what_a_cast_refuses(game):
    table = await Table.of(game, TELLER, *(Character(name=f"Extra {letter}") for letter in "ABCDE"))
    refusals = {
        "already has": table.add(Character(name="Mira the Younger", nickname="Mira")),
        "narrator already": table.add(BRAM, CastRole.NARRATOR),
        "never leaves": table.leave("Teller"),
        "in the scene already": table.enter("Mira"),
        "Nobody of the cast": table.leave("Bram"),
        "has a cast": game.engine.setups.select(table.owner, Kind.CHARACTER, "Bram"),
        "owner": game.engine.cast.remove(actor(BOB, table.session), "Mira"),
    }
    for reason, request in refusals.items():
        with pytest.raises(ThreadbardError, match=reason):
            await request
    await table.add(BRAM)
    with pytest.raises(ThreadbardError, match="8 characters at most"):
        await table.add(CORA)


async def test_a_whisper_that_was_missed_makes_no_later_reply_secret(game, model):
    table = await Table.of(game, BRAM)
    await table.leave("Bram")
    await table.play("(whisper to Bram) Psst.")
    await table.enter("Bram")
    model.script.append("The bridge is down.")

    await table.play("Bram, what news?")

    assert "The bridge is down." in await table.prompt("Mira")


async def test_the_others_are_not_told_that_a_narrator_is_in_the_scene(game):
    table = await Table.of(game, TELLER, BRAM)

    prompt = await table.prompt("Mira")

    assert "- Teller tells the story, and is not a person in it." in prompt
    assert "Also in the scene: Bram." in prompt
    assert "Teller enters" not in prompt
