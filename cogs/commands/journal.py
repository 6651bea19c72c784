"""`/journal`: what the story has established, and members' corrections to it."""

from typing import TypeAlias

from discord import Interaction, app_commands
from discord.ext import commands

from bot.records import JournalLine
from bot.story.corrections.journal import SHEET_LENGTH, JournalView, SheetDraft
from bot.story.engine import Engine
from bot.story.journal.subjects import Subject
from bot.text import counted, join_names
from cogs.command_support import completion
from cogs.command_support.access import StoryAccess
from cogs.command_support.family import CommandFamily
from cogs.delivery.split import split
from cogs.ui.answers import answer, expect_form
from cogs.ui.forms import Field, open_form
from cogs.ui.markup import jump_link, plain, prose
from cogs.ui.views import show_pages

LINES_A_PAGE = 8
SHEET_PART_LENGTH = 400  # a member's text takes the place of as many lines as it has such parts
HOW_TO_SET = "`/journal set` keeps your own text on a subject, such as a character sheet."


async def _subjects(request: completion.ChoiceRequest) -> completion.Choices:
    journal = await request.engine.journal.show(request.actor)
    return completion.names(subject.name for subject in journal.subjects)


async def _lines(request: completion.ChoiceRequest) -> completion.Choices:
    found = await request.engine.journal.lines(request.actor, request.typed)
    return (completion.suffixed(str(entry), entry.id) for entry in found)


SubjectName: TypeAlias = app_commands.Transform[str, completion.Autocomplete(_subjects)]
LineReference: TypeAlias = app_commands.Transform[str, completion.SuffixedAutocomplete(_lines)]


class JournalCommands(CommandFamily, commands.GroupCog, group_name="journal"):
    """Read and correct what the story has established."""

    def __init__(self, engine: Engine, access: StoryAccess) -> None:
        super().__init__(engine)
        self._access = access

    @app_commands.command()
    async def show(self, interaction: Interaction, subject: SubjectName = "") -> None:
        """List the journal's subjects, or show all that it has on one.

        Args:
            subject: A person, place, thing, promise or quest.
        """
        actor = await self._access.catch_up(interaction)
        journal = await self.engine.journal.show(actor, subject)
        if not subject or len(journal.subjects) > 1:
            lines = list(map(_subject_line, journal.subjects))
            await show_pages(
                interaction, "Journal", lines, empty=f"The journal is empty. {journal.status} {HOW_TO_SET}"
            )
            return
        [found] = journal.subjects
        anchors = await self.engine.journal.anchors(actor, found)
        lines = _sheet_lines(found)
        for line in found.lines:
            link = jump_link(actor.guild, anchors.get(line.message), line.message)
            lines.append(f"- {plain(line.fact, 300)}{_remark(journal, found, line)} {link}")
        await show_pages(interaction, plain(found.name), lines, empty="", size=LINES_A_PAGE)

    @app_commands.command(name="set")
    async def write(
        self, interaction: Interaction, subject: SubjectName, text: app_commands.Range[str, 1, SHEET_LENGTH] = ""
    ) -> None:
        """Say how a subject stands now: a character sheet, the party's purse, a quest.

        Args:
            subject: Whom you play. Those who run the session can name any subject.
            text: It outranks all that the journal had before. Leave it out for a form, or use - for none.
        """
        expect_form(interaction)
        actor = await self._access.catch_up_as_poster(interaction)
        draft = await self.engine.journal.draft(actor, subject)
        if text:
            await self._save(interaction, draft, "" if text.strip() == "-" else text, reworded=False)
            return

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            await self._save(submission, draft, changed.get("text", draft.text), reworded=True)

        field = Field("Text", draft.text, hint="How it stands now. Leave it empty for no text.")
        await open_form(interaction, draft.subject, {"text": field}, submit)

    @app_commands.command()
    async def remove(self, interaction: Interaction, line: LineReference) -> None:
        """Strike out a wrong line. It does not come back when its chapter is read again.

        Args:
            line: Type some of its words.
        """
        removed = await self.engine.journal.remove(await self._access.catch_up_as_poster(interaction), line)
        await answer(interaction, f"Struck out: {plain(str(removed), 500)}")

    async def _save(self, interaction: Interaction, draft: SheetDraft, text: str, *, reworded: bool) -> None:
        actor = await self._access.catch_up_as_poster(interaction)
        await self.engine.journal.write(actor, draft, text, reworded=reworded)
        await answer(interaction, prose(draft.outcome(text), 500))


def _subject_line(subject: Subject) -> str:
    """A subject in the list, with the latest word on it."""
    parts = ["a member's text"] if subject.sheet else []
    if subject.lines:
        parts.append(counted(len(subject.lines), "line"))
    return f"**{plain(subject.name)}** ({join_names(parts)}): {plain(subject.latest)}"


def _sheet_lines(subject: Subject) -> list[str]:
    if not subject.sheet:
        return []
    parts = [part.content for part in split(prose(subject.sheet.text, 2 * SHEET_LENGTH), SHEET_PART_LENGTH)]
    return [f"**As <@{subject.sheet.author}> has set it:**", *parts]


def _remark(journal: JournalView, subject: Subject, line: JournalLine) -> str:
    remark = journal.remark(subject, line)
    return f" *({plain(remark, 80)})*" if remark else ""
