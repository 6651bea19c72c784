"""Commands for reading and correcting what the model remembers: its summaries, the journal and the prompt."""

import math
import re

from bot.cli.display import plain
from bot.cli.terminal import files
from bot.cli.terminal.command import CommandGroup, split_options
from bot.cli.terminal.game import Game
from bot.errors import NotFoundError, ThreadbardError
from bot.story.corrections.summary_list import RECAP_NUMBER, Summary
from bot.story.journal.subjects import Subject
from bot.text import counted, excerpt

SUMMARIES_A_PAGE = 5
SUBJECTS_SHOWN = 40

group = CommandGroup("Chapters and the journal")


@group.command("/memory chapters", "[PAGE]")
async def list_summaries(game: Game, page: str) -> None:
    """The summaries as the model reads them, newest first."""
    listed = await game.engine.summaries.listed(game.actor)
    if not listed:
        game.display.note("There are no chapters yet: the model still reads the whole story word for word.")
        return
    pages = math.ceil(len(listed) / SUMMARIES_A_PAGE)
    number = _page_number(page, pages)
    for summary in listed[(number - 1) * SUMMARIES_A_PAGE : number * SUMMARIES_A_PAGE]:
        _show_summary(game, summary)
    game.display.note("/memory edit NUMBER corrects one, and /memory rewrite NUMBER has it written again.")
    if number < pages:
        game.display.note(f"Page {number:,} of {pages:,}. /memory chapters {number + 1} shows older ones.")


@group.command("/memory edit", "NUMBER [character:NAME] [text:TEXT]")
async def edit_summary(game: Game, line: str) -> None:
    """Put a summary in your own words."""
    reference, text = _split_text(line)
    summary = await _find_summary(game, reference)
    edited = text or await game.keyboard.edit(summary.text_to_edit)
    if edited is None or edited == summary.stored.text:
        game.display.note("Nothing was changed.")
        return
    await game.engine.summaries.edit(game.actor, summary, edited)
    game.display.note("Saved. The model reads it this way from now on.")


@group.command("/memory rewrite", "NUMBER [character:NAME]")
async def rewrite_summary(game: Game, reference: str) -> None:
    """Have the model write a summary again."""
    summary = await _find_summary(game, reference)
    with game.display.busy("Summarising"):
        await game.engine.summaries.rewrite(game.actor, summary)
    for rewritten in await game.engine.summaries.listed(game.actor):
        if rewritten.key == summary.key:
            _show_summary(game, rewritten)


@group.command("/memory discard", "NUMBER [character:NAME]")
async def discard_edit(game: Game, reference: str) -> None:
    """Delete your withheld edit of a summary."""
    await game.engine.summaries.discard_edit(game.actor, await _find_summary(game, reference))
    game.display.note("Your edit is discarded.")


@group.command("/memory prompt", "[CHARACTER]")
async def save_prompt(game: Game, character: str) -> None:
    """Save the next reply's prompt as a file."""
    with game.display.busy("Building the prompt"):
        file = await game.engine.inspection.prompt(game.actor, character)
    game.display.say(f"Saved {files.save(file)}")


@group.command("/journal show", "[SUBJECT]")
async def show_journal(game: Game, name: str) -> None:
    """What the story has established."""
    with game.display.busy("Reading"):
        journal = await game.engine.journal.show(game.actor, name)
    if not name or len(journal.subjects) > 1:
        game.display.table(map(_subject_row, journal.subjects[:SUBJECTS_SHOWN]))
        if len(journal.subjects) > SUBJECTS_SHOWN:
            rest = len(journal.subjects) - SUBJECTS_SHOWN
            game.display.note(f"… and {rest:,} more. /journal show WORD finds a subject by a part of its name.")
        game.display.note(journal.status)
        return
    [subject] = journal.subjects
    game.display.say(subject.name, "bold")
    if subject.sheet:
        game.display.prose(plain(subject.sheet.text))
    rows = []
    for line in subject.lines:
        remark = journal.remark(subject, line)
        rows.append((f"#{line.message}", f"{line.fact} ({remark})" if remark else line.fact))
    game.display.table(rows)


@group.command("/journal set", "SUBJECT [text:TEXT]")
async def set_sheet(game: Game, line: str) -> None:
    """Say how a subject stands now; text:- takes that back."""
    subject, text = _split_text(line)
    draft = await game.engine.journal.draft(game.actor, subject)
    written = text or await game.keyboard.edit(draft.text)
    if written is None:
        game.display.note("Nothing was changed.")
        return
    written = "" if written == "-" else written
    await game.engine.journal.write(game.actor, draft, written, reworded=not text)
    game.display.note(draft.outcome(written))


@group.command("/journal remove", "WORDS")
async def remove_line(game: Game, words: str) -> None:
    """Strike out the wrong line that has these words."""
    game.display.note(f"Struck out: {await game.engine.journal.remove(game.actor, words)}")


def _split_text(line: str) -> tuple[str, str]:
    """What comes before `text:`, and all that comes after it."""
    *before, text = re.split(r"(?:^|\s)text:", line, maxsplit=1, flags=re.IGNORECASE)
    if not before:
        return line, ""
    return before[0].strip(), text.strip()


def _page_number(text: str, pages: int) -> int:
    if not text:
        return 1
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= pages:
        raise ThreadbardError(f"The summaries fill {counted(pages, 'page')}. Give a page's number, or none.")
    return int(text)


async def _find_summary(game: Game, reference: str) -> Summary:
    """A listed summary by its number, such as `12` or `1-4`, and for one character's own by their name."""
    number, options = split_options(reference, "character")
    character = options.get("character", "").casefold()
    for summary in await game.engine.summaries.listed(game.actor):
        is_theirs = character in " ".join(summary.known_to).casefold() if character else not summary.known_to
        if summary.number == number and is_theirs:
            return summary
    raise NotFoundError(
        f"The model reads no summary with the number “{excerpt(number, 20)}”. /memory chapters shows those that it "
        "does. New wording goes after text:, as in /memory edit 3 text:Mira keeps the key."
    )


def _show_summary(game: Game, summary: Summary) -> None:
    title = summary.title
    if summary.number == RECAP_NUMBER:
        title += f" (number {RECAP_NUMBER})"
    if summary.stored.is_edited:
        title += ", edited"
    game.display.say(title, "bold")
    game.display.prose(plain(summary.stored.text or "It awaits its summary.", "italic"))
    if summary.withheld_edit:
        game.display.note(f"Your edit is withheld, as what it was made from has changed:\n{summary.withheld_edit}")
        game.display.note("/memory edit opens it again, and /memory discard deletes it.")
    game.display.say()


def _subject_row(subject: Subject) -> tuple[str, str]:
    return subject.name, excerpt(subject.latest, 150)
