"""One evening's play from end to end."""


async def test_a_story_from_its_start_to_its_deletion(harness):
    alice, hall = harness.alice, harness.hall
    await alice.slash(hall, "world select", name="the nine-day ebb")
    thread = await harness.open()
    session = await harness.session(thread)
    assert session.id in thread.messages[0].text

    post, reply = await harness.play(thread, "I order the eel pie.", "Mira nods.")
    assert (reply.name, reply.text, reply.buttons) == ("Mira", "Mira nods.", ["Reroll", "Continue", "Edit", "Undo"])
    await harness.discord.until(lambda: thread.name == "I order the eel pie.")

    harness.model.script.append("Mira frowns.")
    await alice.click(reply, "Reroll")
    await harness.discord.until(lambda: "Previous" in reply.buttons)
    await alice.click(reply, "Previous")
    await harness.discord.until(lambda: reply.text == "Mira nods.")
    await alice.submit(await alice.click(reply, "Edit"), {"Reply": "Mira winks."})
    await alice.edit(post, "I order the quince tart.")
    for turn in range(5):
        await harness.play(thread, f"I tell the long tale of voyage number {turn}.")
    assert "quince" in harness.prompt
    assert "winks" in harness.prompt
    assert not any(word in harness.prompt for word in ("eel pie", "frowns", "nods"))

    harness.model.script.append("Alice ate and talked.")
    await alice.slash(thread, "compact")
    assert "Alice ate and talked." in thread.last.text
    await harness.restart()
    await harness.play(thread, "What did I order? Was it quince?")
    assert "Alice ate and talked." in harness.model.calls[-1].messages[0]["content"]
    assert "quince tart" in harness.model.calls[-1].messages[-1]["content"]
    assert "quince tart" in (await alice.slash(thread, "session info")).text

    await alice.slash(thread, "fresh")
    await harness.play(thread, "Hello, stranger.")
    assert "quince" not in harness.prompt
    await alice.slash(hall, "session continue", id=session.id.upper())
    resumed = hall.threads[-1]
    assert "Alice ate and talked." in resumed.text
    assert "found" in (await alice.slash(harness.server.channel("cellar"), "session continue", id=session.id)).text

    deleted = await harness.admin.click(
        await harness.admin.slash(hall, "admin delete session", id=session.id), "Confirm"
    )
    await harness.discord.until(lambda: "Deleted for good" in deleted.text)
    assert resumed.locked
    files = [path for path in harness.settings.state_dir.rglob("*") if path.is_file()]
    assert not [path for path in files if b"quince" in path.read_bytes()]
