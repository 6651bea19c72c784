import asyncio
from unittest import mock

from cogs.intake.pacer import Pacer


async def test_a_burst_is_spaced_out_and_a_lone_caller_never_waits():
    pacer = Pacer(3)
    with mock.patch("cogs.intake.pacer.time") as clock, mock.patch.object(asyncio, "sleep") as sleep:
        for clock.monotonic.return_value in (100, 100, 101, 200):
            await pacer.wait()
    assert sleep.await_args_list == [mock.call(3), mock.call(5)]
