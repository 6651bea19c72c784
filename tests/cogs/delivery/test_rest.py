"""With Discord's limits on, over shorter periods. The scene fails on any 429."""

import asyncio
import gc

import discord
import pytest

from cogs.delivery.rate_limiter import Window
from cogs.delivery.streamed_reply import StreamedReply
from tests.fakes.discord.ratelimits import Limit

PERIOD = 0.2


@pytest.fixture
def rate_limits(haste, set_limit):
    for name in ("BOT", "ADDRESS", "WEBHOOK", "POSTS", "EDITS"):
        set_limit(name, seconds=PERIOD)
    return {"global": Limit(50, PERIOD, "global")} | dict.fromkeys(("send", "edit", "webhook"), Limit(5, PERIOD))


async def test_a_crowd_of_replies_and_other_calls_meets_no_limit(scene):
    threads = [await scene.alice.open_thread(scene.hall) for _ in range(36)]

    async def play(thread):
        reply = scene.reply(thread=thread)
        for count in range(1, 6):
            reply.screen.update("word " * count)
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
