import pytest

from bot.llm.tokens import count_tokens
from tests.fakes.model import Reply
from tests.story.long_stories import FILLER, SMALL, echo, last_reply

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]


async def test_prompts_come_to_fit_a_model_that_takes_twice_the_tokens(game, model):
    model.respond = lambda call: Reply(echo(call), usage={"prompt_tokens": 2 * count_tokens(call.prompt)})
    session = await game.start()
    sizes = []
    for _ in range(8):
        await game.play(session, FILLER * 4)
        call = last_reply(model)
        sizes.append(2 * count_tokens(call.prompt) + call.body["max_tokens"])
    assert game.settings.context_tokens / 2 < max(sizes) <= game.settings.context_tokens
