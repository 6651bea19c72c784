"""`/cast`, and what the other commands make of a cast."""

import pytest

from tests.cogs.casts import go, open_with_cast, prompt_of
from tests.fakes.discord import File
from tests.library.formats.files import jsonl


@pytest.fixture
async def thread(harness):
    return await open_with_cast(harness)


async def test_an_exit_is_a_line_of_the_thread_and_deleting_it_undoes_it(harness, thread):
    alice = harness.alice
    await alice.slash(thread, "cast leave", name="bram")
    exit_line = thread.last
    await harness.play(thread, "The key is under the mat.")

    assert exit_line.text == "*Bram leaves the scene.*"
    assert "*out of the scene*\nA sooty smith." in (await harness.bob.slash(thread, "cast list")).text
    assert list(await alice.autocomplete(thread, "go", character="")) == ["Mira", "Cora"]
    assert list(await alice.autocomplete(thread, "cast enter", name="")) == ["Bram"]
    assert "`/cast enter`" in (await alice.slash(thread, "go", character="Bram")).text

    await harness.mod.delete(exit_line)
    await harness.settled(thread)
    assert "under the mat" in await prompt_of(harness, thread, "Bram")


async def test_each_speaks_under_their_own_portrait_wherever_the_story_goes(harness, thread):
    async def check(thread):
        cards = {m.now.embeds[0]["title"]: m.now.attachments[0].url for m in thread.messages if m.now.attachments}
        for name, portrait in [("Bram", cards["Bram"]), ("Cora", cards["Cora"]), ("Mira", None)]:
            reply = await go(harness, thread, name)
            assert (reply.name, reply.avatar) == (name, portrait)

    await harness.restart()
    await check(thread)
    [archive] = (await harness.alice.slash(thread, "session export")).files
    for command, options in [("session fork", {}), ("session import", {"file": archive}), ("clear", {})]:
        await harness.alice.slash(thread, command, **options)
        await check(harness.hall.home.threads[-1])
    await harness.alice.slash(harness.hall.home.threads[-1], "fresh")
    await check(harness.hall.home.threads[-1])


async def test_whoever_stays_keeps_their_portrait_when_the_first_is_removed(harness, thread):
    portrait = (await go(harness, thread, "Bram")).avatar

    await harness.alice.slash(thread, "cast remove", name="Mira")

    assert (await go(harness, thread, "Bram")).avatar == portrait
    assert (await harness.transcript(thread))[0] == ("Mira", "Well met, Alice.")


async def test_cards_and_lists_name_the_whole_cast(harness, thread):
    await harness.alice.slash(thread, "cast leave", name="Cora")

    assert "Mira, Bram and Cora" in (await harness.alice.slash(harness.hall, "session list")).text
    assert "Cora (out of the scene)" in (await harness.alice.slash(thread, "session info")).text
    await harness.alice.slash(thread, "session fork")
    assert "A story with Mira, Bram and Cora" in harness.hall.home.threads[-1].messages[0].text


async def test_a_group_chat_is_imported_as_a_cast_and_says_who_is_missing(harness):
    rows = [{"name": name, "mes": "Hello."} for name in ("Mira", "Pannikin", "Ghost")]

    answer = await harness.alice.slash(harness.hall, "session import", file=File("group.jsonl", jsonl(*rows)))

    assert "with Mira and Pannikin." in answer.text
    assert "Missing from the cast: Ghost." in answer.text
