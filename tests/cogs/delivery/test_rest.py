"""With Discord's limits on, over shorter periods. The scene fails on any 429."""

import asyncio
import gc
from datetime import timedelta

import discord
import pytest

from cogs.delivery.errors import RefusedError
from cogs.delivery.rate_limiter import Window
from cogs.delivery.streamed_reply import StreamedReply
from tests.fakes.discord.ratelimits import Limit

PERIOD = 0.2


@pytest.fixture
def rate_limits(haste, set_limit):
    for name in ("BOT", "ADDRESS", "WEBHOOK", "POSTS", "EDITS", "OLD_EDITS"):
        set_limit(name, seconds=PERIOD)
    others = {"global": Limit(50, PERIOD, "global"), "old edit": Limit(3, PERIOD, "shared")}
    return others | dict.fromkeys(("send", "edit", "webhook"), Limit(5, PERIOD))


async def test_a_crowd_of_replies_and_other_calls_meets_no_limit(scene):
    threads = [await scene.alice.open_thread(scene.hall) for _ in range(36)]

    async def play(thread):
        reply = scene.reply(thread=thread)
        for count in range(1, 6):
            reply.update("word " * count)
            await scene.client.fetch_channel(thread.id)
        await reply.finish(f"The end of {thread.id}.")

    notices = (scene.seen().send(f"Notice {number}") for number in range(7))
    await asyncio.gather(*map(play, threads), *notices)
    for thread in threads:
        assert [message.text.removeprefix("**Mira**\n") for message in thread.messages] == [f"The end of {thread.id}."]


async def test_a_429_is_waited_out(scene):
    old = await scene.reply().finish("Go away.")
    scene.discord.fail("edit_webhook_message", 429, retry_after=0.05)
    await scene.reply(old.anchors).finish("Well met.")
    refused, accepted = scene.discord.calls_to("edit_webhook_message")
    assert accepted.at - refused.at >= 0.05
    assert scene.shown == [("Mira", "Well met.", ["Reroll"])]


async def test_a_shared_429_on_an_edit_is_logged_and_holds_up_only_its_thread(scene, caplog):
    other = await scene.alice.open_thread(scene.hall)
    here, there = [await scene.reply(thread=thread).finish("Go away.") for thread in (scene.thread, other)]
    assert here.anchors[0].webhook == there.anchors[0].webhook
    scene.discord.fail("edit_webhook_message", 429, retry_after=600)
    waiting = asyncio.create_task(scene.reply(here.anchors).finish("Well met."))
    await scene.discord.until(lambda: "with 429 (scope shared" in caplog.text)

    await asyncio.wait_for(scene.reply(there.anchors, thread=other).finish("Well met."), 15)
    assert (scene.thread.last.text, other.last.text) == ("Go away.", "Well met.")
    waiting.cancel()


async def test_old_messages_are_edited_slowly(scene, monkeypatch):
    reply = await scene.reply().finish("Go away.")
    later = discord.utils.utcnow() + timedelta(hours=2)
    monkeypatch.setattr(discord.utils, "utcnow", lambda: later)
    for take in range(5):
        await scene.reply(reply.anchors).finish(f"Take {take}.")
    assert scene.shown == [("Mira", "Take 4.", ["Reroll"])]


async def test_an_unknown_refusal_shows_its_own_code(scene):
    old = await scene.reply().finish("Go away.")
    scene.discord.fail("edit_webhook_message", 400, code=50035)
    with pytest.raises(RefusedError, match="status 400 and error 50035") as refusal:
        await scene.reply(old.anchors).finish("Well met.")
    assert "AutoMod" not in str(refusal.value)


async def test_interactions_are_answered_while_every_other_call_waits(scene, set_limit):
    view = discord.ui.View().add_item(button := discord.ui.Button(label="Knock"))
    button.callback = lambda interaction: interaction.response.send_message("Come in.")
    await scene.seen().send(view=view)
    set_limit("BOT", calls=0)
    waiting = asyncio.create_task(scene.seen().send("Held back"))
    assert (await scene.alice.click(scene.thread.last, "Knock")).text == "Come in."
    assert not waiting.done()
    waiting.cancel()


async def test_finished_replies_leave_nothing_in_memory(scene):
    def held():
        gc.collect()
        return sum(type(each) in (Window, StreamedReply) for each in gc.get_objects())

    await scene.server.deny(scene.hall, "manage_webhooks")
    before = held()
    for _ in range(20):
        await scene.reply(thread=await scene.alice.open_thread(scene.hall)).finish("Well met.")
    await scene.discord.quiet(PERIOD)
    await scene.discord.until(lambda: held() <= before + 1)  # the channel's own window
