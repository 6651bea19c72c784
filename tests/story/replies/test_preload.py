import asyncio

import pytest

from bot.llm.models import Models
from bot.llm.request import Completion
from tests.story.game import actor


@pytest.mark.settings(model="builtin")
async def test_the_builtin_model_reads_ahead_exactly_what_the_first_reply_opens_with(game, monkeypatch):
    requests = asyncio.Queue()

    async def note(_models, request, *_callbacks):
        requests.put_nowait(request)
        return Completion("Come in.")

    monkeypatch.setattr(Models, "preload", note)
    monkeypatch.setattr(Models, "complete", note)
    session = await game.start()
    read_ahead = await requests.get()
    await game.play(session, "I knock.")
    first = await requests.get()

    assert "Well met" in read_ahead.turns[-2].text
    assert first.turns[:-1] == read_ahead.turns[:-1]
    await game.enter(await game.engine.sessions.fresh(actor(session=session)))
    assert (await requests.get()).turns == read_ahead.turns
