"""How the client starts, or says why it cannot."""

import pytest
from discord import Intents
from pydantic import SecretStr

from bot.cli.wiring import open_engine
from bot.errors import ThreadbardError
from cogs.client import Threadbard


async def refusal(harness, **changes):
    """Why the bot does not start. It must not have claimed to be online."""
    settings, links = harness.settings.model_copy(update=changes), []
    bot = Threadbard(settings)
    async with open_engine(settings, bot.frontend) as engine:
        with pytest.raises(ThreadbardError) as raised:
            await bot.serve(engine, links.append)
    assert links == []
    return str(raised.value)


async def test_a_wrong_token_is_named(offline_harness):
    offline_harness.expected_refusals = ["get_self"]
    reason = await refusal(offline_harness, discord_token=SecretStr("a.stale.secret"))
    assert "does not accept DISCORD_TOKEN" in reason
    assert "secret" not in reason


async def test_a_missing_intent_is_named(offline_harness):
    offline_harness.discord.gateway.privileged = Intents.none()
    assert "switch on Message Content Intent" in await refusal(offline_harness)
    assert not offline_harness.discord.calls_to("get_gateway"), "each try at the gateway counts against the token"


@pytest.mark.parametrize("status", [403, 503])
async def test_an_outage_at_the_start_is_named(offline_harness, status):
    offline_harness.discord.fail("get_self", status)
    assert "Discord cannot be reached" in await refusal(offline_harness)


async def test_the_commands_are_synced_after_an_outage(offline_harness, monkeypatch):
    monkeypatch.setattr("cogs.client.SYNC_RETRY_SECONDS", 0)
    offline_harness.discord.fail("sync_commands", 503, times=2)
    await offline_harness.start()
    assert [call.status for call in offline_harness.discord.calls_to("sync_commands")] == [503, 503, 200]


async def test_it_counts_as_connected_only_while_the_gateway_is(harness):
    assert harness.bot.is_connected
    async with harness.discord.outage():
        await harness.discord.until(lambda: not harness.bot.is_connected)
    await harness.discord.until(lambda: harness.bot.is_connected)


async def test_one_process_runs_as_many_shards_as_discord_recommends(offline_harness):
    harness, server = offline_harness, offline_harness.discord.server("Elsewhere")
    harness.discord.gateway.shards = 2
    await harness.start()
    for member, channel in (harness.alice, harness.hall), (server.member("Dora"), server.channel()):
        await harness.play(await harness.open(member, channel), "I knock.", by=member)
    assert [session.shard for session in harness.discord.gateway.sessions] == [[0, 2], [1, 2]]


async def test_an_unforeseen_error_in_a_listener_reaches_the_thread_as_a_reference(harness, monkeypatch, caplog):
    harness.expects_errors = True
    thread = await harness.open()
    with monkeypatch.context() as patch:
        patch.setattr(harness.bot.engine.posts, "receive", None)
        await harness.alice.say(thread, "I order the quince tart.")
        await harness.discord.until(lambda: "reference" in thread.last.text)
    assert thread.last.text.split()[-1].rstrip(".") in caplog.text
    assert "quince" not in caplog.text
    await harness.play(thread, "I knock.")
