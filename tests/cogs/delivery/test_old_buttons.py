import asyncio

from cogs.delivery import old_buttons


async def test_buttons_come_off_an_older_reply_once(scene):
    (anchor,) = (await scene.reply().finish("Well met.")).anchors
    for _ in range(2):
        scene.sender.remove_buttons(scene.seen(), anchor)
        await scene.discord.until(lambda: not scene.thread.last.buttons)
        await scene.discord.quiet(0.03)
    assert scene.shown == [("Mira", "Well met.", [])]
    assert len(scene.thread.last.versions) == 2


async def test_a_bot_that_is_never_idle_strips_them_in_the_end(set_limit, offline, monkeypatch):
    set_limit("ADDRESS", spare=50)
    monkeypatch.setattr(old_buttons, "IDLE_WAIT_SECONDS", 0.01)
    async with offline.running():
        (anchor,) = (await offline.reply().finish("Well met.")).anchors
        offline.sender.remove_buttons(offline.seen(), anchor)
        await offline.discord.until(lambda: offline.shown == [("Mira", "Well met.", [])])


async def test_a_screen_calls_off_a_strip_that_is_waiting(scene):
    old = await scene.reply().finish("Go away.")
    scene.sender.remove_buttons(scene.seen(), old.anchors[0])
    await scene.reply(old.anchors).finish("Well met.")
    await scene.discord.quiet(0.03)
    assert [bool(version.components) for version in scene.thread.last.versions] == [True, True]


async def test_a_screen_waits_for_a_strip_in_flight(scene):
    old = await scene.reply().finish("Go away.")
    with scene.discord.holding("edit_webhook_message") as held:
        scene.sender.remove_buttons(scene.seen(), old.anchors[0])
        await scene.discord.until(lambda: held)
        withdrawing = asyncio.create_task(scene.reply(old.anchors).screen.withdraw())
        await scene.discord.quiet(0.03)
        assert scene.shown
    await withdrawing
    assert not scene.shown


async def test_a_strip_waits_for_the_screen_that_has_the_message(scene):
    old = await scene.reply().finish("Go away.")
    scene.sender.remove_buttons(scene.seen(), old.anchors[0])
    reply = scene.reply(old.anchors)
    scene.sender.remove_buttons(scene.seen(), old.anchors[0])
    await scene.discord.quiet(0.03)
    await reply.finish("Well met.")
    await scene.discord.until(lambda: scene.shown == [("Mira", "Well met.", [])])


async def test_nothing_is_stripped_from_a_deleted_message_or_in_an_archived_thread(scene):
    thread, kept, deleted = scene.seen(), await scene.reply().finish("One."), await scene.reply().finish("Two.")
    await scene.reply(deleted.anchors).screen.withdraw()
    scene.sender.remove_buttons(thread, deleted.anchors[0])
    await scene.discord.quiet(0.03)
    await scene.server.auto_archive(scene.thread)
    scene.sender.remove_buttons(thread, kept.anchors[0])
    await scene.discord.quiet(0.03)
    assert scene.thread.archived
    assert not scene.discord.calls_to("edit_webhook_message")
