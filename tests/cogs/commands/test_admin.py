"""`/admin` and `/privacy`."""

import json
import time

import pytest

from tests.cogs.tavern import MIRA, json_file


def on_disk(tavern, word):
    return any(word.encode() in path.read_bytes() for path in tavern.settings.state_dir.rglob("*") if path.is_file())


async def test_deletion_reaches_a_channel_a_deleted_channel_and_the_server(tavern):
    admin, hall = tavern.admin, tavern.hall
    cellar, ruin = tavern.server.channel("cellar"), tavern.server.channel("ruin")
    threads = {}
    for channel, word in [(hall, "quince"), (cellar, "medlar"), (ruin, "damson")]:
        threads[word] = await tavern.open(channel=channel)
        await tavern.play(threads[word], word)
        await tavern.at_rest(threads[word])
    await tavern.alice.slash(hall, "character import", file=json_file("a.json", MIRA | {"name": "Bullace"}))
    await tavern.server.delete_channel(ruin)

    asked = await admin.slash(hall, "admin delete channel", channel=cellar)
    assert all(words in asked.text for words in ("cellar", "1 session and 3 messages"))
    await admin.click(asked, "Confirm")
    [deleted] = (await admin.autocomplete(hall, "admin delete channel", deleted="")).values()
    await tavern.confirm(admin, hall, "admin delete channel", deleted=deleted)
    assert [word for word in threads if on_disk(tavern, word)] == ["quince"]
    assert [word for word, thread in threads.items() if thread.locked] == ["medlar"]

    assert "1 library entry" in (await tavern.confirm(admin, hall, "admin delete server")).text
    assert not any(on_disk(tavern, word) for word in ("quince", "Bullace"))
    assert "nothing to delete" in (await admin.slash(hall, "admin delete server")).text
    await tavern.play(await tavern.open(), "We begin again.")


@pytest.mark.parametrize("by_admin", [False, True])
async def test_an_erased_members_words_go_and_the_others_play_on(tavern, by_admin):
    alice, bob, hall = tavern.alice, tavern.bob, tavern.hall
    await alice.slash(hall, "character import", file=json_file("ada.json", MIRA | {"name": "Ada"}))
    await alice.slash(hall, "persona set", name="Wren", description="Smells of quince.")
    shared, solo = await tavern.open(character="Ada"), await tavern.open()
    await tavern.play(shared, "I bring quince.")
    await tavern.play(shared, "I bring medlar.", by=bob)
    await tavern.play(solo, "More quince.")
    await tavern.at_rest(solo)
    own = (await alice.slash(hall, "privacy export")).files[0].data
    assert [post["text"] for post in json.loads(own)["posts"] if "bring" in post["text"]] == ["I bring quince."]

    if by_admin:
        await alice.leave()
        asked = await tavern.admin.slash(hall, "admin delete member", member=alice)
    else:
        asked = await alice.slash(hall, "privacy erase")
    assert all(
        words in asked.text for words in ("1 session, 4 messages", "repeats", "Others play with 1 library entry")
    )
    assert "1 session, 4 messages" in (await asked.user.click(asked, "Confirm")).text
    assert not on_disk(tavern, "quince")
    await tavern.discord.until(lambda: solo.locked and shared.name == "I bring medlar.")
    assert f"{bob.mention} as Bob (owner)" in (await bob.slash(shared, "session info")).text


async def test_pruning_lists_first_and_spares_what_is_played_meanwhile(tavern, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda now=time.time: now() - 10 * 86_400)
        threads = [await tavern.open() for _ in range(2)]
    threads.append(await tavern.open())
    stale, revived, recent = [(await tavern.session(thread)).id for thread in threads]
    assert "nothing to delete" in (await tavern.admin.slash(tavern.hall, "admin prune", days=11)).text

    asked = await tavern.admin.slash(tavern.hall, "admin prune", days=7)
    assert [id in asked.text for id in (stale, revived, recent)] == [True, True, False]
    await tavern.play(threads[1], "I am back.")
    assert "1 session" in (await tavern.admin.click(asked, "Confirm")).text
    listed = (await tavern.admin.slash(tavern.hall, "admin sessions")).text
    assert [id in listed for id in (stale, revived, recent)] == [False, True, True]


async def test_the_overview_keeps_the_titles_that_an_admin_could_not_read(tavern):
    cellar = tavern.server.channel("cellar")
    await tavern.server.deny(cellar, "view_channel", to=tavern.admin)
    await tavern.play(await tavern.open(channel=cellar), "quince")
    await tavern.play(await tavern.open(private=True), "medlar")
    await tavern.play(await tavern.open(), "damson")
    listed = (await tavern.admin.slash(tavern.hall, "admin sessions")).text
    offered = await tavern.admin.autocomplete(tavern.hall, "admin delete session", id="")
    assert len(offered) == 3
    for seen in (listed, str(offered)):
        assert [word in seen for word in ("quince", "medlar", "damson")] == [False, False, True]


@pytest.mark.settings(member_daily_replies=5)
async def test_limits_stay_within_the_operators_and_usage_shows_the_spending(tavern):
    admin, hall, thread = tavern.admin, tavern.hall, await tavern.open()
    assert "operator's limit of 5" in (await admin.slash(hall, "admin limits", member_replies=6)).text
    await admin.slash(hall, "admin limits", member_replies=1, server_tokens=90_000)
    await tavern.play(thread, "Hello.")
    assert "midnight UTC" in (await tavern.alice.slash(thread, "go")).text

    usage = (await admin.slash(hall, "admin usage")).text
    assert all(words in usage for words in ("`openai/fake`", "0% cached", "price unknown", "90,000 a day"))
    assert "5 a day" in (await admin.slash(hall, "admin limits", member_replies=0)).text
