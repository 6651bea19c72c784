"""A cast in the terminal."""

import re

from tests.library.formats.files import jsonl


async def test_a_cast_is_played_under_its_speakers_names(play, model):
    model.script.extend(["I have no army.", "How cold it was."])
    ran = await play(
        "/session new The Peace of Goat Pass",
        "/cast leave Pell",
        "/cast add Pannikin role:newcomer intro:A pot that talks.",
        "/cast",
        "Marshal, the truth now.",
        "/go character:Pell",
        "/cast enter Pell",
        "/go Shiver. character:Pell",
        "/cast remove Pannikin",
    )

    assert "The Peace of Goat Pass · Narrator, Marshal Brask and Chancellor Pell" in ran.out
    assert re.search(r"Chancellor Pell +out of the scene.*Pannikin +in the scene +A pot that", ran.out, re.DOTALL)
    assert "Marshal Brask\nI have no army." in ran.out
    assert "Chancellor Pell\nHow cold it was." in ran.out
    assert ran.err == "Chancellor Pell is out of the scene. /cast enter brings a character back.\n"
    assert ("Shiver." in model.calls[-1].prompt, "no army" in model.calls[-1].prompt) == (True, False)


async def test_an_imported_group_chat_says_who_is_missing(play, workplace):
    rows = [{"name": name, "mes": "Hello."} for name in ("Pannikin", "Dorcas Umbel", "Ghost")]
    (workplace / "group.jsonl").write_bytes(jsonl(*rows))

    ran = await play("/session import group.jsonl")

    assert "Missing from the cast: Ghost." in ran.out
    assert "Pannikin and Dorcas Umbel" in ran.out
