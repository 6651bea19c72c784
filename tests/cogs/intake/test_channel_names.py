"""A mention of a channel gives only a name that its poster can see."""

import pytest

from tests.cogs.intake.test_catch_up import texts


@pytest.mark.parametrize("way", ["posted", "proxied", "missed", "edited"])
async def test_only_names_that_the_poster_can_see_are_given(harness, way):
    secret = await harness.open(harness.bob, private=True)
    await harness.play(secret, "My secret", by=harness.bob)
    await harness.at_rest(secret)
    staff = harness.server.channel("staff")
    plans = await harness.mod.open_thread(staff, "plans")
    await harness.server.deny(staff, "view_channel", to=harness.alice)
    thread = await harness.open()
    await harness.alice.slash(thread, "session settings", mode="called")
    text = " ".join(channel.mention for channel in (harness.hall, staff, plans, secret))

    if way == "missed":
        await harness.stop()
    for member in (harness.alice, harness.bob, harness.mod):
        post = await member.say(thread, "Hm." if way == "edited" else text)
        if way == "edited":
            await member.edit(post, text)
        if way == "proxied":
            await member.proxy(thread, "Kestrel", text)
            await member.delete(post)
    if way == "missed":
        await harness.start()

    seen = "#hall #staff #plans #My secret"
    assert await texts(harness, thread) == ["#hall #a-channel #a-channel #a-channel", seen, seen]
