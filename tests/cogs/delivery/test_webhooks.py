import asyncio

import pytest

from cogs.delivery.sender import Voice
from tests.fakes.discord.ratelimits import Limit

AS_THE_BOT = ("Bard", "**Mira**\nWell met.", ["Reroll"])
AS_MIRA = ("Mira", "Well met.", ["Reroll"])


async def test_a_webhook_is_made_once_and_found_after_a_restart(offline):
    theirs = offline.server.webhook(offline.hall, "Threadbard")
    for _ in range(2):
        async with offline.running():
            await asyncio.gather(*(offline.sender.prepare(offline.seen(offline.hall)) for _ in range(3)))
            assert len(offline.hall.webhooks) == 2
            await offline.reply().finish("Well met.")
    assert offline.shown == [AS_MIRA] * 2
    assert theirs not in [message.webhook for message in offline.thread.messages]


async def test_a_forum_post_has_the_characters_name_too(scene):
    post = await scene.alice.open_thread(scene.server.forum())
    await scene.reply(thread=post).finish("Well met.")
    assert post.last.name == "Mira"


async def test_a_busy_channel_gets_a_webhook_for_every_two_replies(scene):
    threads = [await scene.alice.open_thread(scene.hall) for _ in range(6)]
    replies = [scene.reply(thread=thread) for thread in threads]
    for reply in replies:
        reply.update("Well")
    await scene.discord.until(lambda: all(thread.messages for thread in threads))
    used = [thread.last.webhook for thread in threads]
    assert [used.count(webhook) for webhook in scene.hall.webhooks] == [2, 2, 2]


@pytest.mark.parametrize("name", ["Discord Mod", "clyde", "everyone", "x" * 79 + " discord", "  Mira\nVale ", "```"])
async def test_names_that_webhooks_refuse_are_repaired(scene, name):
    await scene.reply(voice=Voice(name, "attachment://mira.png")).finish("Well met.")
    assert scene.thread.last.webhook
    assert "".join(scene.thread.last.name.split()) == "".join(name[:80].split())


async def test_a_disguise_that_is_refused_all_the_same_loses_nothing(scene):
    scene.discord.fail("execute_webhook", 400, code=50035)
    await scene.reply().finish("Well met.")
    assert scene.shown == [AS_THE_BOT]


async def test_the_bot_speaks_in_a_channel_that_is_full_of_webhooks(scene):
    others = [scene.server.webhook(scene.hall) for _ in range(15)]
    await scene.reply().finish("Well met.")
    await scene.server.delete_webhook(others[0])
    await scene.reply().finish("Well met.")
    assert scene.shown == [AS_THE_BOT, AS_MIRA]


async def test_the_bot_leaves_room_for_the_name_without_manage_webhooks(scene):
    await scene.server.deny(scene.hall, "manage_webhooks")
    await scene.sender.prepare(scene.seen(scene.hall))
    await scene.reply(voice=Voice("*" * 200, None)).finish("x" * 4000)
    assert "".join(text for _, text, _ in scene.shown) == "**" + r"\*" * 80 + "**\n" + "x" * 4000


@pytest.mark.parametrize("rate_limits", [{"webhook sends": Limit(2, 600, "shared")}])
async def test_the_bot_speaks_once_the_channels_cap_is_reached(scene):
    scene.expected_refusals = ["execute_webhook"]
    for _ in range(4):
        await scene.reply().finish("Well met.")
    assert scene.shown == [AS_MIRA, AS_MIRA, AS_THE_BOT, AS_THE_BOT]


async def test_a_character_keeps_its_name_where_there_is_no_cap(scene):
    for _ in range(35):
        await scene.reply().finish("Well met.")
    assert scene.shown == [AS_MIRA] * 35


async def test_the_bot_speaks_while_webhooks_are_at_their_global_limit(set_limit, offline):
    set_limit("ADDRESS", calls=2, seconds=60)
    async with offline.running():
        for _ in range(3):
            await offline.reply().finish("Well met.")
    assert offline.shown == [AS_MIRA, AS_MIRA, AS_THE_BOT]


async def test_preparing_never_raises(scene):
    scene.discord.fail("list_webhooks", 403, code=50013)
    await scene.sender.prepare(scene.seen(scene.hall))
    await scene.reply().finish("Well met.")
    assert scene.shown == [AS_THE_BOT]


@pytest.mark.parametrize("listening", [True, False])
async def test_a_deleted_webhooks_reply_is_posted_anew(offline, listening):
    offline.server.permissions[offline.discord.bot.id].manage_messages = True
    async with offline.running(listening=listening):
        old = await offline.reply().finish("Go away.")
        await offline.server.delete_webhook(offline.hall.webhooks[0])
        await offline.reply(old.anchors).finish("Well met.")
    assert offline.shown == [AS_MIRA]
    offline.expected_refusals = [] if listening else ["edit_webhook_message"]


async def test_webhooks_are_made_again_when_the_bot_is_invited_back(scene):
    old = await scene.reply().finish("Go away.")
    await scene.server.remove_bot()
    await scene.server.invite_bot()
    await scene.discord.until(scene.seen)
    new = await scene.reply(old.anchors).finish("Well met.")
    assert scene.shown[-1] == AS_MIRA
    assert [anchor.id for anchor in new.anchors] == [scene.thread.last.id]


async def test_our_messages_are_known_right_after_a_restart(offline):
    async with offline.running():
        await offline.reply().finish("Well met.")
        await offline.seen().send("A notice")
    await offline.alice.say(offline.thread, "Hello")
    await offline.alice.proxy(offline.thread, "Mira", "Well met.")
    async with offline.running():
        messages = [message async for message in offline.seen().history(oldest_first=True)]
        assert [offline.sender.is_ours(message) for message in messages] == [True, True, False, False]
