from benchmarks.crashes import TRIALS, crash


async def test_a_kill_in_each_activity_loses_nothing(tmp_path):
    result = await crash(kills=len(TRIALS), seed=1, state=tmp_path)
    assert result.failures == []
    assert result.moments.total() == len(TRIALS)
