"""`/admin` and `/privacy`."""

import json
import time

import pytest

from tests.cogs.harness import MIRA, json_file


def on_disk(harness, word):
    return any(word.encode() in path.read_bytes() for path in harness.settings.state_dir.rglob("*") if path.is_file())


async def test_deletion_reaches_a_channel_a_deleted_channel_and_the_server(harness):
    admin, hall = harness.admin, harness.hall
    cellar, ruin = harness.server.channel("cellar"), harness.server.channel("ruin")
    threads = {}
    for channel, word in [(hall, "quince"), (cellar, "medlar"), (ruin, "damson")]:
        threads[word] = await harness.open(channel=channel)
        await harness.play(threads[word], word)
        await harness.at_rest(threads[word])
    await harness.alice.slash(hall, "character import", file=json_file("a.json", MIRA | {"name": "Bullace"}))
    await harness.server.delete_channel(ruin)

    asked = await admin.slash(hall, "admin delete channel", channel=cellar)
    assert all(words in asked.text for words in ("cellar", "1 session and 3 messages"))
    await admin.click(asked, "Confirm")
    [deleted] = (await admin.autocomplete(hall, "admin delete channel", deleted="")).values()
    await harness.confirm(admin, hall, "admin delete channel", deleted=deleted)
    assert [word for word in threads if on_disk(harness, word)] == ["quince"]
    assert [word for word, thread in threads.items() if thread.locked] == ["medlar"]

    assert "1 library entry" in (await harness.confirm(admin, hall, "admin delete server")).text
    assert not any(on_disk(harness, word) for word in ("quince", "Bullace"))
    assert "nothing to delete" in (await admin.slash(hall, "admin delete server")).text
    await harness.play(await harness.open(), "We begin again.")


@pytest.mark.parametrize("by_admin", [False, True])
async def test_an_erased_members_words_go_and_the_others_play_on(harness, by_admin):
    alice, bob, hall = harness.alice, harness.bob, harness.hall
    await alice.slash(hall, "character import", file=json_file("ada.json", MIRA | {"name": "Ada"}))
    await alice.slash(hall, "persona set", name="Wren", description="Smells of quince.")
    shared, solo = await harness.open(character="Ada"), await harness.open()
    await harness.play(shared, "I bring quince.")
    await harness.play(shared, "I bring medlar.", by=bob)
    await harness.play(solo, "More quince.")
    await harness.at_rest(solo)
    own = (await alice.slash(hall, "privacy export")).files[0].data
    assert [post["text"] for post in json.loads(own)["posts"] if "bring" in post["text"]] == ["I bring quince."]

    if by_admin:
        await alice.leave()
        asked = await harness.admin.slash(hall, "admin delete member", member=alice)
    else:
        asked = await alice.slash(hall, "privacy erase")
    assert all(
        words in asked.text for words in ("1 session, 4 messages", "repeats", "Others play with 1 library entry")
    )
    assert "1 session, 4 messages" in (await asked.user.click(asked, "Confirm")).text
    assert not on_disk(harness, "quince")
    await harness.discord.until(lambda: solo.locked and shared.name == "I bring medlar.")
    assert f"{bob.mention} as Bob (owner)" in (await bob.slash(shared, "session info")).text


async def test_pruning_lists_first_and_spares_what_is_played_meanwhile(harness, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda now=time.time: now() - 10 * 86_400)
        threads = [await harness.open() for _ in range(2)]
    threads.append(await harness.open())
    stale, revived, recent = [(await harness.session(thread)).id for thread in threads]
    assert "nothing to delete" in (await harness.admin.slash(harness.hall, "admin prune", days=11)).text

    asked = await harness.admin.slash(harness.hall, "admin prune", days=7)
    assert [id in asked.text for id in (stale, revived, recent)] == [True, True, False]
    await harness.play(threads[1], "I am back.")
    assert "1 session" in (await harness.admin.click(asked, "Confirm")).text
    listed = (await harness.admin.slash(harness.hall, "admin sessions")).text
    assert [id in listed for id in (stale, revived, recent)] == [False, True, True]


async def test_the_overview_keeps_the_titles_that_an_admin_could_not_read(harness):
    cellar = harness.server.channel("cellar")
    await harness.server.deny(cellar, "view_channel", to=harness.admin)
    await harness.play(await harness.open(channel=cellar), "quince")
    await harness.play(await harness.open(private=True), "medlar")
    await harness.play(await harness.open(), "damson")
    listed = (await harness.admin.slash(harness.hall, "admin sessions")).text
    offered = await harness.admin.autocomplete(harness.hall, "admin delete session", id="")
    assert len(offered) == 3
    for seen in (listed, str(offered)):
        assert [word in seen for word in ("quince", "medlar", "damson")] == [False, False, True]


@pytest.mark.settings(member_daily_replies=5)
async def test_limits_stay_within_the_operators_and_usage_shows_the_spending(harness):
    admin, hall, thread = harness.admin, harness.hall, await harness.open()
    assert "operator's limit of 5" in (await admin.slash(hall, "admin limits", member_replies=6)).text
    await admin.slash(hall, "admin limits", member_replies=1, server_tokens=90_000)
    await harness.play(thread, "Hello.")
    assert "midnight UTC" in (await harness.alice.slash(thread, "go")).text

    usage = (await admin.slash(hall, "admin usage")).text
    assert all(words in usage for words in ("`openai/fake`", "0% cached", "price unknown", "90,000 a day"))
    assert "5 a day" in (await admin.slash(hall, "admin limits", member_replies=0)).text
