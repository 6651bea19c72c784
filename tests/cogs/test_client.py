"""How the client starts, or says why it cannot."""

import pytest
from discord import Intents
from pydantic import SecretStr

from bot.cli.wiring import open_engine
from bot.errors import ThreadbardError
from cogs.client import Threadbard


async def refusal(tavern, **changes):
    """Why the bot does not start. It must not have claimed to be online."""
    settings, links = tavern.settings.model_copy(update=changes), []
    bot = Threadbard(settings)
    async with open_engine(settings, bot.frontend) as engine:
        with pytest.raises(ThreadbardError) as raised:
            await bot.serve(engine, links.append)
    assert links == []
    return str(raised.value)


async def test_a_wrong_token_is_named(offline_tavern):
    offline_tavern.expected_refusals = ["get_self"]
    reason = await refusal(offline_tavern, discord_token=SecretStr("a.stale.secret"))
    assert "does not accept DISCORD_TOKEN" in reason
    assert "secret" not in reason


async def test_a_missing_intent_is_named(offline_tavern):
    offline_tavern.discord.gateway.privileged = Intents.none()
    assert "switch on Message Content Intent" in await refusal(offline_tavern)
    assert not offline_tavern.discord.calls_to("get_gateway"), "each try at the gateway counts against the token"


@pytest.mark.parametrize("status", [403, 503])
async def test_an_outage_at_the_start_is_named(offline_tavern, status):
    offline_tavern.discord.fail("get_self", status)
    assert "Discord cannot be reached" in await refusal(offline_tavern)


async def test_the_commands_are_synced_after_an_outage(offline_tavern, monkeypatch):
    monkeypatch.setattr("cogs.client.SYNC_RETRY_SECONDS", 0)
    offline_tavern.discord.fail("sync_commands", 503, times=2)
    await offline_tavern.start()
    assert [call.status for call in offline_tavern.discord.calls_to("sync_commands")] == [503, 503, 200]


async def test_it_counts_as_connected_only_while_the_gateway_is(tavern):
    assert tavern.bot.is_connected
    async with tavern.discord.outage():
        await tavern.discord.until(lambda: not tavern.bot.is_connected)
    await tavern.discord.until(lambda: tavern.bot.is_connected)


async def test_one_process_runs_as_many_shards_as_discord_recommends(offline_tavern):
    tavern, server = offline_tavern, offline_tavern.discord.server("Elsewhere")
    tavern.discord.gateway.shards = 2
    await tavern.start()
    for member, channel in (tavern.alice, tavern.hall), (server.member("Dora"), server.channel()):
        await tavern.play(await tavern.open(member, channel), "I knock.", by=member)
    assert [session.shard for session in tavern.discord.gateway.sessions] == [[0, 2], [1, 2]]


async def test_an_unforeseen_error_in_a_listener_reaches_the_thread_as_a_reference(tavern, monkeypatch, caplog):
    tavern.expects_errors = True
    thread = await tavern.open()
    with monkeypatch.context() as patch:
        patch.setattr(tavern.bot.engine.posts, "receive", None)
        await tavern.alice.say(thread, "I order the quince tart.")
        await tavern.discord.until(lambda: "reference" in thread.last.text)
    assert thread.last.text.split()[-1].rstrip(".") in caplog.text
    assert "quince" not in caplog.text
    await tavern.play(thread, "I knock.")
