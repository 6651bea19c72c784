"""`check_wheel.py WHEEL COMMAND`: the wheel holds what it should, and the command that it installed plays a story."""

import asyncio
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import yaml

from tests.fakes.model import FakeModel

CHARACTER = yaml.safe_load(Path("data/characters/pannikin.yaml").read_bytes())["name"]
WORLD = yaml.safe_load(Path("data/worlds/berth-nine.yaml").read_bytes())["name"]
POST, REPLY = "I knock twice.", "The hatch opens."


def check_contents(wheel: str) -> None:
    tracked = subprocess.check_output(["git", "ls-files", "bot", "cogs", "data"], text=True).splitlines()
    expected = {re.sub("^data/", "bot/starters/", name) for name in tracked}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == expected, f"stray: {sorted(packed - expected)}, missing: {sorted(expected - packed)}"


async def check_play(command: str, folder: str) -> None:
    """The second run finds the first one's story, so its database was made and kept."""
    async with FakeModel() as model:
        settings = {"THREADBARD_MODEL": "openai/fake", "THREADBARD_API_BASE": model.url, "THREADBARD_STATE_DIR": folder}

        def play(line: str, *options: str) -> str:
            arguments = [command, "play", *options]
            return subprocess.check_output(arguments, input=line, text=True, cwd=folder, env=settings, timeout=300)

        model.script.append(REPLY)
        first = await asyncio.to_thread(play, POST, "--character", CHARACTER, "--world", WORLD)
        assert REPLY in first, first
        [session] = re.findall(r"--resume\s+(\w+)", first)
        await asyncio.to_thread(play, "I step inside.", "--resume", session)
        prompt = model.calls[1].prompt
        assert all(text in prompt for text in (CHARACTER, WORLD, POST, REPLY)), prompt


if __name__ == "__main__":
    wheel, command = sys.argv[1:]
    check_contents(wheel)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(check_play(command, folder))
    print("The wheel is whole, and plays outside the checkout.")
