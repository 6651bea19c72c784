"""`/session fork`, `export` and `import`, and what `/memory` and `/recap` make of a story."""

import io
import json
import random
import re
import zipfile

import pytest

from tests.fakes.discord import File, checks
from tests.library.formats.files import jsonl, zipped


def chat(texts, character="Mira"):
    rows = ({"name": "Wren" if n % 2 else character, "is_user": bool(n % 2), "mes": t} for n, t in enumerate(texts))
    return File("chat.jsonl", jsonl({"chat_metadata": {}}, *rows))


async def imported(harness, file, **options):
    answer = await harness.alice.slash(harness.hall, "session import", file=file, **options)
    assert "Imported" in answer.text
    return harness.hall.threads[-1]


async def test_a_fork_knows_nothing_later_and_goes_its_own_way(harness):
    alice, thread = harness.alice, await harness.open()
    _, reply = await harness.play(thread, "I take the left door.", "It creaks.")
    await harness.play(thread, "I find a dragon.")
    await alice.slash(thread, "session fork", message=reply.link)
    await alice.menu(reply, "Fork from here")
    for fork in harness.hall.threads[1:]:
        assert (fork.last.text, thread.mention in fork.text) == ("It creaks.", True)
        await harness.play(fork, "I turn back.")
        assert ("left door" in harness.prompt, "dragon" in harness.prompt) == (True, False)
    assert len(await harness.transcript(thread)) == 5

    for message, advice in [
        ("yesterday", "Copy Message Link"),
        ("9" * 19, "Copy Message Link"),
        (fork.last.link, "not part"),
    ]:
        assert advice in (await alice.slash(thread, "session fork", message=message)).text


async def test_each_format_is_exported_and_two_come_back(harness):
    alice, thread = harness.alice, await harness.open()
    await harness.play(thread, "I knock.", "Come in.")
    archive, markdown, log = [
        (await alice.slash(thread, "session export", format=format)).files[0]
        for format in ("archive", "markdown", "sillytavern")
    ]
    assert {"meta.json", "messages.jsonl"} <= set(zipfile.ZipFile(io.BytesIO(archive.data)).namelist())
    assert b"Come in." in markdown.data
    for file in (archive, log):
        assert await harness.transcript(await imported(harness, file)) == await harness.transcript(thread)


@pytest.mark.settings(context_tokens=200_000)
async def test_what_exceeds_the_upload_limit_comes_in_parts(harness, monkeypatch):
    alice, noise = harness.alice, random.Random(0)
    texts = [noise.randbytes(400).hex() for _ in range(61)]
    thread = await imported(harness, chat(texts))
    monkeypatch.setattr(checks, "FILE_BYTES", 30_000)
    for format in ("markdown", "sillytavern", "archive"):
        parts = await alice.slash(thread, "session export", format=format)
        await harness.discord.until(lambda parts=parts: re.search(r"File (\d+) of \1\.", parts.text))
        assert len(parts.files) > 1
    again = await imported(harness, File("all.zip", zipped({part.name: part.data for part in parts.files})))
    assert [text for _, text in await harness.transcript(again)] == texts

    own = await alice.slash(thread, "privacy export")
    await harness.discord.until(lambda: re.search(r"File (\d+) of \1\.", own.text))
    assert len(json.loads(b"".join(file.data for file in own.files))["posts"]) == 2 * len(texts)


async def test_an_import_finds_its_character_or_gets_the_narrator(harness):
    for file, options, name in [
        (chat(["Hello."], "MIRA"), {}, "Mira"),
        (chat(["Hello."], "Nobody"), {}, "Narrator"),
        (chat(["Hello."]), {"character": "pannikin"}, "Pannikin"),
    ]:
        _, reply = await harness.play(await imported(harness, file, **options), "Who is there?")
        assert reply.name == name


@pytest.mark.settings(context_tokens=3000)
async def test_a_long_import_shows_its_progress_and_can_be_searched_and_trimmed(harness, monkeypatch):
    monkeypatch.setattr("cogs.command_support.progress.PROGRESS_SECONDS", 0.01)
    alice = harness.alice
    texts = ["The password is marzipan.", *(f"We walk on, past milestone {n}. " * 8 for n in range(60))]
    answer = await alice.slash(harness.hall, "session import", file=chat(texts))
    await harness.discord.until(lambda: re.search(r"100% indexed, and (\d+) of \1 chapters", answer.text))

    thread = harness.hall.threads[0]
    found = (await alice.slash(thread, "memory search", query="What is the password?")).text
    number = re.search(r"marzipan\. `(#\d+)`", found)[1]
    assert list((await alice.autocomplete(thread, "memory forget", message="MARZ")).values()) == [number[1:]]
    await harness.confirm(alice, thread, "memory forget", message=number)
    await harness.play(thread, "What is the password?")
    assert "marzipan" not in harness.prompt


async def test_pins_are_listed_sent_and_removed(harness):
    alice, thread, other = harness.alice, await harness.open(), await harness.open()
    post, _ = await harness.play(thread, "My sword is named Thistle.")
    await alice.menu(post, "Pin to memory")
    await alice.slash(thread, "memory pin", text="The well is dry.")
    await harness.mod.slash(harness.hall, "memory pin", text="Magic is banned.", scope="channel")
    assert post.link in (await alice.slash(thread, "memory list")).text
    await harness.play(other, "Hello.")
    assert ("Magic is banned." in harness.prompt, "well is dry" in harness.prompt) == (True, False)

    pins = await alice.autocomplete(thread, "memory unpin", pin="")
    assert "no such pin" in (await alice.slash(other, "memory unpin", pin=pins["The well is dry."])).text
    assert "Manage Threads" in (await alice.slash(thread, "memory unpin", pin="magic is banned.")).text
    await alice.slash(thread, "memory unpin", pin=pins["The well is dry."])
    assert "well is dry" not in (await alice.slash(thread, "session info")).text


async def test_a_recap_is_private_and_starts_at_my_last_post(harness):
    thread = await harness.open()
    await harness.play(thread, "I fall asleep.")
    await harness.play(thread, "I steal her boots.", by=harness.bob)
    harness.model.script.append("The boots are gone.")
    recap = await harness.alice.slash(thread, "recap")
    assert (recap.ephemeral, "The boots are gone." in recap.text) == (True, True)
    assert ("steal" in harness.prompt, "asleep" in harness.prompt) == (True, False)
    await harness.carol.slash(thread, "recap")
    assert "asleep" in harness.prompt
