"""From one process to two, each with a shard and a state of its own, around one Chroma server."""

import asyncio
import shutil
from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.fakes.process import BotProcess
from tests.faults.outside import COMMAND, chat, environment, replied, voyages
from tests.memory.vectors.test_server import url as chroma  # noqa: F401

TREES = ("quince", "medlar")  # one for each server


async def collections(url):
    """How many vectors each collection on the Chroma server holds, by its name."""
    base = f"{url}/api/v2/tenants/default_tenant/databases/default_database/collections"
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        listed = await (await http.get(base)).json()
        return {each["name"]: await (await http.get(f"{base}/{each['id']}/count")).json() for each in listed}


@pytest.mark.settings(embedding_model="openai/vectors")
async def test_a_move_from_one_shard_to_two(harness, chroma, tmp_path, caplog):  # noqa: F811
    discord, model, moved = harness.discord, harness.model, harness.discord.server("Elsewhere")
    discord.answer_within = 15
    players, halls = (harness.alice, moved.member("Dora")), (harness.hall, moved.channel())
    for player, hall, tree in zip(players, halls, TREES, strict=True):
        await player.slash(hall, "session import", file=chat([f"I bury the lantern under the {tree}.", *voyages(19)]))
        await player.slash(hall.threads[0], "compact")
        await harness.settled(hall.threads[0])

    await harness.restart(shard_count=2, shard_ids=(0,))
    [stray] = [record.getMessage() for record in caplog.records if "belongs to" in record.getMessage()]
    assert f"Server {moved.id} belongs to shard 1" in stray
    await discord.until(lambda: len(discord.calls_to("sync_commands")) == 2)
    await harness.stop()

    states = harness.settings.state_dir, tmp_path / "second"
    for pattern in f"servers/{moved.id}.db*", f"vectors/{moved.id}":
        assert pattern in stray
        for path in states[0].glob(pattern):
            (folder := states[1] / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.move(path, folder)

    async with AsyncExitStack() as stack:
        settings = [environment(model, states[n], shard_count=2, shard_ids=n, chroma_url=chroma) for n in range(2)]
        starts = (stack.enter_async_context(BotProcess(discord, COMMAND, env=env, shards=2)) for env in settings)
        bots = await asyncio.gather(*starts)
        for count, (player, hall, tree) in enumerate(zip(players, halls, TREES, strict=True), 1):
            [thread] = hall.threads
            await replied(discord, await player.say(thread, "We sail on."))

            async def is_indexed(count=count):
                return sum(map(bool, (await collections(chroma)).values())) == count

            await discord.until(is_indexed)
            model.embedded.clear()
            await replied(discord, await player.say(thread, "Where is the lantern?"))
            assert [name for name in TREES if name in model.calls[-1].prompt] == [tree]
            assert any("lantern" in text for texts in model.embedded for text in texts), "no vector was looked up"
        assert [await bot.stop() for bot in bots] == [0, 0]

    assert len(discord.calls_to("sync_commands")) == 3
    for bot, state, hall in zip(bots, states, halls, strict=True):
        assert not [word for word in ("WARNING", "ERROR") if word in bot.output], bot.output
        assert [path.stem for path in state.glob("servers/*")] == [str(hall.server.id)]
        assert bot.blocked == []
