import asyncio
import gc
import weakref

from cogs.delivery.rate_limiter import Limit, Priority, RateLimiter

URGENT, DRAFT, IDLE = Priority


class Stream:
    pass


async def order(requests):
    """The order in which calls that are all waiting get through a window for one."""
    rate_limiter, served = RateLimiter(), []
    window = rate_limiter.window(Limit("one", 1, 0))

    async def call(name, priority, guild):
        with await rate_limiter.admit([window], priority, guild):
            served.append(name)

    await asyncio.gather(*(call(*request) for request in requests))
    return served


async def test_urgent_calls_go_first():
    assert await order([("tidy", IDLE, 1), ("draft", DRAFT, 1), ("final", URGENT, 1)]) == ["final", "draft", "tidy"]


async def test_servers_take_turns():
    assert await order([("busy", URGENT, 1)] * 4 + [("calm", URGENT, 2)] * 2) == ["busy", "calm"] * 2 + ["busy"] * 2


async def test_drafts_leave_a_call_for_each_final_text_up_to_the_reserve():
    rate_limiter = RateLimiter()
    window = rate_limiter.window(Limit("five", 5, 60, reserve=2, spare=4))
    streams = [Stream() for _ in range(3)]
    window.reservations.update(streams)
    admitted = []
    for _ in range(6):
        admitted.append([priority for priority in Priority if window.admits(priority)])
        rate_limiter.spend(window)
    assert admitted == [[URGENT, DRAFT, IDLE], [URGENT, DRAFT], [URGENT, DRAFT], [URGENT], [URGENT], []]


async def test_a_full_window_holds_up_only_its_own_calls():
    rate_limiter, limit = RateLimiter(), Limit("one", 1, 60)
    overall, full, free = (rate_limiter.window(limit, key) for key in range(3))
    rate_limiter.spend(full)
    stuck = asyncio.create_task(rate_limiter.admit([overall, full], URGENT, 1))
    await asyncio.sleep(0)
    await rate_limiter.admit([overall, free], DRAFT, 1)
    assert not stuck.done()
    stuck.cancel()


async def test_a_caller_that_is_cancelled_at_any_moment_takes_no_room():
    rate_limiter = RateLimiter()
    window = rate_limiter.window(Limit("one", 1, 60))

    async def call():
        with await rate_limiter.admit([window], URGENT, 1):
            await asyncio.Event().wait()

    for turns in range(5):
        task = asyncio.create_task(call())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        (await asyncio.wait_for(rate_limiter.admit([window], URGENT, 1), 5)).release()
        await asyncio.sleep(0.001)


async def test_a_window_is_remembered_for_its_period_and_no_longer():
    rate_limiter, long, short = RateLimiter(), Limit("long", 1, 60), Limit("short", 1, 0)
    for limit in (long, short):
        rate_limiter.spend(rate_limiter.window(limit)).release()
    brief = weakref.ref(rate_limiter.window(short))
    await asyncio.sleep(0.001)
    gc.collect()
    assert not rate_limiter.window(long).admits(URGENT)
    assert brief() is None
