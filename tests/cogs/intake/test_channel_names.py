"""A mention of a channel gives only a name that its poster can see."""

import pytest

from tests.cogs.intake.test_catch_up import texts


@pytest.mark.parametrize("way", ["posted", "proxied", "missed", "edited"])
async def test_only_names_that_the_poster_can_see_are_given(tavern, way):
    secret = await tavern.open(tavern.bob, private=True)
    await tavern.play(secret, "My secret", by=tavern.bob)
    await tavern.at_rest(secret)
    staff = tavern.server.channel("staff")
    plans = await tavern.mod.open_thread(staff, "plans")
    await tavern.server.deny(staff, "view_channel", to=tavern.alice)
    thread = await tavern.open()
    await tavern.alice.slash(thread, "session settings", mode="called")
    text = " ".join(channel.mention for channel in (tavern.hall, staff, plans, secret))

    if way == "missed":
        await tavern.stop()
    for member in (tavern.alice, tavern.bob, tavern.mod):
        post = await member.say(thread, "Hm." if way == "edited" else text)
        if way == "edited":
            await member.edit(post, text)
        if way == "proxied":
            await member.proxy(thread, "Kestrel", text)
            await member.delete(post)
    if way == "missed":
        await tavern.start()

    seen = "#hall #staff #plans #My secret"
    assert await texts(tavern, thread) == ["#hall #a-channel #a-channel #a-channel", seen, seen]
