"""`/memory chapters`, `/memory prompt`, `/journal` and the line that tells of a compaction."""

import pytest

from bot.records import Actor
from tests.fakes.model import Reply
from tests.story.journals import keeping
from tests.story.long_stories import FILLER

pytestmark = pytest.mark.settings(journal=True, context_tokens=2000, member_daily_replies=0)


@pytest.fixture
async def thread(harness):
    """A story that has been compacted by itself. Its first post is `harness.first_post`."""
    harness.model.respond = keeping
    thread = await harness.open()
    harness.first_post, _ = await harness.play(thread, "The garnet is zq1, and Bram takes the key.", by=harness.bob)
    while not any("Read" in message.buttons for message in thread.messages):
        await harness.play(thread, FILLER * 5)
    return thread


async def test_compaction_is_a_quiet_line_whose_button_shows_the_summary_as_it_is_now(harness, thread):
    [line] = [message for message in thread.messages if "Read" in message.buttons]
    assert line.text.startswith("-# ")
    assert "zq1" not in line.text
    await harness.bob.edit(harness.first_post, "The garnet is zq2.")
    await harness.settled(thread)
    await harness.restart()

    shown = await harness.bob.click(line, "Read")
    await harness.presses_handled()

    assert shown.ephemeral
    assert "Summary: zq2" in shown.text
    assert shown.buttons == []


async def test_the_owner_edits_takes_over_and_rewrites_a_summary(harness, thread):
    alice = harness.alice
    page = await alice.slash(thread, "memory chapters")
    form = await alice.click(page, "Edit")
    assert form.fields == {"Summary": "Summary: zq1"}
    assert "It is cursed." in (await alice.submit(form, {"Summary": "It is cursed."})).text
    assert b"It is cursed." in (await alice.slash(thread, "memory prompt")).files[0].data

    await harness.bob.delete(harness.first_post)
    await harness.settled(thread)
    assert "cursed" not in (await harness.mod.slash(thread, "memory chapters")).text
    page = await alice.slash(thread, "memory chapters")
    assert "Your edit is withheld" in page.text
    page = (await alice.submit(await alice.click(page, "Edit"))).last
    assert "withheld" not in page.text

    harness.model.script.append(Reply(fault="bad_key"))
    failed = await alice.click(page, "Rewrite")
    await harness.discord.until(lambda: "⚠️" in failed.text)
    assert "It is cursed." in page.text
    await alice.click(page, "Rewrite")
    await harness.discord.until(lambda: "Summary: of Mira" in page.text)
    await harness.settled(thread)


async def test_a_form_does_not_cut_a_longer_summary(harness, thread):
    long = "Mira walks on. " * 300 + "The end."
    session = await harness.session(thread)
    owner = Actor(harness.alice.id, "Alice", session.scope, thread.id)
    summaries = harness.bot.engine.summaries
    await summaries.edit(owner, (await summaries.listed(owner))[0], long)

    form = await harness.alice.click(await harness.alice.slash(thread, "memory chapters"), "Edit")
    assert "Nothing was changed" in (await harness.alice.submit(form)).text
    assert (await summaries.listed(owner))[0].stored.text == long


async def test_the_journal_is_shown_set_and_struck(harness, thread):
    alice, bob = harness.alice, harness.bob
    assert "2 lines on 2 subjects" in (await bob.slash(thread, "session info")).text
    assert "**key** (1 line): is held by Bram" in (await bob.slash(thread, "journal show")).text
    assert (
        f"is held by Bram [jump]({harness.first_post.link})"
        in (await bob.slash(thread, "journal show", subject="Key")).text
    )

    await bob.slash(thread, "journal set", subject="Bob", text="12 hit points")
    form = await bob.slash(thread, "journal set", subject="bob")
    assert form.fields == {"Text": "12 hit points"}
    await bob.submit(form, {"Text": "9 hit points"})
    assert "9 hit points" in (await alice.slash(thread, "journal show", subject="Bob")).text

    [(label, _)] = (await alice.autocomplete(thread, "journal remove", line="bram")).items()
    assert "Struck out: key: is held by Bram" in (await alice.slash(thread, "journal remove", line=label)).text
    await harness.play(thread, "Who has the key?")
    assert "Bob: 9 hit points" in harness.prompt
    assert "is held by" not in harness.prompt
