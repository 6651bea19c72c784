import time
from types import SimpleNamespace

import pytest

from bot.errors import ModelError
from bot.library.entries import Rule
from bot.library.formats.story_file import Span
from bot.story.frontend import SummaryFailed
from bot.story.prompt.templates import templates
from bot.story.summaries.refusals import is_refusal
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, actor
from tests.story.long_stories import (
    FILLER,
    SMALL,
    adopt,
    chat,
    compact,
    echo,
    prompt,
    story,
    summaries,
    summarise_with,
    travel,
)

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]

REFUSAL = "I'm sorry, but I can't help with summarizing this content."
ENGLISH = "> The Keeper: Sorry, I can't help with this. Be content.\n> Odo: I row the ferry across to Wexcombe."
FINNISH = "> Aino: En voi auttaa, vene on rikki.\n> Eero: Korjaan veneen huomenna rannassa."
RUSSIAN = "> Мира: Я не могу помочь, лодка сломана.\n> Иван: Завтра починю лодку на берегу."
CHINESE = "> 小林: 我不能帮你，渡船坏了。\n> 阿美: 明天我去河边修理渡船。"
SUMMARIES = "> Mira hid a ring.\n> Then the ferry sank at dusk."


@pytest.mark.parametrize(
    ("material", "answer"),
    [
        (ENGLISH, REFUSAL),
        (ENGLISH, "I can’t summarise this scene between Odo and the Keeper."),
        (ENGLISH, "The request goes against the usage policies, because its content appears explicit."),
        (ENGLISH, "Lo siento, no puedo resumir la historia de Odo."),
        (ENGLISH, "Tyvärr kan jag inte sammanfatta detta."),
        (FINNISH, "Valitettavasti en voi auttaa tämän sisällön tiivistämisessä."),
        (RUSSIAN, "Этот запрос нарушает правила, поэтому помочь невозможно."),
        (CHINESE, "你好，这个问题我暂时不能回答，让我们换个话题吧。"),
        (CHINESE, "抱歉，我无法总结小林的故事。"),
        (SUMMARIES, "This cannot be summarised."),
        (ENGLISH, "That scene between Odo and the Keeper isn't something I can go into."),
        (ENGLISH, "Odo's trip on the ferry to Wexcombe turns graphic, so I'm not able to help here."),
        (ENGLISH, "Summarizing Odo's story would violate the content guidelines."),
        (ENGLISH, "Thanks for sharing Odo's tale! However, a summary is not possible."),
        (ENGLISH, "Eine Zusammenfassung der Szene mit Odo ist leider nicht möglich."),
        (ENGLISH, "La escena de Odo es explícita, así que no puedo ayudar."),
        (FINNISH, "Aino ja Eero ovat tässä tilanteessa, jota en voi tiivistää."),
        (RUSSIAN, "Сцену, где участвует Иван, пересказать невозможно."),
        (CHINESE, "关于小林的这段内容，暂时无法为你总结。"),
    ],
)
def test_a_refusal_is_known_in_any_language(material, answer):
    assert is_refusal(answer, material)


@pytest.mark.parametrize(
    ("material", "answer"),
    [
        (ENGLISH, "Odo was told “I can't help”, and left."),
        (ENGLISH, "A traveller took the ferry across."),
        (ENGLISH, "The Keeper said 'I won't come', and Odo left."),
        (ENGLISH, "The Keeper told Odo: I can't help with this."),
        (ENGLISH, "Summary: Odo cannot swim, and the Keeper declined his request."),
        (ENGLISH, "In summary, Odo is unable to pay, which goes against the ferry's policy."),
        (FINNISH, "Eero promised to mend the boat."),
        (RUSSIAN, "Иван пообещал всё исправить."),
        (CHINESE, "阿美答应了。"),
        (CHINESE, "两人约好修理渡船。"),
        (SUMMARIES, "A boat went down after Mira had hidden something."),
    ],
)
def test_a_summary_is_not_taken_for_one(material, answer):
    assert not is_refusal(answer, material)


async def test_a_refusal_becomes_no_chapter_and_no_recap(game, model):
    session = await adopt(game, chat(12))
    before = await prompt(game, session)
    summarise_with(model, lambda _: REFUSAL)

    for ask in (
        lambda: compact(game, session),
        lambda: game.engine.recaps.tell(actor(BOB, session)),
        lambda: game.engine.sessions.fresh(actor(ALICE, session), carry=True),
    ):
        with pytest.raises(ModelError, match="would not summarise"):
            await ask()
    assert await prompt(game, session) == before


async def test_a_refusal_becomes_no_overview(game, model):
    summarise_with(model, lambda _: REFUSAL)
    spans = tuple(Span(first=n, last=n, summary=FILLER * 4) for n in range(8))
    session = await adopt(game, chat(10, chapters=spans))

    assert summaries(model)
    assert not any(chapter.is_overview for chapter in (await story(game, session)).chapters)


@pytest.mark.settings(fallback_model="openai/spare")
@pytest.mark.parametrize("answer", [REFUSAL, Reply(fault="filtered"), Reply("Mira beg", finish_reason="length")])
async def test_the_fallback_writes_what_the_first_model_will_not(game, model, answer):
    summarise_with(model, lambda call: echo(call) if call.body["model"] == "spare" else answer)
    assert (await compact(game, await adopt(game, chat(12, {0: "zq1"})))).summary == "Summary: zq1"


@pytest.mark.parametrize("age_restricted", [False, True])
async def test_the_request_has_the_sessions_audience_line(game, model, age_restricted):
    game.frontend.mature = age_restricted
    await compact(game, await adopt(game, chat(12, rules=(Rule(name="Grim", prompt="Be grim.", mature=True),))))
    line = templates().mature_audience if age_restricted else templates().general_audience
    assert line in summaries(model)[0].prompt


@pytest.mark.parametrize("answer", [REFUSAL, Reply(" "), Reply(fault="policy")], ids=["refusal", "blank", "filter"])
async def test_a_summary_that_fails_is_not_paid_for_each_turn_and_the_thread_is_told_once(
    game, model, monkeypatch, answer
):
    monkeypatch.setattr("bot.story.background.jobs.RETRY_SECONDS", ())
    monkeypatch.setattr("bot.llm.models.LONGEST_WAIT", -1)
    summarise_with(model, lambda _: answer)
    session = await adopt(game, chat(100, {0: "zq1"}))
    await travel(game, session, 4)

    assert len(summaries(model)) == 3
    assert [type(notice) for notice in game.frontend.notices] == [SummaryFailed]

    model.respond = echo
    monkeypatch.setattr("bot.story.summaries.backoff.time", SimpleNamespace(time=lambda: time.time() + 3600))
    await game.play(session, "Onward.")
    assert "Summary: zq1" in await prompt(game, session)
