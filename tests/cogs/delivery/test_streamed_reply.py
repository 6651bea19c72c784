import asyncio

import pytest

from bot.errors import ThreadbardError
from cogs.delivery import reply_messages, streamed_reply

PARAGRAPHS = [f"{word} " * 300 + "end." for word in ("rain", "wind", "snow")]
LONG = "\n\n".join(PARAGRAPHS)


async def test_a_reply_streams_under_the_characters_name(scene):
    reply = scene.reply()
    reply.update("*She looks")
    await scene.showing("*She looks*")
    assert scene.shown == [("Mira", "*She looks*", ["Stop"])]
    reply.update("*She looks up")
    await scene.showing("*She looks up*")
    await reply.finish("*She looks up.*")
    assert scene.shown == [("Mira", "*She looks up.*", ["Reroll"])]
    assert scene.thread.last.avatar == "https://example.org/mira.png"
    assert [(anchor.id, anchor.start, anchor.stop) for anchor in reply.anchors] == [(scene.thread.last.id, 0, 15)]
    assert not scene.client.persistent_views


async def test_only_the_last_part_of_the_latest_reply_has_buttons(scene):
    reply = scene.reply()
    reply.update(LONG[:100])
    await scene.showing(LONG[:100].strip())
    await reply.finish(LONG)
    assert [(text, buttons) for _, text, buttons in scene.shown] == list(
        zip(PARAGRAPHS, [[], [], ["Reroll"]], strict=True)
    )
    assert [LONG[anchor.start : anchor.stop].strip() for anchor in reply.anchors] == PARAGRAPHS
    assert [len(anchors) for anchors in reply.saves] == [1, 2, 3, 3]
    await scene.reply(reply.anchors).finish(LONG, latest=False)
    assert not scene.thread.last.buttons


@pytest.mark.parametrize("denied", [(), ("manage_webhooks",)])
async def test_story_text_never_pings(scene, denied):
    await scene.server.deny(scene.hall, *denied)
    reply, text = scene.reply(), f"@everyone {scene.alice.mention}"
    reply.update(text)
    await scene.discord.until(lambda: scene.thread.messages)
    await reply.finish(f"{text} <@&{scene.alice.id}>")
    assert len(scene.thread.last.versions) == 2
    assert not scene.thread.last.pings


async def test_texts_that_arrive_during_a_call_are_skipped_for_the_newest(scene):
    reply = scene.reply()
    with scene.discord.holding("execute_webhook") as held:
        reply.update("One")
        await scene.discord.until(lambda: held)
        reply.update("One two")
        reply.update("One two three")
    await scene.showing("One two three")
    assert [version.text for version in scene.thread.last.versions] == ["One", "One two three"]


@pytest.mark.parametrize("denied", [(), ("manage_webhooks",)])
async def test_a_shorter_take_after_a_restart_leaves_nothing_behind(offline, denied):
    await offline.server.deny(offline.hall, *denied)
    async with offline.running():
        old = (await offline.reply().finish(LONG)).anchors
    on_screen = []
    async with offline.running():
        reply = offline.reply(old, on_save=lambda anchors: on_screen.append((len(anchors), len(offline.shown))))
        await reply.finish("No.")
    assert [message.id for message in offline.thread.messages] == [old[0].id]
    assert offline.thread.last.text.endswith("No.")
    assert on_screen == [(1, 3), (1, 1)]


async def test_a_continuation_leaves_unchanged_parts_alone(scene):
    old = await scene.reply().finish(LONG)
    await scene.reply(old.anchors).finish(LONG + " And more.")
    assert [len(message.versions) for message in scene.thread.messages] == [1, 1, 2]


async def test_withdrawing_before_anything_has_left_makes_no_call(scene):
    await scene.sender.prepare(scene.seen(scene.hall))
    calls, reply = len(scene.discord.calls), scene.reply()
    reply.update("Well")
    assert not reply.screen.visible
    await reply.screen.withdraw()
    await scene.discord.quiet(0.03)
    assert (len(scene.discord.calls), reply.saves) == (calls, [])


async def test_withdrawing_takes_down_a_reply_that_was_taken_over(scene):
    reply = scene.reply((await scene.reply().finish(LONG)).anchors)
    await reply.screen.withdraw()
    assert (scene.shown, reply.saves) == ([], [()])


async def test_a_post_in_flight_is_no_orphan_when_finishing_is_cancelled(scene):
    reply = scene.reply()
    with scene.discord.holding("execute_webhook") as held:
        finishing = asyncio.create_task(reply.finish("Well met."))
        await scene.discord.until(lambda: held)
        assert reply.screen.visible
        finishing.cancel()
        await asyncio.wait([finishing])
        withdrawing = asyncio.create_task(reply.screen.withdraw())
        await asyncio.sleep(0)
    await withdrawing
    assert [message.deleted for message in scene.thread.log.values()] == [True]
    assert [len(anchors) for anchors in reply.saves] == [1, 0]


async def test_finishing_waits_for_the_first_text_in_flight(scene):
    reply = scene.reply()
    with scene.discord.holding("execute_webhook") as held:
        reply.update("Well")
        await scene.discord.until(lambda: held)
        finishing = asyncio.create_task(reply.finish("Well met."))
        await asyncio.sleep(0)
    await finishing
    assert scene.shown == [("Mira", "Well met.", ["Reroll"])]


async def test_closing_puts_a_post_in_flight_on_record(scene):
    reply = scene.reply()
    with scene.discord.holding("execute_webhook") as held:
        reply.update("Well")
        await scene.discord.until(lambda: held)
        closing = asyncio.create_task(scene.sender.close())
        await asyncio.sleep(0)
    await closing
    assert [anchor.id for anchor in reply.anchors] == [scene.thread.last.id]


@pytest.mark.parametrize("listening", [True, False])
async def test_a_reply_with_a_deleted_part_is_posted_anew_in_order(offline, listening):
    async with offline.running(listening=listening):
        old = await offline.reply().finish(LONG)
        offline.discord.delete(offline.thread.messages[1])
        await offline.discord.caught_up()
        new = await offline.reply(old.anchors).finish(LONG.upper())
    assert [text for _, text, _ in offline.shown] == [paragraph.upper() for paragraph in PARAGRAPHS]
    assert [anchor.id for anchor in new.anchors] == [message.id for message in offline.thread.messages]
    offline.expected_refusals = [] if listening else ["edit_webhook_message"]


async def test_a_reply_that_keeps_being_deleted_is_given_up(scene):
    reply = scene.reply()
    for posts in range(1, reply_messages.MAX_REPOSTS + 2):
        reply.update("Go" + "o" * posts)
        await scene.showing("Go" + "o" * posts)
        scene.discord.delete(scene.thread.last)
        await scene.discord.caught_up()
    with pytest.raises(ThreadbardError, match="keep being deleted"):
        await reply.finish("Gone.")


@pytest.mark.parametrize("heard", [True, False])
async def test_a_thread_archived_in_mid_reply_is_reopened(scene, heard):
    reply = scene.reply()
    reply.update("Well")
    await scene.showing("Well")
    if heard:
        await scene.server.auto_archive(scene.thread)
    else:
        scene.thread.archived, scene.expected_refusals = True, ["edit_webhook_message"]
    await reply.finish("Well met.")
    assert scene.shown == [("Mira", "Well met.", ["Reroll"])]


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda scene: scene.mod.lock(scene.thread), "locked"),
        (lambda scene: scene.mod.lock(scene.thread, archive=False), "locked"),
        (lambda scene: scene.server.delete_channel(scene.thread), "gone"),
        (lambda scene: scene.server.delete_channel(scene.hall), "gone"),
        (lambda scene: scene.server.remove_bot(), "gone"),
        (lambda scene: scene.server.deny(scene.hall, "send_messages_in_threads"), "permission"),
        (lambda scene: scene.server.deny(scene.hall, "view_channel"), "permission"),
    ],
)
async def test_a_thread_closed_in_mid_reply_is_explained_without_a_call(scene, trouble, reason):
    reply = scene.reply()
    reply.update("Well")
    await scene.showing("Well")
    await trouble(scene)
    calls = len(scene.discord.calls)
    reply.update("Well met")
    await scene.discord.quiet(0.03)
    with pytest.raises(ThreadbardError, match=reason):
        await reply.finish("Well met.")
    assert len(scene.discord.calls) == calls
    await reply.screen.withdraw()
    assert reply.anchors == ()


async def test_a_reply_outlasts_an_outage_of_its_server(scene):
    reply = scene.reply()
    reply.update("Well")
    await scene.showing("Well")
    await scene.server.become_unavailable()
    await scene.server.become_available()
    await reply.finish("Well met.")
    assert scene.shown == [("Mira", "Well met.", ["Reroll"])]


@pytest.mark.parametrize("takes_effect", [True, False])
@pytest.mark.parametrize("denied", [(), ("manage_webhooks",)])
async def test_server_errors_lose_nothing_and_double_nothing(scene, denied, takes_effect):
    await scene.server.deny(scene.hall, *denied)
    for route in ("execute_webhook", "edit_webhook_message", "delete_webhook_message"):
        scene.discord.fail(route, 502, times=2, takes_effect=takes_effect and "delete" not in route)
    for route in ("send_message", "edit_message", "delete_message"):
        scene.discord.fail(route, 503, times=2, takes_effect=takes_effect and "delete" not in route)
    old = await scene.reply().finish(LONG)
    assert [anchor.id for anchor in old.anchors] == [message.id for message in scene.thread.messages]
    await scene.reply(old.anchors).finish("No.")
    assert [text.removeprefix("**Mira**\n") for _, text, _ in scene.shown] == ["No."]


async def test_only_a_repeated_post_of_the_bot_repeats_its_nonce(scene):
    await scene.server.deny(scene.hall, "manage_webhooks", "read_message_history")
    scene.discord.fail("send_message", 502)
    for _ in range(2):
        await scene.reply().finish("Well met.")
    failed, repeated, other = (call.body["nonce"] for call in scene.discord.calls_to("send_message"))
    assert failed == repeated != other


async def test_a_lasting_outage_is_explained(scene):
    scene.discord.fail("execute_webhook", 500, times=99)
    with pytest.raises(ThreadbardError, match="not taking messages"):
        await scene.reply().finish("Well met.")


async def test_typing_is_shown_only_while_nothing_is_visible(scene, monkeypatch):
    monkeypatch.setattr(streamed_reply, "TYPING_DELAY", 0)
    monkeypatch.setattr(streamed_reply, "TYPING_INTERVAL", 0.01)
    reply = scene.reply()
    await scene.discord.until(lambda: len(scene.thread.typing) > 1)
    reply.update("Well")
    await scene.showing("Well")
    await scene.discord.quiet(0.05)
    assert scene.shown == [("Mira", "Well", ["Stop"])]
