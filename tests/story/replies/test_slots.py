import asyncio
from contextlib import contextmanager

from bot.story.replies.slots import ReplySlots


class Crowd:
    """Replies named by their server and a letter, each of which holds its place until it is told to leave."""

    def __init__(self, places):
        self.slots = ReplySlots(places)
        self.admitted, self.waiting, self.tasks = [], set(), {}

    async def arrive(self, *names):
        self.tasks |= {name: asyncio.create_task(self._stay(name)) for name in names}
        await asyncio.sleep(0)

    async def leave(self, *names):
        for name in names:
            self.tasks[name].cancel()
        await asyncio.wait([self.tasks[name] for name in names])

    async def _stay(self, name):
        @contextmanager
        def waiting():
            self.waiting.add(name)
            try:
                yield
            finally:
                self.waiting.remove(name)

        async with self.slots.hold(int(name[0]), waiting):
            self.admitted.append(name)
            await asyncio.Event().wait()


async def test_a_free_place_goes_to_the_server_that_holds_the_fewest():
    crowd = Crowd(3)
    await crowd.arrive("1a", "1b", "1c", "1d", "1e", "2a")
    assert crowd.waiting == {"1d", "1e", "2a"}

    await crowd.leave("1a")
    await crowd.leave("1b")

    assert crowd.admitted == ["1a", "1b", "1c", "2a", "1d"]
    await crowd.leave(*crowd.tasks)


async def test_servers_take_turns_at_a_single_place():
    crowd = Crowd(1)
    await crowd.arrive("1a", "1b", "1c", "1d", "2a", "2b", "3a")
    for _ in crowd.tasks:
        await crowd.leave(crowd.admitted[-1])

    assert crowd.admitted == ["1a", "1b", "2a", "3a", "1c", "2b", "1d"]


async def test_no_place_is_lost_to_a_reply_that_is_cancelled_in_line():
    crowd = Crowd(1)
    await crowd.arrive("1a", "2a", "3a", "4a")
    await crowd.leave("2a")
    await crowd.leave("1a", "3a")  # the place reaches 3a just as it is cancelled
    await asyncio.sleep(0)

    assert crowd.admitted == ["1a", "4a"]
    assert not crowd.waiting
    await crowd.leave("4a")
