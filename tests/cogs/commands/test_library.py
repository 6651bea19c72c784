"""`/character`, `/world`, `/lore`, `/rules` and `/persona`."""

import json

from tests.cogs.harness import MIRA, json_file
from tests.fakes.discord import File, checks
from tests.library.formats.files import picture, png_card

ADA = MIRA | {"name": "Ada", "description": "Ada mends clocks."}
LONG = "Tick tock. " * 500


async def create(member, channel, kind, **fields):
    return await member.submit(await member.slash(channel, f"{kind} create"), fields)


async def test_a_card_is_imported_shown_played_and_exported(harness):
    alice, hall = harness.alice, harness.hall
    data = ADA | {"creator_notes": "Be kind to her.", "scenario": "It is {{weather}}."}
    imported = await alice.slash(
        hall, "character import", file=File("a.png", png_card({"spec": "chara_card_v2", "data": data}))
    )
    assert all(words in imported.text for words in ("Imported Ada", "a portrait", "Be kind to her.", "weather"))
    shown = await harness.bob.slash(hall, "character show", name="ADA")
    assert (shown.files[0].name, alice.mention in shown.text) == ("portrait.png", True)

    assert "Mira keeps the inn." in (await alice.slash(hall, "character show", name="Mira")).text

    _, reply = await harness.play(await harness.open(character="ada"), "Hello.")
    assert reply.avatar.endswith("/portrait.png")
    assert "Be kind" not in harness.prompt

    [card] = (await harness.bob.slash(hall, "character export", name="Ada")).files
    await harness.bob.slash(hall, "character import", file=card, name="Ida")
    assert "mends clocks" in (await alice.slash(hall, "character show", name="Ida")).text


async def test_an_entry_over_the_upload_limit_comes_in_pieces(harness, monkeypatch):
    await harness.alice.slash(harness.hall, "world import", file=File("Avalon.txt", LONG.encode() * 2))
    monkeypatch.setattr(checks, "FILE_BYTES", 25_000)
    exported = await harness.alice.slash(harness.hall, "world export", name="Avalon")
    await harness.discord.until(lambda: "File 2 of 2" in exported.text)
    assert "join the pieces" in exported.text
    assert json.loads(b"".join(file.data for file in exported.files))["name"] == "Avalon"


async def test_a_file_that_cannot_come_in_is_told_the_way_on(harness):
    book = json_file("book.json", {"entries": {"0": {"key": ["bell"], "content": "It is cracked."}}})
    assert "/world import" in (await harness.alice.slash(harness.hall, "character import", file=book)).text
    assert (
        "/character import"
        in (await harness.alice.slash(harness.hall, "session import", file=json_file("a", ADA))).text
    )
    assert "book" not in (await harness.alice.slash(harness.hall, "character list")).text


async def test_a_name_that_exists_is_never_overwritten_silently(harness):
    alice, hall = harness.alice, harness.hall
    await alice.slash(hall, "character import", file=json_file("ada.json", ADA))
    thread, newer = await harness.open(character="Ada"), json_file("ada.json", ADA | {"description": "Ada sails."})
    assert "another name" in (await harness.bob.slash(hall, "character import", file=newer)).text
    await alice.click(await alice.slash(hall, "character import", file=newer), "Cancel")
    clash = await create(alice, hall, "character", Name="ADA", Description="An hour's work.")
    assert "Choose another name" in clash.text
    assert b"An hour's work." in clash.files[0].data
    assert "mends clocks" in (await alice.slash(hall, "character show", name="Ada")).text

    assert "Imported Ada" in (await harness.confirm(alice, hall, "character import", file=newer)).text
    await harness.play(thread, "Hello.")
    assert "Ada sails." in harness.prompt


async def test_a_form_changes_just_what_was_typed_and_cuts_nothing(harness):
    alice, hall = harness.alice, harness.hall
    card = ADA | {"description": LONG, "personality": "🕰" * 2500, "alternate_greetings": ["Back so soon?"]}
    await alice.slash(hall, "character import", file=json_file("ada.json", card))
    form = await alice.slash(hall, "character edit", name="Ada")
    assert (form.fields["Description"], form.fields["Personality"]) == ("", "")
    assert "Too long" in form.inputs["Description"]["placeholder"]
    await alice.submit(await alice.slash(hall, "character edit", name="Ada"), {"Scenario": "A belfry."})
    await alice.submit(form, {"Name": "Ida", "Greeting": "Hush."})

    saved = json.loads((await alice.slash(hall, "character export", name="Ida")).files[0].data)["data"]
    assert (saved["description"].strip(), saved["personality"]) == (LONG.strip(), card["personality"])
    assert (saved["scenario"], saved["first_mes"], saved["alternate_greetings"]) == (
        "A belfry.",
        "Hush.",
        ["Back so soon?"],
    )
    assert (
        "different name"
        in (await alice.submit(await alice.slash(hall, "character edit", name="Ida"), {"Name": "Mira"})).text
    )


async def test_edits_reach_a_session_and_deletion_does_not_break_it(harness):
    alice, hall = harness.alice, harness.hall
    await create(alice, hall, "world", Name="Avalon", Lore="An island.", **{"Start message": "Mist rises."})
    await alice.slash(hall, "world select", name="Avalon")
    thread = await harness.open()
    assert thread.last.text == "Mist rises."
    await harness.admin.submit(await harness.admin.slash(hall, "world edit", name="Avalon"), {"Lore": "A peninsula."})

    asked = await alice.slash(hall, "world delete", name="avalon")
    assert "1 session" in asked.text
    await alice.click(asked, "Confirm")
    assert "Avalon" not in (await alice.slash(hall, "world list")).text
    assert "Avalon" not in (await harness.open()).text
    await harness.play(thread, "Hello.")
    assert "A peninsula." in harness.prompt
    assert "operator" in (await harness.admin.slash(hall, "character delete", name="Mira")).text


async def test_lore_comes_up_by_its_keys(harness):
    alice, hall = harness.alice, harness.hall
    await create(alice, hall, "world", Name="Avalon")
    await alice.slash(hall, "lore add", world="avalon", text="The bell is cracked.", keys="bell, 北京")
    await alice.slash(hall, "lore add", world="avalon", text="It always rains.")
    thread = await harness.open(world="Avalon")
    await harness.play(thread, "A belly laugh.")
    assert ("cracked" in harness.prompt, "always rains" in harness.prompt) == (False, True)
    await harness.play(thread, "我去北京了")
    assert "cracked" in harness.prompt

    assert "/lore list" in (await alice.slash(hall, "lore remove", world="Avalon", entry="3")).text
    first = await alice.slash(hall, "lore remove", world="Avalon", entry="BELL")
    await harness.confirm(alice, hall, "lore remove", world="Avalon", entry="1")
    await alice.click(first, "Confirm")
    listed = (await alice.slash(hall, "lore list", world="Avalon")).text
    assert ("cracked" in listed, "always rains" in listed) == (False, True)


async def test_a_lore_entry_is_shown_whole_and_edited_without_losing_its_settings(harness):
    alice, hall = harness.alice, harness.hall
    entries = [{"keys": ["bell"], "content": LONG, "sticky": 3}]
    await alice.slash(hall, "world import", file=json_file("Avalon.json", {"entries": entries}))
    shown = await harness.bob.slash(hall, "lore show", world="Avalon", entry="bell")
    assert ("stays for 3 messages" in shown.text, shown.files[0].data) == (True, LONG.encode())

    first, second = [await alice.slash(hall, "lore edit", world="Avalon", entry="1") for _ in range(2)]
    saved = await alice.submit(first, {"Keys": "钟，gong", "Text": "The gong is dented."})
    assert all(words in saved.text for words in ("钟, gong", "dented", "stays for 3 messages"))
    assert "in the meantime" in (await alice.submit(second, {"Text": "It is whole."})).text
    await harness.play(await harness.open(world="Avalon"), "I strike the gong.")
    assert "dented" in harness.prompt


async def test_a_greetings_comment_is_sent_and_never_shown(harness):
    alice, hall = harness.alice, harness.hall
    card = ADA | {"first_mes": "<!-- She poisoned him. --><div><b>Day 1</b></div>"}
    await alice.slash(hall, "character import", file=json_file("a.json", card))
    thread = await harness.open(character="Ada")
    await harness.play(thread, "Hello.")
    assert "She poisoned him." in harness.prompt
    assert "**Day 1**" in [message.content for message in thread.messages]
    for command, options in ("character show", {"name": "Ada"}), ("session info", {}):
        shown = (await alice.slash(thread, command, **options)).text
        assert ("Day 1" in shown, "poisoned" in shown) == (True, False)


async def test_a_rule_is_written_in_a_form_and_shown(harness):
    alice, thread = harness.alice, await harness.open()
    await create(alice, thread, "rules", Name="Terse", Prompt="Write one line.")
    assert "Choose another name" in (await create(alice, thread, "rules", Name="terse", Prompt="No.")).text
    assert "Write one line." in (await harness.bob.slash(thread, "rules show", name="terse")).text
    await alice.slash(thread, "rules add", name="Terse")
    await harness.play(thread, "Hello.")
    assert "Write one line." in harness.prompt


async def test_a_character_made_in_a_form_is_given_a_portrait(harness):
    alice, hall = harness.alice, harness.hall
    await create(alice, hall, "character", Name="Ada")
    refused = await alice.slash(hall, "character portrait", name="Ada", picture=File("a.png", b"no picture"))
    assert "cannot read this file as a picture" in refused.text
    await alice.slash(hall, "character portrait", name="Ada", picture=File("a.jpg", picture(format="JPEG")))
    assert (await alice.slash(hall, "character export", name="Ada")).files[0].name == "Ada.png"


async def test_rules_go_on_and_off_and_mature_ones_need_an_age_restricted_channel(harness):
    alice, thread = harness.alice, await harness.open()
    await alice.slash(
        thread, "rules import", file=File("r.yaml", b"name: Gore\nprompt: Spare no detail.\nmature: true")
    )
    assert "age-restricted" in (await alice.slash(thread, "rules add", name="gore")).text
    await harness.server.restrict_age(harness.hall)
    await alice.slash(thread, "rules add", name="gore")
    assert "**Gore** (on) (mature)" in (await alice.slash(thread, "rules list")).text
    await harness.play(thread, "Hello.")
    assert "Spare no detail." in harness.prompt

    await harness.server.restrict_age(harness.hall, False)
    await harness.play(thread, "Hello again.")
    assert "Spare no detail." not in harness.prompt
    await harness.confirm(alice, thread, "rules delete", name="Gore")
    assert "none" in (await alice.slash(thread, "rules remove", name="GORE")).text
    assert "/rules list" in (await alice.slash(thread, "rules remove", name="Gore")).text


async def test_a_flower_character_can_be_a_persona(harness):
    alice, hall = harness.alice, harness.hall
    flower = File("rook.yaml", b"id: rook\nname: Rook\npersona: A sellsword with one ear.")
    await alice.click(await alice.slash(hall, "character import", file=flower), "Use as persona")
    thread = await harness.open()
    assert thread.last.text == "Well met, Rook."

    await alice.slash(thread, "persona set", name="Wren", description="A thief.")
    await harness.play(thread, "Hello.")
    assert ("Wren: Hello." in harness.prompt, "one ear" in harness.prompt) == (True, False)
    assert "one ear" in (await alice.slash(hall, "persona show")).text
    assert "Rook" in (await alice.slash(thread, "persona clear")).text


async def test_a_persona_is_kept_for_other_stories_and_for_its_member_alone(harness):
    alice, first, second = harness.alice, await harness.open(), await harness.open()
    await alice.slash(first, "persona set", name="Wren", description="A thief.")
    await alice.slash(second, "persona use", name="wren")
    await harness.discord.until(lambda: "Well met, Wren." in second.text)
    assert "A thief." in (await alice.slash(harness.hall, "persona list")).text
    assert "Wren" not in (await harness.bob.slash(first, "persona list")).text

    await alice.slash(harness.hall, "persona delete", name="Wren")
    assert "no persona of that name" in (await alice.slash(first, "persona use", name="Wren")).text
    await harness.play(second, "Hello.")
    assert "- Wren: A thief." in harness.prompt
