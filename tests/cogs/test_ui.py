"""What all answers share: confirmations, slow answers, and members' text staying text."""

import asyncio
import re

import pytest

from cogs.ui import answers, views
from cogs.ui.cards import as_text
from cogs.ui.markup import plain, prose
from cogs.ui.session_cards import SYNTHESISED, summary_note
from tests.cogs.harness import json_file
from tests.fakes.discord import File
from tests.fakes.discord.objects import SPOKEN

STRANGER = "<@4000000000000000001>"
TRICK = f"[free](https://example.com) @everyone {STRANGER} "


async def test_only_the_caller_can_confirm_and_only_once(harness):
    alice, thread = harness.alice, await harness.open()
    asked = await alice.slash(thread, "session delete")
    asked.user = harness.mod  # as if Discord had shown it to them
    assert "for the member who asked" in (await harness.mod.click(asked, "Confirm")).text
    asked.user = alice
    assert await harness.session(thread)

    presses = await asyncio.gather(*(alice.click(asked, "Confirm", stale=True) for _ in range(2)))
    assert sum("Deleted for good" in press.text for press in presses) == 1
    assert all(press.text for press in presses)


async def test_rights_count_as_they_are_on_confirm(harness):
    thread = await harness.open()
    asked = await harness.admin.slash(harness.hall, "admin delete server")
    form = await harness.admin.slash(harness.hall, "character edit", name="Mira")
    harness.server.permissions[harness.admin.id].manage_guild = False
    assert "Manage Server" in (await harness.admin.click(asked, "Confirm")).text
    assert "Manage Server" in (await harness.admin.submit(form, {"Name": "Myra"})).text
    assert await harness.session(thread)


async def test_questions_and_forms_expire_well(harness, monkeypatch):
    alice, thread = harness.alice, await harness.open()
    asked, picker = await alice.slash(thread, "session delete"), await alice.slash(thread, "session continue")
    form = await alice.slash(thread, "world create")
    await harness.restart()
    late = await asyncio.gather(
        alice.click(asked, "Confirm"),
        alice.choose(picker, "Untitled"),
        alice.submit(form, {"Name": "Avalon", "Lore": "An hour's work."}),
    )
    assert all("expired" in answer.text and answer.ephemeral for answer in late)
    assert b"An hour's work." in late[-1].files[0].data

    monkeypatch.setattr(views, "VIEW_TIMEOUT_SECONDS", 0.05)
    ignored = await alice.slash(thread, "session delete")
    await harness.discord.until(lambda: not ignored.buttons)
    assert await harness.session(thread)


async def test_slow_work_is_done_by_the_time_the_bot_stops_thinking(harness, monkeypatch):
    monkeypatch.setattr(answers, "GRACE_SECONDS", 0)
    alice, thread = harness.alice, await harness.open()
    rolled = await alice.slash(thread, "roll", dice="2d6+1")
    assert "Alice rolls" in rolled.text
    assert thread.last.text == rolled.text
    await harness.mod.delete(thread.last)
    assert len(await harness.transcript(thread)) == 1
    assert (await alice.slash(thread, "roll", dice="many")).ephemeral
    assert "Deleted for good" in (await harness.confirm(alice, thread, "session delete")).text


@pytest.mark.settings(context_tokens=200_000)
@pytest.mark.parametrize("filler", ["𝕏", "*"])
async def test_members_text_stays_text_and_within_discords_limits(harness, filler):
    def text(length, number=""):
        return f"{number}{TRICK}".ljust(length, filler)

    hall, name = harness.hall, text(80)
    alice = harness.server.member(text(80)[:32], manage_guild=True, manage_threads=True)
    fields = ("description", "personality", "scenario", "creator_notes", "creator")
    card = dict.fromkeys(fields, text(5000)) | {"name": name, "alternate_greetings": [text(200, n) for n in range(40)]}
    await alice.slash(hall, "character import", file=json_file("a.json", {"spec": "chara_card_v2", "data": card}))
    form = await alice.slash(hall, "world create")
    await alice.submit(form, dict.fromkeys(form.fields, text(4000)) | {"Name": name, "Start message": "Dawn."})
    await alice.slash(hall, "rules import", file=File("rule.txt", text(3000).encode()), name=name)
    thread = await harness.open(alice, character=name, world=name)
    post, _ = await harness.play(thread, text(4000), by=alice)
    await alice.menu(post, "Pin to memory")
    for number in range(10):
        await alice.slash(thread, "lore add", world=name, text=text(600, number), keys=text(200))
        await alice.slash(thread, "memory pin", text=text(2000, number))
    assert "`10`" in (await alice.slash(thread, "lore list", world=name)).text

    harness.model.respond = lambda call: text(5000)
    for lines, options in [
        ("character show, character select, character delete, character export, character edit", {"name": name}),
        ("world show, world edit, rules add, rules remove, rules add", {"name": name}),
        ("character show, rules remove, model", {"name": text(6000)}),
        ("persona set", {"name": name, "description": text(4000)}),
        ("session settings", {"note": text(2000)}),
        ("memory search", {"query": text(1000)}),
        ("lore remove", {"world": name, "entry": "1"}),
        ("session export, session delete, admin delete session", {"id": text(6000)}),
        ("roll", {"dice": "d6"}),
        ("roll", {"dice": text(6000)}),
        ("admin delete member", {"member": alice}),
        ("character list, rules list, memory list, persona show, recap, session info, session list", {}),
        ("session continue, session delete, session export, session fork, admin sessions", {}),
        ("fresh", {"carry": True}),
    ]:
        for line in lines.split(", "):
            await alice.slash(thread, line, **options)
    for line, option in [("session continue", "id"), ("memory unpin", "pin"), ("world show", "name")]:
        assert await alice.autocomplete(thread, line, **{option: ""})

    messages = [message for place in (hall, *hall.threads) for message in place.log.values()]
    ours = [message for message in messages if message.author is harness.discord.bot and message.type in SPOKEN]
    assert not [message for message in ours if re.search(rf"\[free\]\(|(?<!\\){STRANGER}", message.text)]
    assert not [message for message in messages if message.author.bot and message.pings - {alice.mention}]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("*a*\n_b_ snake_case", r"\*a\* \_b\_ snake_case"),
        ("# <t:0> <#1> 1 < 2", r"\# \<t:0> \<#1> 1 < 2"),
        ("a" + "*" * 40, "a" + r"\*" * 18 + "…"),
    ],
)
def test_plain_text_is_escaped_within_its_length(typed, shown):
    assert plain(typed, 39) == shown


def test_prose_keeps_its_emphasis():
    assert prose("*She nods.*\n[a](b) <@1>", 99) == "*She nods.*\n[a]\\(b) <\\@1>"


def test_a_long_summary_is_marked_as_synthesised_without_embeds_too():
    text = as_text(summary_note("word " * 800))
    assert (len(text), text.endswith(SYNTHESISED)) == (2000, True)
