import asyncio
import shutil
import time

import pytest

from bot.cli.state_dir import StateDir
from bot.errors import ForbiddenError, LimitError, ThreadbardError
from bot.library.formats.story_file import Span
from bot.llm.tokens import count_tokens
from bot.records import ReplyKind, Role, Scope, Usage
from bot.story.daily_limits import DAY, DailyLimits
from bot.story.messages import ReplyVersion
from bot.story.privacy import OfMember, OfServer
from bot.story.replies.queue import KEPT_CHANGING
from tests.fakes.model import Reply
from tests.storage.disk import contents
from tests.story.game import ALICE, BOB, CAROL, Game, actor
from tests.story.long_stories import FILLER, SMALL, adopt, chat, echo, summaries, summarise_with, travel
from tests.story.traces import chatter, latest

pytestmark = pytest.mark.settings(embedding_model="openai/embedder")

ADMIN = actor(CAROL, admin=True)
ELSEWHERE = Scope(2, 2)


def costing(tokens, **more):
    return Reply(usage={"prompt_tokens": tokens - 10, "completion_tokens": 10, **more})


def reasons(game):
    return [notice.reason for notice in game.frontend.notices]


def set_clock(game, seconds_from_midnight):
    """Relative to the coming midnight."""
    midnight = (time.time() // DAY + 1) * DAY
    game.engine.spending._clock = lambda: midnight + seconds_from_midnight


@pytest.mark.settings(member_daily_replies=1)
async def test_a_member_is_told_once_and_their_posts_are_kept(game, model):
    session = await game.start()
    set_clock(game, -90 * 60)
    for text in ("One.", "Two.", "Three."):
        await game.play(session, text)
    await game.restart()
    await game.play(session, "Four.")

    assert len(model.calls) == 1
    assert reasons(game) == [
        "You have reached your daily limit of 1 reply. It resets at midnight UTC, in 1 h 30 min. "
        "Posts are kept meanwhile."
    ]
    await game.play(session, "Five.", BOB)
    assert "Alice: Two." in model.calls[1].prompt
    assert "Alice: Four." in model.calls[1].prompt
    await game.play(await game.start(scope=ELSEWHERE), "Another server has its own count.")
    assert len(model.calls) == 3


@pytest.mark.settings(member_daily_replies=1)
async def test_limits_reset_at_midnight_and_yesterdays_members_are_forgotten(game, model):
    session = await game.start()
    for seconds, calls in [(-2, 1), (-1, 1), (0, 2), (-1, 2), (1, 2)]:  # the clock is put back once
        set_clock(game, seconds)
        await game.play(session, "Again.")
        assert len(model.calls) == calls
    assert len(reasons(game)) == 2

    await game.engine.spending.usage_report(ADMIN)
    await game.engine.housekeeping.tidy()
    ledger = contents(StateDir(game.settings.state_dir).ledger)
    assert [len(ledger[table]) for table in ("usage", "replies", "told", "calls")] == [2, 1, 1, 0]


@pytest.mark.settings(member_daily_replies=4)
async def test_rerolls_recaps_and_summaries_count(game, model):
    session = await game.start()
    await chatter(game, session, 4)
    await game.play(session, "I arrive.", CAROL)
    engine, alice = game.engine, actor(ALICE, session)
    asks = [
        lambda: engine.recaps.tell(alice),
        lambda: engine.background.compact(alice),
        lambda: engine.replies.go(alice),
    ]
    model.respond = lambda call: costing(100)
    before = (await engine.spending.usage_report(ADMIN)).today[0].tokens
    await engine.replies.rewrite(alice, ReplyKind.REROLL, ReplyVersion.of(await latest(game, session)))
    for ask in asks:
        await game.settled(session)
        await ask()
    await game.settled(session)

    assert (await engine.spending.usage_report(ADMIN)).today[0].tokens == before + 400
    for ask in (asks[0], asks[2], lambda: engine.sessions.fresh(alice, carry=True)):
        with pytest.raises(LimitError):
            await ask()
    assert len(model.calls) == 9


@pytest.mark.settings(member_daily_replies=1)
async def test_a_call_that_fails_costs_no_reply(game, model):
    session = await game.start()
    model.script.append(Reply(fault="bad_key"))
    await game.play(session, "One.")
    await game.restart()
    await game.play(session, "Two.")

    assert len(model.calls) == 2


@pytest.mark.settings(daily_tokens=10_000)
async def test_the_servers_limit_and_the_bots_are_checked_before_the_call(game, model):
    here, there = await game.start(), await game.start(scope=ELSEWHERE)
    await game.engine.spending.set_limits(ADMIN, None, 5000)
    model.respond = lambda call: costing(4990)  # what is left is less than a prompt
    for session in (here, here, there, there):
        await game.play(session, "Onward.")

    assert len(model.calls) == 2
    assert [reason.split(" has ")[0] for reason in reasons(game)] == ["This server", "The bot"]


@pytest.mark.settings(daily_tokens=10_000)
async def test_background_summaries_stop_at_the_limit(game, model):
    session = await game.start()
    post = await game.play(session, "I arrive.")
    await chatter(game, session, 4)
    model.script.append(costing(10_000))
    await game.engine.background.compact(actor(ALICE, session))
    await game.engine.edits.edit(1, post, "I come late.")
    await game.settled(session)

    assert len(model.calls) == 6
    assert (await game.engine.background.progress(session)).summarised == 0


@pytest.mark.parametrize(("limits", "calls"), [((3, None), 3), ((None, 2500), 2)], ids=["member", "server"])
async def test_limits_hold_among_turns_that_run_at_once(game, model, limits, calls):
    sessions = [await game.start() for _ in range(8)]
    await game.engine.spending.set_limits(ADMIN, *limits)
    hold = asyncio.Event()
    model.respond = lambda call: Reply(hold=hold)

    await asyncio.gather(*(game.post(session, "Now.") for session in sessions))
    for count, refused in enumerate(asyncio.as_completed(map(game.settled, sessions)), 1):
        await refused
        if count == len(sessions) - calls:
            hold.set()

    assert len(model.calls) == calls
    assert len(reasons(game)) == 1


@pytest.mark.settings(member_daily_replies=1)
@pytest.mark.parametrize("target", [OfMember(ALICE), OfServer()], ids=["member", "server"])
async def test_erasure_and_a_restart_reset_nothing(game, model, target):
    model.script.append(costing(700))
    await game.play(await game.start(), "One.")
    await game.engine.spending.set_limits(ADMIN, None, 9000)
    await game.engine.privacy.erase(1, target)
    await game.restart()
    await game.play(await game.start(), "Two.")

    statement = await game.engine.spending.usage_report(ADMIN)
    assert len(model.calls) == 1
    assert (statement.limits, statement.today[0].tokens) == (DailyLimits(1, 9000), 700)


@pytest.mark.settings(member_daily_replies=1)
async def test_a_call_that_a_crash_cuts_short_still_counts(game, model, tmp_path):
    model.script.append(Reply(hold=asyncio.Event()))
    await game.post(await game.start(), "One.")
    await (await model.call(0)).held.wait()
    await game.engine.spending.usage_report(ADMIN)
    shutil.copytree(game.settings.state_dir, left := tmp_path / "as the crash left it")

    async with Game(game.settings.model_copy(update={"state_dir": left, "daily_tokens": 50})) as after:
        with pytest.raises(LimitError, match="1 reply"):
            await after.engine.spending.check(1, ALICE)
        with pytest.raises(LimitError, match="tokens"):
            await after.engine.spending.check(1, BOB)


@pytest.mark.settings(member_daily_replies=50, daily_tokens=9000)
async def test_an_admins_limits_stay_within_the_operators(game):
    set_limits = game.engine.spending.set_limits
    with pytest.raises(ForbiddenError):
        await set_limits(actor(moderator=True), 1, None)
    for limits in [(51, None), (10, 9001), (-1, None), (None, -1)]:
        with pytest.raises(ThreadbardError, match=r"operator's limit|negative"):
            await set_limits(ADMIN, *limits)

    assert await set_limits(ADMIN, None, None) == DailyLimits(50, 9000)
    assert await set_limits(ADMIN, 40, 8000) == DailyLimits(40, 8000)
    assert await set_limits(ADMIN, 0, None) == DailyLimits(50, 8000)
    assert await game.engine.spending.limits(2) == DailyLimits(50, 9000)
    await game.restart(daily_tokens=7000, member_daily_replies=0)
    assert await game.engine.spending.limits(1) == DailyLimits(0, 7000)


async def test_an_admins_limits_move_with_their_servers_file(game, tmp_path):
    await game.engine.spending.set_limits(ADMIN, 40, 8000)
    await game.restart()
    shutil.copytree(game.settings.state_dir / "servers", tmp_path / "other shard" / "servers")

    await game.restart(state_dir=tmp_path / "other shard")

    assert await game.engine.spending.limits(1) == DailyLimits(40, 8000)


@pytest.mark.settings(models=("openai/priced",))
async def test_usage_shows_the_cached_share_and_which_prices_are_unknown(game, model):
    unpriced, priced = await game.start(), await game.start(model="openai/priced")
    model.script.append(costing(1010))
    model.script.extend(2 * [costing(110, cost=0.25, prompt_tokens_details={"cached_tokens": 60})])
    for session in (unpriced, priced, priced, await game.start(scope=ELSEWHERE)):
        await game.play(session, "Onward.")

    statement = await game.engine.spending.usage_report(ADMIN)
    assert statement.today == [Usage("openai/fake", 1000, 10, 0, None), Usage("openai/priced", 200, 20, 120, 0.5)]
    assert {(s.tokens, s.cost) for s in await game.engine.sessions.of_server(ADMIN)} == {(1010, None), (220, 0.5)}
    set_clock(game, 0)
    tomorrow = await game.engine.spending.usage_report(ADMIN)
    assert (tomorrow.today, tomorrow.month) == ([], statement.today)
    with pytest.raises(ForbiddenError):
        await game.engine.spending.usage_report(actor(moderator=True))


async def test_a_reply_starts_over_for_posts_twice_at_most(game, model):
    hold = asyncio.Event()
    model.respond = lambda call: Reply(hold=hold)
    session = await game.start()
    for number in range(6):
        await game.post(session, f"Post {number}.")
        await (await model.call(min(number, 2))).held.wait()
    hold.set()
    await game.settled(session)

    assert [call.finished for call in model.calls] == [False, False, True, True]
    assert "Post 5." in model.calls[3].prompt


async def test_a_reply_is_given_up_when_its_post_never_stops_changing(game, model):
    model.respond = lambda call: Reply(hold=asyncio.Event())
    session = await game.start()
    post = await game.post(session, "A post.")
    for number in range(6):
        await (await model.call(number)).held.wait()
        await game.engine.edits.edit(session.guild, post, f"Edit {number}.")
    await game.settled(session)

    assert len(model.calls) == 6
    assert reasons(game) == [KEPT_CHANGING]


@pytest.mark.settings(member_daily_replies=1)
async def test_paid_calls_that_give_no_text_use_up_a_members_limit(game, model):
    model.respond = lambda call: Reply(hold=asyncio.Event())
    session = await game.start()
    alice = actor(ALICE, session)
    for number in range(3):
        await game.engine.replies.go(alice)
        await (await model.call(number)).held.wait()
        await game.engine.replies.stop(alice)
        await game.settled(session)

    for _ in ("before a restart", "after it"):
        with pytest.raises(LimitError, match="1 reply"):
            await game.engine.replies.go(alice)
        await game.restart()


@pytest.mark.parametrize("change", ["edit", "delete", "edit a reply"])
async def test_summaries_that_a_member_has_rewritten_count_against_their_limit(game, model, change):
    model.respond = echo
    session = await game.start()
    posts = [await game.play(session, f"I bury zq{number}. {FILLER}") for number in range(7)]
    await game.engine.background.compact(actor(ALICE, session))
    await game.engine.spending.set_limits(ADMIN, 10, None)  # of which eight are used

    for number, post in enumerate(posts[:4]):
        if change == "edit":
            await game.engine.edits.edit(1, post, f"I dig up zq9{number}. {FILLER}")
        elif change == "delete":
            await game.engine.deletions.delete(1, [post])
        else:
            messages = await _messages(game, session)
            reply = [message for message in messages if message.role is Role.CHARACTER][number]
            await game.engine.takes.edit(actor(ALICE, session), reply, f"Mira digs up zq9{number}.")
        await game.settled(session)
    assert len(summaries(model)) == 1 + 2
    assert (await game.engine.background.progress(session)).summarised == 0, "the old wording must not stand"

    await game.play(session, "I come by.", BOB)
    assert len(summaries(model)) == 1 + 2 + 1
    assert (await game.engine.background.progress(session)).summarised == 1


async def _messages(game, session):
    async with game.engine.threads._store.transaction(session.guild) as db:
        return await db.messages.live(session.id, 0)


async def spent(game):
    return {usage.model: usage.tokens for usage in (await game.engine.spending.usage_report(ADMIN)).today}


@pytest.mark.settings(context_tokens=2000, daily_tokens=40_000)
@pytest.mark.parametrize("lengths", [[600], [60] * 6], ids=["one long", "many small"])
async def test_imports_get_a_quarter_of_the_day_and_a_story_in_play_goes_on(game, model, lengths):
    summarise_with(model, lambda call: Reply(echo(call), usage={"prompt_tokens": 1000}))
    played = await game.start()
    post = await game.play(played, "I bury zq1.")
    await travel(game, played, 4)
    await game.engine.background.compact(actor(ALICE, played))
    await game.settled(played)
    before = sum((await spent(game)).values())

    for length in lengths:
        imported = await adopt(game, chat(length))
    await game.restart()
    await game.engine.housekeeping.resume_unfinished(1)
    await game.settled(imported)
    assert 5000 < sum((await spent(game)).values()) - before <= 10_000

    await game.engine.edits.edit(1, post, "I bury zq2.")
    await game.settled(played)
    assert (await game.engine.background.progress(played)).summarised == 1
    await game.play(imported, "Onward.")
    assert (await game.transcript(imported))[-1] == "Mira nods."


@SMALL
async def test_no_summary_of_a_story_in_play_queues_behind_imports(game, model):
    summarise_with(model, lambda call: Reply(echo(call), hold=None if "zq" in call.prompt else asyncio.Event()))
    played = await game.start()
    post = await game.play(played, "I bury zq1.")
    await travel(game, played, 4)
    await game.engine.background.compact(actor(ALICE, played))
    for _ in range(4):
        await game.engine.transfer.import_story(actor(), chat(12, chapters=(Span(first=0, last=7),)))
    await model.call(7)
    await game.engine.edits.edit(1, post, "I bury zq2.")
    await game.settled(played)

    assert "zq2" in summaries(model)[-1].prompt


@pytest.mark.settings(daily_tokens=9000)
async def test_hosted_embeddings_are_counted_and_limited(game, model):
    model.respond = echo
    session = await adopt(game, chat(12, chapters=(Span(first=0, last=7, summary="They walked."),)))
    assert (await spent(game))["openai/embedder"] >= sum(count_tokens(text) for text in model.embedded[0]) > 0

    model.script.append(costing(9000))
    await game.play(session, "Onward.")
    model.embedded.clear()
    await adopt(game, chat(12, chapters=(Span(first=0, last=7, summary="They walked."),)))
    assert not model.embedded


@pytest.mark.settings(daily_tokens=8000, shard_count=4, shard_ids=(1,))
async def test_a_process_takes_its_shards_share_of_the_bots_limit(game, model):
    model.script.append(costing(2000))
    await game.play(await game.start(), "One.")
    await game.play(await game.start(scope=ELSEWHERE), "Two.")

    assert len(model.calls) == 1
    assert reasons(game)[0].startswith("The bot has reached")
