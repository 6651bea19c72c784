from bot.llm.models import Models
from tests.story.game import actor


async def test_opening_a_session_starts_loading_its_model(game, monkeypatch):
    preloaded = []
    monkeypatch.setattr(Models, "preload", lambda _, model: preloaded.append(model))
    session = await game.start()
    await game.engine.sessions.resume(actor(), session.id)
    await game.engine.sessions.fresh(actor(session=session))
    assert preloaded == [game.settings.model] * 3
