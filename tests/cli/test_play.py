import asyncio
import json
import os
import re
import sys
from pathlib import Path

import pytest

from bot.cli.display import Display
from bot.cli.state_dir import StateDir
from bot.cli.terminal.commands import COMMANDS
from bot.cli.terminal.frontend import TerminalFrontend
from bot.cli.terminal.settings import for_terminal
from bot.errors import BadFileError, NotFoundError, StorageError
from bot.records import Message, Role
from bot.settings import Settings
from tests.fakes.model import Reply
from tests.fakes.process import INHERITED


def ids(ran):
    return list(dict.fromkeys(re.findall(r"Session ([0-9a-f]{12})", ran.out)))


def card(path, description):
    Path(path).write_text(json.dumps({"name": "Mira", "description": description, "first_mes": "I am {{char}}."}))


async def test_a_pipe_plays_a_starter_a_turn_a_line(play, model):
    model.script.extend(["The crab sulks.", "The box drips."])
    ran = await play("\ufeffI drive.\r", "", "// back soon", "I listen.")
    assert (ran.code, ran.err) == (0, "")
    assert re.search(r"The sea left.*I drive\..*The crab sulks\..*I listen\..*The box drips\.", ran.out, re.DOTALL)
    assert len(model.calls) == 2
    assert "The crab sulks." in model.calls[1].prompt
    assert "back soon" not in model.calls[1].prompt


async def test_story_text_stays_text(play, model):
    model.script.append("[bold]Loud[/nothing] :smile: *waves* \x1b]0;title\x07\x9b2J")
    assert "[bold]Loud[/nothing] :smile: *waves* ]0;title2J" in (await play("Hello.")).out


async def test_a_failed_reply_keeps_the_post(play, model):
    model.script.append(Reply(fault="bad_key"))
    ran = await play("I knock.")
    assert ran.code == 1
    assert "API key" in ran.err
    ran = await play("/go", resume=ids(ran)[0])
    assert "no reply yet" in ran.out
    assert "I knock." in model.calls[-1].prompt


async def test_the_picker_offers_this_directorys_latest_fifteen(play, model, monkeypatch, tmp_path):
    first = await play(*["/fresh"] * 15, "I find a key.", "/reset")
    ran = await play("2", "And a door.", resume="")
    assert re.search(r"\n2 +\w{12} +I find a key\. +just now", ran.out)
    assert len(re.findall("just now", ran.out)) == 15
    assert "I find a key." in model.calls[-1].prompt

    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotFoundError, match="this directory"):
        await play(resume="")
    with pytest.raises(NotFoundError):
        await play(resume=ids(first)[0])


async def test_a_resumed_sessions_world_does_not_follow_into_the_next(play):
    await play(resume=ids(await play())[0])
    assert "Nine-Day Ebb" not in (await play(character="pannikin")).out


async def test_a_changed_file_never_overwrites_an_entry_unasked(play, model):
    card("my card.json", "Keeps bees.")
    await play(character="my card.json")
    card("my card.json", "Keeps goats.")
    await play(character="my card.json")
    ran = await play("Hello.", r"/character import my\ card.json", "/character list", character="my card.json")
    assert "I am Mira." in ran.out
    assert "Keeps goats." in model.calls[-1].prompt
    assert re.findall(r"(?m)^Mira(?: \d)?(?=  )", ran.out) == ["Mira", "Mira 2"]
    assert "Keeps bees." in (await play("/character show mira")).out
    with pytest.raises(BadFileError, match="no file named"):
        await play(character="mira.png")


@pytest.mark.settings(models=("openai/other",))
async def test_the_setup_reaches_the_model(play, model):
    ran = await play(
        *("/session new Pannikin world:the eighth carriage", "/character select Dorcas Umbel", "/rules add cozy"),
        *("/rules add brisk", "/rules remove cozy", "/model openai/other", "/persona set Wren: a ratcatcher"),
        *("/memory pin The lamp is green.", "/memory pin Gone.", "/memory unpin gone.", "/roll 1d6", "/clear"),
        *("Hello.", "/session info"),
    )
    [call] = model.calls
    assert ran.err == ""
    assert call.body["model"] == "other"
    assert all(text in call.prompt for text in ("Dorcas", "a ratcatcher", "The lamp is green.", "Wren rolls"))
    assert "Gone." not in call.prompt
    assert "You play Wren: a ratcatcher\n" in ran.out
    assert re.search(r"World +The Eighth Carriage.*Rules +Brisk\s", ran.out, re.DOTALL)


async def test_personas_can_be_listed_used_again_and_deleted(play, model):
    ran = await play(
        *("/session new Pannikin", "/persona set Wren: a ratcatcher", "/persona set Thorn: a ferryman"),
        *("/persona use wren", "/persona delete Thorn", "/persona list", "Hello."),
    )
    listed = ran.out.partition("Thorn is deleted.")[2]
    assert re.search(r"Wren +a ratcatcher", listed)
    assert "ferryman" not in listed
    assert "- Wren: a ratcatcher" in model.calls[-1].prompt


async def test_the_last_reply_can_be_changed(play, model):
    model.script.extend(["Red.", "Green.", "Blue.", "Black."])
    await play("Colour?", "/reroll", "/previous", "/continue", "/undo", "/redo", "/go Darker.", "/undo", "Thanks.")
    assert "Red.\n\nBlue." in model.calls[-1].prompt
    assert not any(word in model.calls[-1].prompt for word in ("Green.", "Black.", "Darker."))


async def test_compaction_shows_its_summary_and_keeps_the_originals(play, model):
    posts = [f"I walk on for mile {number}, counting the stranded boats." for number in range(6)]
    model.script.extend([*["Mud, and more mud."] * 6, "The Traveller walked."])
    ran = await play("I bury the astrolabe.", *posts[1:], "/compact", "/memory search astrolabe")
    assert re.search(
        r"summary by the model\)\nThe Traveller walked\..*Traveller +I bury the astrolabe\.", ran.out, re.DOTALL
    )
    assert "The Traveller walked." in (await play(resume=ids(ran)[0])).out


async def test_a_session_is_exported_deleted_and_imported(play, model, settings, workplace):
    ran = await play("Astrolabe!", "/session export", "/session export", "/session delete", "", "/session list")
    assert sorted(path.name for path in workplace.iterdir()) == ["Astrolabe-2.zip", "Astrolabe.zip"]
    assert "Nothing was deleted" in ran.out

    await play("/session delete", "y", resume=ids(ran)[0])
    assert not [path for path in settings.state_dir.rglob("*.db*") if b"Astrolabe" in path.read_bytes()]
    await play("/session import Astrolabe.zip", "And then?")
    assert "Astrolabe!" in model.calls[-1].prompt


async def test_mistakes_are_explained_and_are_no_turns(play, model):
    ran = await play("/wrld", "/world foo", "/roll", "/undo it", "/world select Atlantis", "/help", "/quit", "Hello.")
    causes = ["Did you mean /world?", "list, select", "/roll DICE", "as: /undo", "no world named"]
    assert all(cause in line for cause, line in zip(causes, ran.err.splitlines(), strict=True))
    assert all(f"\n{command.name} " in ran.out for command in COMMANDS)
    assert (ran.code, model.calls) == (0, [])


async def test_it_plays_beside_the_bot_but_not_beside_itself(play, settings):
    state = StateDir(settings.state_dir)
    with state.locked():
        assert (await play()).code == 0
    with state.terminal.locked(), pytest.raises(StorageError, match="another terminal"):
        await play()


def test_only_tokens_that_can_cost_money_are_limited():
    free, paid = for_terminal(Settings()), for_terminal(Settings(fallback_model="acme/one"))
    assert (free.daily_tokens, free.member_daily_replies) == (0, 0)
    assert (paid.daily_tokens, paid.member_daily_replies) == (Settings().daily_tokens, 0)


async def test_a_streamed_reply_that_starts_over_is_marked(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    reply, shown = Message(1, Role.CHARACTER, "Mira", "Kept."), ""
    screen = await TerminalFrontend(Display()).open_reply(None, reply, None, [], None)
    screen.update("Mira", "Dropped.\nAnd more")
    while "Dropped." not in shown:
        await asyncio.sleep(0.01)
        shown += capsys.readouterr().out
    await screen.finish(reply)
    assert re.search(r"not part of the story.*Mira.*Kept\.", capsys.readouterr().out, re.DOTALL)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
async def test_on_a_terminal_ctrl_c_and_sigterm_keep_the_text(play, model, environment):
    model.script.extend(
        Reply(f"{start} and never this", after=2, hold=asyncio.Event()) for start in ("A gull", "A bell")
    )
    ours, theirs = os.openpty()
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    env = inherited | environment | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "bot.cli.main", "play", stdin=theirs, stdout=theirs, stderr=theirs, env=env
    )
    screen, loop = asyncio.StreamReader(limit=2**22), asyncio.get_running_loop()
    loop.add_reader(ours, lambda: screen.feed_data(os.read(ours, 2**16)))

    async def type_after(text, keys):
        try:
            await asyncio.wait_for(screen.readuntil(text), 50)
        except TimeoutError:
            pytest.fail(f"No {text} in {await screen.read(2**22)}")
        os.write(ours, keys)

    try:
        await type_after(b">", b"I look upp\x7f.\r")
        await type_after(b"A gull", b"\x03")
        await type_after(b"Stopped.", b"I listen.\r")
        await type_after(b"A bell", b"")
        process.terminate()
        await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
        loop.remove_reader(ours)
        os.close(ours)
        os.close(theirs)
    ran = await play("1", resume="")
    assert re.search(r"I look up\.\s+Narrator\nA gull\n.*I listen\.\s+Narrator\nA bell\n", ran.out, re.DOTALL)
