"""How many planted facts a real model's summaries and journal keep, and how many journal lines are false.

    python -m benchmarks.facts write SHEET [--only ferry vault]
    python -m benchmarks.facts score [SHEET]

`write` gives the twelve chapters of `facts_data/chapters.yaml` to the real engine, and saves the summaries and journal
lines that it stores. The model is the one that the environment sets, as for the bot: a hosted one costs 24 calls.
Even one that the bot finds too small is asked for a journal.

Someone then reads the sheet and sets its labels to true or false, since matching words cannot tell who gave what to
whom. A fact is kept if the text says it, or plainly implies it, of the right people, and does not contradict it
later. A journal line, or a sentence of a summary, is false if any part of it contradicts the chapter or is invented.
A line that was true at its point of the story is true.

`score` counts the labels. Its default is SmolLM3-3B's sheet for the held-out chapters, which is model-labelled.
"""

import argparse
import asyncio
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from unittest import mock

import yaml
from pydantic import BaseModel

from benchmarks.bench import table
from bot.library.entries import Character
from bot.library.formats.story_file import Line, Span, StoryFile
from bot.records import Role
from bot.sentences import sentences
from bot.settings import Settings
from bot.story.summaries import summariser
from tests.story.game import Game, actor

DATA = Path(__file__).with_name("facts_data")


class Chapter(BaseModel):
    """A chapter, with the facts that were planted in it."""

    name: str
    held_out: bool
    players: list[str]
    character: str
    messages: list[str]
    facts: list[str]

    def story_file(self) -> StoryFile:
        """The chapter as a story that has just gone past it, so that its summary and journal are due."""
        lines = []
        for message in self.messages:
            speaker, _, text = message.partition(": ")
            role = Role.PLAYER if speaker in self.players else Role.CHARACTER
            lines.append(Line(role=role, speaker=speaker, text=text))
        return StoryFile(
            character=Character(name=self.character, narrator=self.character == "Narrator"),
            lines=(*lines, Line(role=Role.CHARACTER, speaker=self.character, text="…")),
            chapters=(Span(first=0, last=len(lines) - 1),),
        )


class Labels(BaseModel):
    """What the model wrote about one chapter, and how that was judged. None is a label that is yet to be set."""

    chapter: str
    held_out: bool
    summary_is_true: dict[str, bool | None]  # by sentence
    summary_keeps: dict[str, bool | None]  # by planted fact
    journal_is_true: dict[str, bool | None]  # by line
    journal_keeps: dict[str, bool | None]


async def unlabelled(game: Game, chapter: Chapter) -> Labels:
    """Have the engine summarise the chapter and write its journal."""
    session = await game.enter(await game.engine.transfer.import_story(actor(), chapter.story_file()))
    await game.settled(session)
    [written] = (await game.engine.transfer.export(actor(session=session), session.id)).chapters
    if written.summary is None or written.journal is None:
        raise SystemExit(f"The summary or the journal of {chapter.name} was not written. Try `threadbard doctor`.")
    return Labels(
        chapter=chapter.name,
        held_out=chapter.held_out,
        summary_is_true=dict.fromkeys(sentences(written.summary)),
        summary_keeps=dict.fromkeys(chapter.facts),
        journal_is_true=dict.fromkeys(f"{line.subject} | {line.fact} | {line.line + 1}" for line in written.journal),
        journal_keeps=dict.fromkeys(chapter.facts),
    )


async def write(sheet: Path, only: Sequence[str]) -> None:
    chapters = map(Chapter.model_validate, yaml.safe_load((DATA / "chapters.yaml").read_bytes()))
    entries = []
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(summariser, "JOURNAL_BILLIONS", 0):
        async with Game(Settings(state_dir=Path(folder), journal=True)) as game:
            for chapter in chapters:
                if not only or chapter.name in only:
                    entries.append((await unlabelled(game, chapter)).model_dump())
                    text = yaml.safe_dump(entries, allow_unicode=True, sort_keys=False, width=1000)
                    await asyncio.to_thread(sheet.write_text, text, "utf-8")


def share(groups: Iterable[dict[str, bool | None]], wanted: bool) -> str:
    """How many of the labels are as wanted."""
    labels = [label for group in groups for label in group.values()]
    if None in labels:
        raise SystemExit("Some labels are not set yet. Replace each `null` with `true` or `false`.")
    count = labels.count(wanted)
    return f"{count} of {len(labels)} ({count / len(labels):.0%})" if labels else ""


def score(sheet: Path) -> str:
    entries = list(map(Labels.model_validate, yaml.safe_load(sheet.read_bytes())))
    head = ["Chapters", "Facts in the summary", "In the journal", "False journal lines", "False summary sentences"]
    rows = []
    for name, held_out in ("Held out", True), ("Tuned on", False):
        group = [entry for entry in entries if entry.held_out == held_out]
        if not group:
            continue
        rows.append(
            [
                name,
                share((entry.summary_keeps for entry in group), wanted=True),
                share((entry.journal_keeps for entry in group), wanted=True),
                share((entry.journal_is_true for entry in group), wanted=False),
                share((entry.summary_is_true for entry in group), wanted=False),
            ]
        )
    return table(head, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    writing = steps.add_parser("write")
    writing.add_argument("sheet", type=Path)
    writing.add_argument("--only", nargs="+", default=(), metavar="CHAPTER")
    steps.add_parser("score").add_argument("sheet", type=Path, nargs="?", default=DATA / "smollm3-3b.yaml")
    arguments = parser.parse_args()
    if arguments.step == "write":
        asyncio.run(write(arguments.sheet, arguments.only))
    else:
        print(score(arguments.sheet))


if __name__ == "__main__":
    main()
