"""The time of every slash command, button and autocompletion, of start-up, and of each `threadbard` command.

    python -m benchmarks.commands [--state DIR] [--all]

The small server has a story of 40 messages and little else. The large one has 2,000 sessions, 1,000 characters and a
world with 2,000 lore entries, and is played in a story of 50,000 messages. Discord and the model answer at once, so a
time is the bot's own: from the interaction to the last change in its answer. Each thing is done once, in a new process,
and an autocompletion counts with the slowest of three inputs. `reindex` is left out on the large server, as it takes
as long as preparing the stories.
"""

import asyncio
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Awaitable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.archive import CHANNELS, GUILD, OWNER, VAST, copy_of, offline
from benchmarks.bench import PATIENCE, Bench, chat_file, open_bench, parser, picture, table
from benchmarks.prose import Prose
from benchmarks.turns import Figures, Seat, Threadbard
from bot.library.entries import Character, LoreEntry, World
from bot.library.formats.imported import Imported
from bot.library.formats.story_file import StoryFile
from bot.records import Actor, Scope
from tests.fakes.discord import File, Interaction, Message
from tests.fakes.model import Reply
from tests.fakes.process import BotProcess

SHOWN = 15
EDIT_PACE = 1.1  # a reply is edited at most once a second
WORLD = "Atlas"
AUTOCOMPLETE = "Autocomplete"
TYPED = ("", "a", "no such thing")
SUBCOMMANDS = {1, 2}  # option types


@dataclass(frozen=True)
class Size:
    sessions: int
    characters: int
    lore: int


SMALL, LARGE = Size(sessions=3, characters=3, lore=10), Size(sessions=2_000, characters=1_000, lore=2_000)


async def furnish(state: Path, size: Size) -> tuple[int, str]:
    """The answer is the channel and id of a story of 40 messages."""
    prose, actor = Prose("library"), Actor(OWNER, "Wren", Scope(GUILD, CHANNELS[1]), admin=True)
    lore = tuple(LoreEntry(content=prose.text(60), keys=(prose.name(), prose.name())) for _ in range(size.lore))
    async with offline(state) as engine:
        await engine.library_editor.add(actor, Imported(World(name=WORLD, lore=prose.text(200), entries=lore)))
        for number in range(size.characters):
            character = Character(name=f"{prose.name()} {number}", description=prose.text(300))
            await engine.library_editor.add(actor, Imported(character))
        for _ in range(size.sessions - 1 - len(await engine.housekeeping.sessions(GUILD))):
            await engine.transfer.import_story(actor, StoryFile(lines=prose.story(10)))
        return actor.scope.channel, (await engine.transfer.import_story(actor, StoryFile(lines=prose.story(40)))).id


class Tour:
    """Does each thing once, the destructive ones last."""

    def __init__(self, bench: Bench, seat: Seat, session: str) -> None:
        self.bench, self.seat, self.session = bench, seat, session
        self.player, self.thread, self.hall = seat.player, seat.thread, seat.thread.parent
        self.guest = seat.thread.server.member("Guest")
        self.times: Figures = {}

    async def run(self) -> None:
        await self.slash("world select", name=WORLD)
        await self._replies()
        await self._autocompletions()
        await self._library()
        await self._story()
        await self._corrections()
        await self._cast()
        await self._sessions()
        await self._deletions()
        if missed := {f"/{line}" for line, _ in _commands(self.bench.discord.commands[None])} - self.times.keys():
            raise RuntimeError(f"These commands were not timed: {sorted(missed)}")

    async def slash(self, line: str, /, *, shows: str = "", **options: object) -> Interaction:
        return await self._timed(f"/{line}", self.player.slash(self.thread, line, **options), shows)

    async def click(self, shown: Interaction | Message, label: str, of: str, shows: str = "") -> Interaction:
        return await self._timed(f"{label} ({of})", self.player.click(shown, label), shows)

    async def confirm(self, line: str, /, *, shows: str = "", **options: object) -> None:
        await self.click(await self.slash(line, **options), "Confirm", f"/{line}", shows)

    async def submit(self, opened: Interaction, of: str, text: str) -> None:
        await self._timed(f"Form ({of})", self.player.submit(opened, {next(iter(opened.fields)): text}))

    async def _timed(self, name: str, asking: Awaitable[Interaction], shows: str = "") -> Interaction:
        asked = await asking
        await self.bench.discord.until(lambda: shows in asked.text, PATIENCE, what=f"{shows!r} from {name}")
        ends = [asked.at + asked.answered_after, *(message.now.at for message in asked.messages)]
        self._note(name, max(ends) - asked.at)
        await self.bench.discord.quiet(0.15)
        return asked

    def _note(self, name: str, seconds: float) -> None:
        self.times[name] = max(self.times.get(name, 0), seconds * 1000)

    async def _press(self, label: str) -> None:
        """A button in the story, whose answer is a change to its message."""
        message = await self._button(label)
        known, asked = len(message.versions), await self.player.click(message, label)
        await self.bench.discord.until(lambda: message.deleted or message.versions[known])
        self._note(label, (time.monotonic() if message.deleted else message.versions[known].at) - asked.at)

    async def _press_for_reply(self, label: str) -> None:
        """A button in the story, whose answer is a new reply."""
        message = await self._button(label)
        asked = await self.player.click(message, label)
        reply = await self.bench.discord.until(lambda: [m for m in self.thread.messages if m.id > message.id][-1])
        self._note(label, reply.versions[0].at - asked.at)
        await self.bench.discord.quiet(EDIT_PACE)

    async def _button(self, label: str) -> Message:
        await self.bench.discord.quiet(EDIT_PACE)
        recent = self.thread.log.values
        return await self.bench.discord.until(
            lambda: [m for m in recent() if label in m.buttons and not m.deleted][-1], what=f"a {label} button"
        )

    async def _replies(self) -> None:
        await self.bench.turn(self.seat)
        for label in "Reroll", "Previous", "Next", "Continue", "Undo", "Redo":
            await self._press(label)
        await self.submit(await self.click(await self._button("Edit"), "Edit", "reply"), "Edit", "The door holds.")
        for name in "Edit reply", "Pin to memory":
            await self._timed(name, self.player.menu(await self._button("Edit"), name))
        self.bench.model.script += [Reply(fault="bad_request"), Reply(fault="stall", after=3)]
        await self.slash("go")
        await self._press("Retry")
        await self._press("Stop")
        await self.player.purge([await self.player.say(self.thread, text) for text in ("I wait.", "I knock.")])
        await self._press("Restore")

    async def _autocompletions(self) -> None:
        for line, options in _commands(self.bench.discord.commands[None]):
            for name in (option["name"] for option in options if option.get("autocomplete")):
                known = {"world": WORLD} if name == "entry" else {}
                for typed in TYPED:
                    began = time.monotonic()
                    await self.player.autocomplete(self.thread, line, **known, **{name: typed})
                    self._note(f"{AUTOCOMPLETE} /{line} {name}", time.monotonic() - began)

    async def _library(self) -> None:
        for kind in "character", "world":
            name = WORLD if kind == "world" else "Made"
            await self.submit(await self.slash(f"{kind} create"), f"/{kind} create", "Made")
            await self.submit(await self.slash(f"{kind} edit", name=name), f"/{kind} edit", name)
            await self.slash(f"{kind} show", name=name)
            (file,) = (await self.slash(f"{kind} export", name=name)).files
            await self.slash(f"{kind} import", file=file, name="Copy")
            await self.slash(f"{kind} select", name=name)
            await self.confirm(f"{kind} delete", name="Copy")
        await self.slash("lore add", world=WORLD, text="The mill burned down.", keys="mill")
        await self.slash("lore show", world=WORLD, entry="2")
        await self.submit(await self.slash("lore edit", world=WORLD, entry="2"), "/lore edit", "The mill stands.")
        for line in "lore attach", "lore detach":
            await self.slash(line, world="Overdue at Berth Nine")
        await self.slash("character portrait", name="Made", picture=picture())
        await self.confirm("lore remove", world=WORLD, entry="2")
        await self.slash(
            "rules import", file=File("terse.json", json.dumps({"name": "Terse", "prompt": "Hush."}).encode())
        )
        await self.slash("rules create")
        for line in "rules show", "rules add", "rules remove":
            await self.slash(line, name="Terse")
        await self.confirm("rules delete", name="Terse")
        listings = {"lore list": {"world": WORLD}}
        for line in "character list", "world list", "rules list", "lore list", "session list", "admin sessions":
            if "Next" in (listed := await self.slash(line, **listings.get(line, {}))).buttons:
                await self.click(listed, "Next", f"/{line}")

    async def _story(self) -> None:
        await self.slash("persona set", name="Wren")
        await self.slash("persona use", name="Wren")
        await self.slash("persona list")
        for secret in "The ferryman is the king.", "-":
            await self.slash("session secret", text=secret)
        await self.slash("memory pin", text="The ferry leaves at nine.")
        await self.slash("memory search", query=self.bench.prose.text(5))
        for line in "help", "model", "session info", "memory list", "persona show", "persona clear", "rules clear":
            await self.slash(line)
        await self.slash("memory unpin", pin=await self._choice("memory unpin", "pin"))
        await self.slash("session settings", length="short")
        await self.slash("persona delete", name="Wren")
        await self.slash("roll", dice="2d20kh1+5 stealth")
        await self._press_for_reply("Go on")
        await self.slash("reroll", direction="Let it rain.")
        await self._button("Previous")
        await self._timed("/recap", self.guest.slash(self.thread, "recap"))
        await self.slash("compact")
        await self.confirm("memory forget", message=await self._choice("memory forget", "message"))

    async def _corrections(self) -> None:
        await self.slash("memory prompt")
        await self.submit(
            await self.click(await self.slash("memory chapters"), "Edit", "summary"), "summary", "Wren won."
        )
        await self.click(await self.slash("memory chapters"), "Rewrite", "summary")
        await self.slash("journal set", subject="Wren", text="Has 5 crowns.")
        await self.slash("journal show")
        await self.slash("journal show", subject="Wren")
        await self.bench.discord.quiet(1)  # until the last chapter has its journal lines
        await self.slash("journal remove", line=await self._choice("journal remove", "line"))

    async def _cast(self) -> None:
        for line in "cast add", "cast leave", "cast enter":
            await self.slash(line, name="Pannikin")
        await self.slash("cast list")
        await self.slash("cast remove", name="Pannikin")

    async def _sessions(self) -> None:
        for format in "markdown", "sillytavern", "archive":
            await self.slash("session export", format=format)
        await self.slash("session import", file=chat_file(100), shows="You can play now")
        await self.slash("session new", character="Narrator")
        for line in "admin usage", "admin limits", "privacy export":
            await self.slash(line)
        await self.slash("admin prune", days=7)
        picker = await self.slash("session continue")
        await self._timed("Picker (/session continue)", self.player.choose(picker, self.session))
        await self.slash("clear")
        self.thread = self.hall.threads[-1]
        for line in "add", "owner":
            await self.slash(f"session players {line}", member=self.guest)
        await self.slash("session players owner", member=self.player)
        await self._timed("/session leave", self.guest.slash(self.thread, "session leave"))
        await self.slash("session players remove", member=self.guest)
        await self.bench.turn(Seat(self.player, self.thread))
        await self._timed("Fork from here", self.player.menu(await self._button("Edit"), "Fork from here"))
        await self.slash("session fork")
        await self.slash("fresh", carry=True)
        await self.slash("reset")

    async def _deletions(self) -> None:
        done = "Deleted for good"
        await self.click(await self.slash("session delete"), "Cancel", "/session delete")
        await self.confirm("session delete", shows=done)
        self.thread = self.hall
        await self.confirm("admin delete session", id=self.session, shows=done)
        await self.slash("admin delete member", member=self.guest)
        await self.slash("admin delete channel")
        await self.slash("privacy erase")
        await self.confirm("admin delete server", shows=done)

    async def _choice(self, line: str, option: str) -> object:
        """The last on offer."""
        return list((await self.player.autocomplete(self.thread, line, **{option: ""})).values())[-1]


def _commands(tree: list[Mapping[str, Any]], path: str = "") -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    """Each slash command's words and options."""
    for node in tree:
        line, options = f"{path} {node['name']}".strip(), node.get("options", [])
        if any(option["type"] in SUBCOMMANDS for option in options):
            yield from _commands(options, line)
        elif node["type"] == 1:
            yield line, options


async def _command_line(bench: Bench, size: Size) -> Figures:
    times = {}
    with tempfile.TemporaryDirectory() as backup:
        lines = [["--help"], ["doctor"], ["play"], ["backup", backup], *[["reindex"]] * (size is SMALL)]
        for line in *lines, ["erase", "--yes", "--user", str(OWNER)], ["restore", "--yes", backup]:
            times[f"threadbard {line[0]}"] = await _run(bench, line)
    return times


async def _run(bench: Bench, line: list[str]) -> float:
    began = time.monotonic()
    async with BotProcess(bench.discord, [*Threadbard.command, *line], env=bench.environment, shards=0) as process:
        if await process.wait(PATIENCE):
            raise RuntimeError(f"threadbard {line[0]} failed:\n{process.output}")
    return (time.monotonic() - began) * 1000


async def _measure(state: Path, size: Size, story: tuple[int, str] | None = None) -> Figures:
    short = await furnish(state, size)
    story = story or short
    async with open_bench(state) as bench:
        (seat,) = await bench.seat({bench.discord.server(): [story]})
        tour = Tour(bench, seat, story[1])
        with tempfile.TemporaryDirectory() as spare:
            copy = shutil.copytree(state, Path(spare, "state"))  # the tour ends by deleting everything
            began = time.monotonic()
            async with bench.process:
                times = {"Start-up": (time.monotonic() - began) * 1000}
                await tour.run()
                times["threadbard health"] = await _run(bench, ["health"])
            return times | tour.times | await _command_line(Bench(bench.discord, bench.model, copy), size)


async def measure(kept: Path) -> tuple[Figures, Figures]:
    with tempfile.TemporaryDirectory() as empty:
        small = await _measure(Path(empty), SMALL)
    async with copy_of(kept) as (state, contents):
        return small, await _measure(state, LARGE, contents[str(VAST)][0])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--all", action="store_true", help=f"list everything, and not just the slowest {SHOWN}")
    options = arguments.parse_args()
    small, large = asyncio.run(measure(options.state))
    names = sorted(small | large, key=lambda name: -max(small.get(name, 0), large.get(name, 0)))
    rows = [[name, small.get(name), large.get(name)] for name in (names if options.all else names[:SHOWN])]
    summaries = {f"Median of all {len(names)}": statistics.median, "Slowest autocompletion": max}
    for (title, summary), prefix in zip(summaries.items(), ("", AUTOCOMPLETE), strict=True):
        rows.append([title, *(summary(t for n, t in got.items() if n.startswith(prefix)) for got in (small, large))])
    print(table(["", "Small server (ms)", "Large server (ms)"], rows))


if __name__ == "__main__":
    main()
