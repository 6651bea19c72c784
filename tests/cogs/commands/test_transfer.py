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


async def imported(tavern, file, **options):
    answer = await tavern.alice.slash(tavern.hall, "session import", file=file, **options)
    assert "Imported" in answer.text
    return tavern.hall.threads[-1]


async def test_a_fork_knows_nothing_later_and_goes_its_own_way(tavern):
    alice, thread = tavern.alice, await tavern.open()
    _, reply = await tavern.play(thread, "I take the left door.", "It creaks.")
    await tavern.play(thread, "I find a dragon.")
    await alice.slash(thread, "session fork", message=reply.link)
    await alice.menu(reply, "Fork from here")
    for fork in tavern.hall.threads[1:]:
        assert (fork.last.text, thread.mention in fork.text) == ("It creaks.", True)
        await tavern.play(fork, "I turn back.")
        assert ("left door" in tavern.prompt, "dragon" in tavern.prompt) == (True, False)
    assert len(await tavern.transcript(thread)) == 5

    for message, advice in [
        ("yesterday", "Copy Message Link"),
        ("9" * 19, "Copy Message Link"),
        (fork.last.link, "not part"),
    ]:
        assert advice in (await alice.slash(thread, "session fork", message=message)).text


async def test_each_format_is_exported_and_two_come_back(tavern):
    alice, thread = tavern.alice, await tavern.open()
    await tavern.play(thread, "I knock.", "Come in.")
    archive, markdown, log = [
        (await alice.slash(thread, "session export", format=format)).files[0]
        for format in ("archive", "markdown", "sillytavern")
    ]
    assert {"meta.json", "messages.jsonl"} <= set(zipfile.ZipFile(io.BytesIO(archive.data)).namelist())
    assert b"Come in." in markdown.data
    for file in (archive, log):
        assert await tavern.transcript(await imported(tavern, file)) == await tavern.transcript(thread)


@pytest.mark.settings(context_tokens=200_000)
async def test_what_exceeds_the_upload_limit_comes_in_parts(tavern, monkeypatch):
    alice, noise = tavern.alice, random.Random(0)
    texts = [noise.randbytes(400).hex() for _ in range(61)]
    thread = await imported(tavern, chat(texts))
    monkeypatch.setattr(checks, "FILE_BYTES", 30_000)
    for format in ("markdown", "sillytavern", "archive"):
        parts = await alice.slash(thread, "session export", format=format)
        await tavern.discord.until(lambda parts=parts: re.search(r"File (\d+) of \1\.", parts.text))
        assert len(parts.files) > 1
    again = await imported(tavern, File("all.zip", zipped({part.name: part.data for part in parts.files})))
    assert [text for _, text in await tavern.transcript(again)] == texts

    own = await alice.slash(thread, "privacy export")
    await tavern.discord.until(lambda: re.search(r"File (\d+) of \1\.", own.text))
    assert len(json.loads(b"".join(file.data for file in own.files))["posts"]) == 2 * len(texts)


async def test_an_import_finds_its_character_or_gets_the_narrator(tavern):
    for file, options, name in [
        (chat(["Hello."], "MIRA"), {}, "Mira"),
        (chat(["Hello."], "Nobody"), {}, "Narrator"),
        (chat(["Hello."]), {"character": "pannikin"}, "Pannikin"),
    ]:
        _, reply = await tavern.play(await imported(tavern, file, **options), "Who is there?")
        assert reply.name == name


@pytest.mark.settings(context_tokens=3000)
async def test_a_long_import_shows_its_progress_and_can_be_searched_and_trimmed(tavern, monkeypatch):
    monkeypatch.setattr("cogs.command_support.progress.PROGRESS_SECONDS", 0.01)
    alice = tavern.alice
    texts = ["The password is marzipan.", *(f"We walk on, past milestone {n}. " * 8 for n in range(60))]
    answer = await alice.slash(tavern.hall, "session import", file=chat(texts))
    await tavern.discord.until(lambda: re.search(r"100% indexed, and (\d+) of \1 chapters", answer.text))

    thread = tavern.hall.threads[0]
    found = (await alice.slash(thread, "memory search", query="What is the password?")).text
    number = re.search(r"marzipan\. `(#\d+)`", found)[1]
    assert list((await alice.autocomplete(thread, "memory forget", message="MARZ")).values()) == [number[1:]]
    await tavern.confirm(alice, thread, "memory forget", message=number)
    await tavern.play(thread, "What is the password?")
    assert "marzipan" not in tavern.prompt


async def test_pins_are_listed_sent_and_removed(tavern):
    alice, thread, other = tavern.alice, await tavern.open(), await tavern.open()
    post, _ = await tavern.play(thread, "My sword is named Thistle.")
    await alice.menu(post, "Pin to memory")
    await alice.slash(thread, "memory pin", text="The well is dry.")
    await tavern.mod.slash(tavern.hall, "memory pin", text="Magic is banned.", scope="channel")
    assert post.link in (await alice.slash(thread, "memory list")).text
    await tavern.play(other, "Hello.")
    assert ("Magic is banned." in tavern.prompt, "well is dry" in tavern.prompt) == (True, False)

    pins = await alice.autocomplete(thread, "memory unpin", pin="")
    assert "no such pin" in (await alice.slash(other, "memory unpin", pin=pins["The well is dry."])).text
    assert "Manage Threads" in (await alice.slash(thread, "memory unpin", pin="magic is banned.")).text
    await alice.slash(thread, "memory unpin", pin=pins["The well is dry."])
    assert "well is dry" not in (await alice.slash(thread, "session info")).text


async def test_a_recap_is_private_and_starts_at_my_last_post(tavern):
    thread = await tavern.open()
    await tavern.play(thread, "I fall asleep.")
    await tavern.play(thread, "I steal her boots.", by=tavern.bob)
    tavern.model.script.append("The boots are gone.")
    recap = await tavern.alice.slash(thread, "recap")
    assert (recap.ephemeral, "The boots are gone." in recap.text) == (True, True)
    assert ("steal" in tavern.prompt, "asleep" in tavern.prompt) == (True, False)
    await tavern.carol.slash(thread, "recap")
    assert "asleep" in tavern.prompt
