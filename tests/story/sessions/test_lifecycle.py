import asyncio

import pytest

from tests.fakes.model import Reply
from tests.story.game import ALICE, actor
from tests.story.long_stories import last_reply


async def test_a_story_outlives_a_restart(game, model):
    session = await game.start()
    model.script.append("Mira pours the ale.")
    await game.play(session, "I sit down.")
    await game.restart()
    await game.play(session, "I drink.")

    assert [(turn["role"], turn["content"]) for turn in model.calls[-1].messages[2:]] == [
        ("assistant", "Well met, Alice."),
        ("user", "Alice: I sit down."),
        ("assistant", "Mira pours the ale."),
        ("user", "Alice: I drink."),
    ]


@pytest.mark.settings(context_tokens=2000)
async def test_a_long_story_compacts_itself_and_recalls_its_start(game, model):
    session = await game.start()
    await game.play(session, "I bury the garnet ring under the third elm.")
    for turn in range(40):
        await game.play(session, f"Day {turn} of the road brings rain, mud and a quarrel about the supper. " * 2)
    await game.play(session, "Where is the garnet ring?")

    assert "under the third elm" in last_reply(model).messages[-1]["content"]
    assert (await game.engine.inspection.info(actor(ALICE, session))).layout.story.chapters


async def test_a_reply_that_ends_before_it_hears_of_an_edit_is_not_saved(game, model, monkeypatch):
    monkeypatch.setattr(
        "bot.story.replies.state.ReplyStates.restart_reply_after", lambda *_: None
    )  # so only the database can tell
    session, hold = await game.start(), asyncio.Event()
    model.script += [Reply("Mira pours the ale.", hold=hold), "Mira pours the wine."]
    post = await game.post(session, "I order ale.")
    await model.call(0)
    await game.engine.edits.edit(session.guild, post, "I order wine.")
    hold.set()
    await game.settled(session)

    assert (await game.transcript(session))[1:] == ["I order wine.", "Mira pours the wine."]
    assert list(game.frontend.shown.values())[1:] == ["Mira pours the wine."]
