"""`/session new`, `continue`, `list`, `delete`, `settings` and `players`, `/fresh` and `/clear`."""

import asyncio
import re

import pytest

from tests.cogs.harness import MIRA, json_file
from tests.fakes.model import Reply

EBB = "The Nine-Day Ebb"


async def test_a_new_session_opens_with_its_card_and_the_right_greeting(harness):
    alice, hall = harness.alice, harness.hall
    assert "/character select" in (await alice.slash(hall, "session new")).text
    card = MIRA | {"name": "Ada", "alternate_greetings": ["You again, {{user}}?"]}
    await alice.slash(hall, "character import", file=json_file("ada.json", card))

    alone = await harness.open(character="aDA")
    assert (await harness.session(alone)).id in alone.messages[0].text
    assert (alone.name, alone.last.name, alone.last.text) == ("Ada", "Ada", "Well met, Alice.")
    assert alice in alone.members
    await alice.click(alone.last, "Next")
    await harness.discord.until(lambda: alone.last.text == "You again, Alice?")
    assert (await harness.open(character="Ada", world=EBB)).last.text != "Well met, Alice."
    assert (await harness.open(character="Ada", world=EBB, greeting=2)).last.text == "You again, Alice?"
    await alice.slash(hall, "session new", world=EBB)
    assert hall.threads[-1].last.name == "Narrator"

    for options, advice in [
        ({"character": "Ada", "greeting": 3}, "has 2 greetings"),
        ({"character": "Adda"}, "Close to it: Ada"),
        ({"character": "Ada", "model": "openai/dear"}, "`openai/fake`"),
    ]:
        refused = await alice.slash(hall, "session new", **options)
        assert advice in refused.text
        assert refused.ephemeral
    assert len(hall.threads) == len(re.findall(r"`\w{12}`", (await alice.slash(hall, "session list")).text)) == 4


@pytest.mark.settings(models="openai/other")
async def test_selections_belong_to_one_member_and_channel_and_can_be_dropped(harness):
    alice, hall = harness.alice, harness.hall
    await alice.slash(hall, "character select", name="mira")
    await alice.slash(hall, "world select", name=EBB)
    await alice.slash(hall, "model", name="OPENAI/OTHER")
    await alice.slash(hall, "rules add", name="brisk")
    assert "Choose a character" in (await harness.bob.slash(hall, "session new")).text
    assert "Choose a character" in (await alice.slash(harness.server.channel("cellar"), "session new")).text

    await alice.slash(hall, "session new")
    chosen = hall.threads[-1]
    assert all(word in chosen.messages[0].text for word in ("Mira", EBB, "openai/other", "Brisk"))
    assert EBB not in (await harness.open(world="-")).text
    await alice.slash(hall, "world select", name="-")
    await alice.slash(hall, "model", name="openai/fake")
    assert EBB not in (await harness.open()).text

    await alice.slash(hall, "session continue", id=(await harness.session(chosen)).id)
    again = await harness.open()
    assert all(word in again.messages[0].text for word in (EBB, "openai/other"))


@pytest.mark.settings(models="openai/other")
async def test_in_a_session_the_same_commands_switch_only_that_session(harness):
    alice, thread = harness.alice, await harness.open()
    await alice.slash(thread, "character select", name="Pannikin")
    await alice.slash(thread, "world select", name=EBB)
    assert not (await alice.slash(thread, "model", name="openai/other")).ephemeral
    _, reply = await harness.play(thread, "Hello.")
    assert (reply.name, harness.model.calls[-1].body["model"]) == ("Pannikin", "other")
    assert EBB in harness.prompt
    assert "Narrator" in (await alice.slash(thread, "character select", name="-")).text
    assert "Choose a character" in (await alice.slash(harness.hall, "session new")).text


async def test_a_forum_gets_a_post_with_the_same_tags(harness):
    forum = harness.server.forum(tags=["fantasy", "horror"])
    untagged = await harness.alice.open_thread(forum)
    forum.require_tag = True
    await harness.server.restrict_age(forum, False)
    assert "Tag it" in (await harness.alice.slash(untagged, "session new", character="Mira")).text

    post = await harness.alice.open_thread(forum, tags=["horror"])
    assert "no private threads" in (await harness.alice.slash(post, "session new", character="Mira", private=True)).text
    sibling = await harness.open(channel=post)
    await harness.alice.slash(sibling, "session fork")
    await harness.alice.slash(sibling, "clear")
    assert [list(thread.tags) for thread in forum.threads[2:]] == [["horror"]] * 3


async def test_here_adopts_a_thread_for_its_creator_and_keeps_its_name(harness):
    alice, thread = harness.alice, await harness.alice.open_thread(harness.hall, "Our corner")
    await alice.say(thread, "Before the story.")

    async def adopt(member, place, **options):
        return (await member.slash(place, "session new", character="Mira", here=True, **options)).text

    assert "Leave it out" in await adopt(alice, harness.hall)
    assert "creator" in await adopt(harness.bob, thread)
    assert "cannot be private" in await adopt(alice, thread, private=True)
    asked = await alice.slash(thread, "session new", character="Mira", here=True)
    await alice.click(asked, "Cancel")
    await harness.discord.until(lambda: "begins" in asked.text)
    assert "/fresh" in await adopt(harness.mod, thread)
    await harness.play(thread, "Hello.")
    await harness.discord.quiet()
    assert thread.name == "Our corner"
    assert "Before the story" not in harness.prompt

    hidden = await alice.open_thread(harness.hall, private=True)
    await adopt(alice, hidden, private=False)
    assert (await harness.session(hidden)).private


async def test_all_that_comes_of_a_private_session_is_private(harness):
    alice, bob, hall = harness.alice, harness.bob, harness.hall
    thread = await harness.open(private=True)
    first = await harness.session(thread)
    await alice.slash(thread, "session players add", member=bob)
    await harness.play(thread, "A secret.", by=bob)

    await bob.slash(thread, "session fork")
    await alice.slash(thread, "session new", character="Mira")
    await alice.slash(thread, "fresh")
    await alice.slash(hall, "session continue", id=first.id)
    await harness.confirm(alice, thread, "clear")
    company = [{member.name for member in each.members} - {"Bard"} for each in hall.threads[1:]]
    assert company == [{"Bob"}, {"Alice"}, {"Alice", "Bob"}, {"Alice", "Bob"}]
    assert all(each.private for each in hall.threads)
    assert await harness.carol.autocomplete(hall, "session continue", id="") == {}


@pytest.mark.parametrize("way", ["by command", "by hand", "while the bot is away"])
async def test_removal_from_a_private_thread_ends_access(harness, way):
    alice, bob, hall = harness.alice, harness.bob, harness.hall
    thread = await harness.open(private=True)
    id = (await harness.session(thread)).id
    await alice.slash(thread, "session players add", member=bob)
    assert (await bob.slash(hall, "session export", id=id)).files
    if way == "by command":
        await alice.slash(thread, "session players remove", member=bob)
    elif way == "by hand":
        await harness.mod.remove(thread, bob)
    else:
        await harness.stop()
        await harness.mod.remove(thread, bob)
        await harness.mod.archive(thread)
        await harness.start()
    for command in ("session export", "session continue"):
        assert "No session with that id" in (await bob.slash(hall, command, id=id)).text
    assert id not in (await bob.slash(hall, "session list")).text
    assert bob not in thread.members


async def test_continue_reopens_or_replaces_the_thread(harness):
    alice, hall, thread = harness.alice, harness.hall, await harness.open()
    await harness.play(thread, "I hide the key.", "Mira saw that.")
    await harness.at_rest(thread)
    id = (await harness.session(thread)).id

    await harness.server.auto_archive(thread)
    await harness.restart()
    assert thread.mention in (await alice.slash(hall, "session continue", id=id)).text
    assert not thread.archived

    await harness.mod.lock(thread)
    assert "Manage Threads" in (await alice.slash(hall, "session continue", id=id)).text
    await harness.mod.slash(hall, "session continue", id=id)
    assert (thread.locked, thread.archived) == (False, False)

    await harness.server.delete_channel(thread)
    await asyncio.gather(*(member.slash(hall, "session continue", id=id) for member in (alice, harness.mod)))
    [new] = hall.threads
    assert new.name == "I hide the key."
    assert "I hide the key." in new.text
    assert (new.last.text, new.last.buttons[0]) == ("Mira saw that.", "Reroll")


async def test_the_picker_and_the_list_go_by_last_use(harness):
    alice, hall = harness.alice, harness.hall
    assert "/session new" in (await alice.slash(hall, "session continue")).text
    threads = [await harness.open() for _ in range(16)]
    ids = [(await harness.session(thread)).id for thread in threads]
    await harness.play(threads[0], "x" * 70)

    listed = await alice.slash(hall, "session list")
    pages = [listed.text, (await alice.click(listed, "Next")).text]
    assert re.findall(r"`(\w{12})`", "".join(pages)) == [ids[0], *reversed(ids[1:])]
    assert len(listed.messages) == 1

    picker = await alice.slash(hall, "session continue")
    assert picker.last.options == ["x" * 59 + "…", *["Untitled"] * 14]
    assert "just now" in picker.last.controls[0]["options"][0]["description"]
    assert threads[5].mention in (await alice.choose(picker, ids[5])).text
    assert list((await alice.autocomplete(hall, "session continue", id="")).values())[:2] == [ids[5], ids[0]]
    assert list((await alice.autocomplete(hall, "session continue", id="XXX")).values()) == [ids[0]]


async def test_fresh_starts_over_in_place_and_may_carry(harness):
    alice, thread = harness.alice, await harness.open()
    await harness.play(thread, "I bury the quince.")
    await alice.slash(thread, "memory pin", text="The well is dry.")
    old = await harness.session(thread)

    harness.model.script.append("Alice buried something.")
    await alice.slash(thread, "fresh", carry=True)
    assert old.id in thread.messages[-2].text
    await harness.play(thread, "Where was I?")
    assert all(words in harness.prompt for words in ("Alice buried something.", "The well is dry."))
    assert "quince" not in harness.prompt

    await alice.slash(thread, "reset")
    assert thread.last.text == "Well met, Alice."
    await harness.play(thread, "Who am I?")
    assert not any(words in harness.prompt for words in ("buried", "The well is dry."))
    await alice.slash(thread, "session continue", id=old.id)
    assert "I bury the quince." in harness.hall.threads[1].text


async def test_clear_moves_the_session_and_links_both_threads(harness):
    alice, old = harness.alice, await harness.open()
    await harness.play(old, "I bury the quince.")
    await harness.at_rest(old)
    id = (await harness.session(old)).id
    await alice.slash(old, "clear")
    new = harness.hall.threads[-1]
    [card] = new.messages
    await harness.discord.until(lambda: old.archived)
    assert all([old.mention in card.text, id in card.text, new.mention in old.last.text])
    await harness.play(new, "Hello.", by=harness.bob)
    assert "quince" in harness.prompt

    asked = await alice.slash(new, "clear")
    assert "1 other player" in asked.text
    await alice.click(asked, "Cancel")
    await harness.mod.lock(new, archive=False)
    await harness.confirm(harness.mod, new, "clear")
    assert harness.hall.threads[2].mention in new.last.text
    await harness.discord.until(lambda: new.locked and new.archived)


async def test_a_button_in_a_thread_that_the_story_has_left_says_so(harness):
    old = await harness.open()
    _, reply = await harness.play(old, "Hello.")
    await harness.at_rest(old)
    await harness.alice.slash(old, "clear")
    await harness.discord.until(lambda: old.archived)
    await harness.alice.say(old, "// Anyone here?")
    assert "This story has moved" in (await harness.alice.click(reply, "Reroll")).text
    assert len(harness.model.calls) == 1


@pytest.mark.parametrize("command", ["fresh", "clear"])
async def test_a_slow_summary_is_posted_only_where_its_session_is_by_then(harness, command):
    old = await harness.open()
    for number in range(5):
        await harness.play(old, f"I walk on past milestone {number}.")
    await harness.at_rest(old)
    harness.model.script.append(Reply("Alice walked.", hold=(written := asyncio.Event())))
    compacting = asyncio.create_task(harness.alice.slash(old, "compact"))
    await harness.discord.until(lambda: not harness.model.script)
    await harness.alice.slash(old, command)
    written.set()
    await compacting
    noted = [thread for thread in harness.hall.threads if "Alice walked." in thread.text]
    assert noted == harness.hall.threads[1:]


async def test_two_who_start_afresh_at_once_get_one_new_session(harness):
    thread = await harness.open()
    await harness.play(thread, "Hello.")
    harness.model.script.append(Reply("Mira met a guest.", hold=(written := asyncio.Event())))
    first = asyncio.create_task(harness.alice.slash(thread, "fresh", carry=True))
    await harness.discord.until(lambda: not harness.model.script)
    asked = harness.discord.interactions.values()
    second = asyncio.create_task(harness.mod.slash(thread, "fresh"))
    await harness.discord.until(lambda: any(each.user is harness.mod and each.original for each in asked))
    written.set()
    await first
    assert "nothing was changed" in (await second).text
    assert thread.text.count("A fresh start") == 1


async def test_delete_offers_an_export_says_how_much_and_locks_the_thread(harness):
    alice, thread = harness.alice, await harness.open()
    await harness.play(thread, "Hello.")
    asked = await alice.slash(thread, "session delete")
    assert asked.buttons == ["Export", "Confirm", "Cancel"]
    assert "1 session and 3 messages" in asked.text
    assert (await alice.click(asked, "Export")).files[0].name == "Hello.zip"

    await harness.play(thread, "Me too.", by=harness.bob)
    assert "other members' posts" in (await alice.click(asked, "Confirm")).text
    assert not asked.buttons
    assert "1 session and 5 messages" in (await harness.confirm(harness.mod, thread, "session delete")).text
    assert thread.locked
    assert "no sessions" in (await alice.slash(harness.hall, "session list")).text


async def test_settings_and_players_shape_the_table(harness):
    alice, bob, thread = harness.alice, harness.bob, await harness.open()
    await alice.slash(thread, "session settings", open=False, length="short", temperature=0, note="It rains.")
    await bob.say(thread, "Let me in.")
    await harness.play(thread, "Hello.")
    assert (harness.model.calls[-1].body["temperature"], "Let me in" in harness.prompt) == (0, False)
    assert "It rains." in harness.model.calls[-1].messages[-1]["content"]
    shown = (await alice.slash(thread, "session settings", note="-")).text
    assert ("closed" in shown, "short" in shown, "It rains" in shown) == (True, True, False)

    await harness.server.deny(harness.hall, "view_channel", to=harness.carol)
    for member, advice in [
        (harness.carol, "cannot see"),
        (harness.server.member("Robot", bot=True), "Choose a person"),
    ]:
        assert advice in (await alice.slash(thread, "session players add", member=member)).text
    assert "Hand the session over" in (await alice.slash(thread, "session players remove", member=alice)).text
    await alice.slash(thread, "session players owner", member=bob)
    assert f"{bob.mention} as Bob (owner)" in (await alice.slash(thread, "session info")).text
    await bob.slash(thread, "session settings", open=True)
    await bob.slash(thread, "session players remove", member=alice)
    await alice.say(thread, "I am back.")
    await harness.play(thread, "Alone at last.", by=bob)
    assert "I am back" not in harness.prompt
