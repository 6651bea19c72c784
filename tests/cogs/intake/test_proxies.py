"""PluralKit and Tupperbox."""

import asyncio

import pytest

from cogs.intake import proxies
from tests.fakes.model import Reply

ORDERS = ["original copy deletion", "original deletion copy", "copy original deletion"]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(proxies, "ORIGINAL_SECONDS", 0.01)
    monkeypatch.setattr(proxies, "STEP_SECONDS", 0.01)


@pytest.fixture
def no_strays(monkeypatch):
    """However slow the machine, a copy's original is in time."""
    monkeypatch.setattr(proxies, "ORIGINAL_SECONDS", 600)


async def proxied(member, thread, name, text):
    original = await member.say(thread, f"{name[0]}: {text}")
    copy = await member.proxy(thread, name, text)
    await member.delete(original)
    return copy


async def turns(harness, thread):
    await harness.settled(thread)
    preview = await harness.bot.engine.sessions.preview(await harness.session(thread))
    return [(message.speaker, message.text, message.author) for message in preview.messages[1:]]


@pytest.mark.parametrize("pace", ["fast", "streaming", "slow"])
async def test_any_order_gives_one_turn_and_one_reply_after_it(harness, no_strays, pace):
    bob, model = harness.bob, harness.model
    for order, via in zip(ORDERS, ["PluralKit", "Tupperbox", "Tupperbox"], strict=True):
        thread, go_on = await harness.open(), asyncio.Event()
        model.respond = lambda _, go_on=go_on: Reply("She looks up.", after=2 * (pace == "streaming"), hold=go_on)
        if pace == "fast":
            go_on.set()
        for step in order.split():
            if step == "original":
                calls, original = len(model.calls), await bob.say(thread, "k: I bow.")
                await model.call(calls)
                if pace != "slow":
                    await harness.discord.until(lambda thread=thread: "She" in thread.last.text)
            elif step == "copy":
                copy = await bob.proxy(thread, "Kestrel", "I bow.", via=via)
            else:
                await bob.delete(original)
            if pace == "fast":
                await harness.settled(thread)
        go_on.set()
        assert await turns(harness, thread) == [("Kestrel", "I bow.", bob.id), ("Mira", "She looks up.", None)], order
        assert thread.messages[2:-1] == [copy], order
        assert "Kestrel: I bow." in harness.prompt
        assert "k: I bow." not in harness.prompt


async def test_a_member_who_proxies_is_not_answered_twice_the_next_time(harness, monkeypatch):
    thread = await harness.open()
    await harness.reply(thread, after=await proxied(harness.alice, thread, "Kestrel", "One."))
    calls = len(harness.model.calls)
    monkeypatch.setattr(proxies, "STEP_SECONDS", 600)
    await harness.reply(thread, after=await proxied(harness.alice, thread, "Kestrel", "Two."))
    assert len(harness.model.calls) == calls + 1


async def test_edits_and_deletions_of_the_copy_reach_the_story(harness):
    thread, alice = await harness.open(), harness.alice
    original = await alice.say(thread, "k: I bwo.")
    copy = await alice.proxy(thread, "Kestrel", "I bwo.")
    await alice.edit(copy, "I bow.")
    await alice.delete(original)
    assert (await turns(harness, thread))[0] == ("Kestrel", "I bow.", alice.id)
    await harness.restart()
    await alice.edit(copy, "I kneel.")
    assert (await turns(harness, thread))[0] == ("Kestrel", "I kneel.", alice.id)
    await alice.delete(copy)
    original = await alice.say(thread, "k: Oops.")
    await alice.delete(await alice.proxy(thread, "Kestrel", "Oops."))
    await alice.delete(original)
    assert {speaker for speaker, _ in await harness.transcript(thread)} == {"Mira"}


async def test_the_same_words_from_several_members_keep_their_owners(harness):
    thread, alice, bob, carol = await harness.open(), harness.alice, harness.bob, harness.carol
    await alice.slash(thread, "session settings", mode="called")
    await carol.say(thread, "Yes.")
    originals = [await alice.say(thread, "k: Yes."), await bob.say(thread, "t: Yes.")]
    await alice.proxy(thread, "Kestrel", "Yes.")
    await bob.proxy(thread, "Thorn", "Yes.")
    await alice.delete(originals[0])
    await bob.delete(originals[1])
    said = [("Carol", "Yes.", carol.id), ("Kestrel", "Yes.", alice.id), ("Thorn", "Yes.", bob.id)]
    assert await turns(harness, thread) == said


async def test_one_original_can_become_several_copies_also_by_an_edit(harness):
    thread, alice = await harness.open(), harness.alice
    await alice.slash(thread, "session settings", mode="called")
    original = await alice.say(thread, "Hm.")
    await alice.edit(original, "k: Left!\nt: Right!")
    await alice.proxy(thread, "Kestrel", "Left!", via="Tupperbox")
    await alice.delete(original)
    await alice.proxy(thread, "Thorn", "Right!", via="Tupperbox")
    assert await turns(harness, thread) == [("Kestrel", "Left!", alice.id), ("Thorn", "Right!", alice.id)]


async def test_a_proxied_reply_calls_the_character_and_loses_its_quote(harness):
    thread, alice = await harness.open(), harness.alice
    await alice.slash(thread, "session settings", mode="called")
    greeting = thread.messages[1]
    original, _ = await harness.play(thread, "k: Likewise.", reply_to=greeting)
    copy = await alice.proxy(
        thread, "Kestrel", f"> [Reply to]({greeting.link})\n> Well met\nLikewise.", via="Tupperbox"
    )
    await alice.delete(original)
    await harness.reply(thread, after=copy)
    assert [turn[:2] for turn in await turns(harness, thread)] == [("Kestrel", "Likewise."), ("Mira", thread.last.text)]


async def test_proxied_table_talk_takes_no_other_players_answer_with_it(harness):
    thread = await harness.open()
    harness.model.script.append(Reply(hold=asyncio.Event()))
    await harness.bob.say(thread, "Ale, please.")
    await harness.model.call(0)
    original, _ = await harness.play(thread, "k: // brb")
    copy = await harness.alice.proxy(thread, "Kestrel", "// brb")
    await harness.alice.delete(original)
    await harness.reply(thread, after=copy)
    assert [speaker for speaker, *_ in await turns(harness, thread)] == ["Bob", "Mira"]


async def test_a_proxy_is_no_way_into_a_closed_table(harness):
    thread, alice, bob = await harness.open(), harness.alice, harness.bob
    await alice.slash(thread, "session settings", open=False)
    await harness.reply(thread, after=await proxied(alice, thread, "Kestrel", "I sit."))
    await proxied(bob, thread, "Kestrel", "I am an impostor.")
    await bob.proxy(thread, "Thorn", "I have no original.")
    await harness.discord.quiet()
    assert [speaker for speaker, *_ in await turns(harness, thread)] == ["Kestrel", "Mira"]


async def test_a_copy_made_while_the_bot_was_down_belongs_to_whoever_has_used_its_name(harness):
    thread, bob = await harness.open(), harness.bob
    await harness.reply(thread, after=await proxied(bob, thread, "Kestrel", "One."))
    await harness.stop()
    copy = await proxied(bob, thread, "Kestrel", "Two.")
    await harness.start()
    await harness.reply(thread, after=copy)
    assert (await turns(harness, thread))[2:-1] == [("Kestrel", "Two.", bob.id)]
    await harness.reply(thread, after=await bob.proxy(thread, "Wren", "Three."))
    assert (await turns(harness, thread))[-2] == ("Wren", "Three.", None)


async def test_a_reply_that_is_being_read_is_finished_when_a_post_is_proxied(harness, no_strays):
    thread, go_on = await harness.open(), asyncio.Event()
    harness.model.script += [Reply("She pours the ale.", after=2, hold=go_on), "She looks up."]
    await harness.alice.say(thread, "Ale, please.")
    await harness.discord.until(lambda: "Stop" in thread.last.buttons)
    being_read = thread.last
    copy = await proxied(harness.bob, thread, "Kestrel", "I bow.")
    await harness.discord.caught_up()
    await harness.bot.intake.catch_up(harness.bot.get_channel(thread.id))
    go_on.set()
    await harness.reply(thread, after=copy)
    said = ["Ale, please.", "She pours the ale.", "I bow.", "She looks up."]
    assert [text for _, text, _ in await turns(harness, thread)] == said
    assert not being_read.deleted


@pytest.mark.parametrize("when", ["live", "after a restart", "while down"])
async def test_a_reproxied_post_is_the_same_turn_under_the_new_name(harness, no_strays, monkeypatch, when):
    thread, alice = await harness.open(), harness.alice
    await alice.slash(thread, "session settings", open=False)
    copy = await proxied(alice, thread, "Vesper", "My secret is acorns.")
    reply = await harness.reply(thread, after=copy)
    calls = len(harness.model.calls)
    monkeypatch.setattr(proxies, "STEP_SECONDS", 600)
    if when != "live":
        await harness.stop()
    if when == "after a restart":
        await harness.start()
    copy = await alice.reproxy(await alice.reproxy(copy, "Wren"), "Jay")
    if when == "while down":
        await harness.start()
    assert await turns(harness, thread) == [("Jay", "My secret is acorns.", alice.id), ("Mira", reply.text, None)]
    assert len(harness.model.calls) == calls
    await alice.edit(copy, "My secret is figs.")
    assert (await turns(harness, thread))[0] == ("Jay", "My secret is figs.", alice.id)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("{bot} k: hi", "@Mira hi"),
        ("{bot} k:", "@Mira"),
        ("k: See https://example.org/map now", "See <https://example.org/map> now"),
    ],
)
async def test_a_copy_whose_mention_was_moved_or_link_wrapped_is_tied(harness, no_strays, typed, stored):
    thread, bob = await harness.open(), harness.bob
    original = await bob.say(thread, typed.format(bot=harness.discord.bot.mention))
    await bob.pluralkit_copy(original, "Kestrel", "k:")
    await bob.delete(original)
    assert (await turns(harness, thread))[:-1] == [("Kestrel", stored, bob.id)]


@pytest.mark.parametrize("between", ["table talk", "a restart", "another's post", "a second original"])
async def test_the_reply_waits_for_the_copy_whatever_comes_between(harness, no_strays, monkeypatch, between):
    thread, alice = await harness.open(), harness.alice
    await harness.reply(thread, after=await proxied(alice, thread, "Kestrel", "One."))
    calls = len(harness.model.calls)
    monkeypatch.setattr(proxies, "STEP_SECONDS", 600)
    if between == "table talk":
        await alice.say(thread, "// brb")
    if between == "a restart":
        await harness.restart()
    originals = [await alice.say(thread, "k: Two.")]
    if between == "another's post":
        await harness.bob.say(thread, "Hello.")
    if between == "a second original":
        originals.append(await alice.say(thread, "k: Three."))
    for original in originals:
        await harness.discord.quiet()
        copy = await alice.pluralkit_copy(original, "Kestrel", "k:")
        await alice.delete(original)
    await harness.reply(thread, after=copy)
    assert len(harness.model.calls) == calls + 1
    assert "k: T" not in harness.prompt


async def test_a_copy_holds_the_reply_until_its_original_is_deleted(harness, no_strays, monkeypatch):
    thread, go_on = await harness.open(), asyncio.Event()
    monkeypatch.setattr(proxies, "STEP_SECONDS", 600)
    harness.model.script.append(Reply("She pours the ale.", after=2, hold=go_on))
    await harness.alice.say(thread, "Ale, please.")
    await harness.discord.until(lambda: "Stop" in thread.last.buttons)
    original = await harness.bob.say(thread, "k: I bow.")
    copy = await harness.bob.pluralkit_copy(original, "Kestrel", "k:")
    await harness.discord.quiet()
    go_on.set()
    await harness.discord.quiet()
    await harness.bob.delete(original)
    await harness.reply(thread, after=copy)
    assert len(harness.model.calls) == 2
