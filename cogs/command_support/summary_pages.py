"""A story's summaries, one a page, with the buttons that correct them."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import discord
from discord import Interaction

from bot.errors import NotFoundError
from bot.records import Actor, Anchor, DerivedKind
from bot.story.corrections.summaries import Summaries
from bot.story.corrections.summary_list import Summary
from cogs.command_support.access import StoryAccess, actor_of, require_poster
from cogs.ui.answers import answer, claim_first_response, edit_answer, expect_form
from cogs.ui.cards import DESCRIPTION_LENGTH, card
from cogs.ui.forms import Field, open_form
from cogs.ui.markup import jump_link, plain, prose
from cogs.ui.session_cards import SYNTHESISED
from cogs.ui.views import MemberView

ListSummaries = Callable[[Actor], Awaitable[Sequence[Summary]]]

AWAITED = "*It awaits its summary. Meanwhile its messages are recalled when they matter.*"
WITHHELD = (
    "**Your edit is withheld**, because what it was made from has changed. Only you can see it. "
    "`Edit` opens it, so that you can check it and save it again."
)


class SummaryPages:
    """Each press reads the summaries again, so that no page shows what the story has forgotten since."""

    def __init__(
        self,
        summaries: Summaries,
        access: StoryAccess,
        list_summaries: ListSummaries,
        *,
        empty: str,
    ) -> None:
        self._summaries = summaries
        self._access = access
        self._list_summaries = list_summaries
        self._empty = empty
        self._view: MemberView | None = None

    async def open(self, interaction: Interaction) -> None:
        """Answer with the newest summary."""
        listed = await self._list(interaction)
        if listed:
            await answer(interaction, **await self._page(interaction, listed, 0))
        else:
            await answer(interaction, self._empty)

    async def _turn(self, shown: Summary, step: int, press: Interaction, note: str | None = None) -> None:
        """Show the summary that is so many pages on from the shown one."""
        listed = await self._list(press)
        if listed:
            place = (_place(listed, shown) + step) % len(listed)
            await edit_answer(press, note, **await self._page(press, listed, place))
        else:
            await edit_answer(press, self._empty)

    async def _edit(self, shown: Summary, press: Interaction) -> None:
        expect_form(press)
        summary = await self._current(shown, press)

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            if not changed and not summary.withheld_edit:
                await self._answer_form(summary, submission, "Nothing was changed.")
                return
            text = changed.get("summary", summary.text_to_edit)
            await self._summaries.edit(await self._access.catch_up_as_poster(submission), summary, text)
            await self._answer_form(summary, submission, "Saved. The model reads it this way from now on.")

        field = Field("Summary", summary.text_to_edit, required=True)
        await open_form(press, summary.title, {"summary": field}, submit)

    async def _answer_form(self, shown: Summary, submission: Interaction, note: str) -> None:
        """A form's answer replaces the page. One that was deferred is a new message, so the old page stays in use."""
        pages = self
        if not await claim_first_response(submission):
            pages = SummaryPages(self._summaries, self._access, self._list_summaries, empty=self._empty)
        await pages._turn(shown, 0, submission, note)

    async def _rewrite(self, shown: Summary, press: Interaction) -> None:
        actor = await self._access.catch_up_as_poster(press)
        await edit_answer(press, f"{plain(shown.title)} is being written again…")
        note = None
        try:
            await self._summaries.rewrite(actor, shown)
            note = "The model has written it again."
        finally:
            await self._turn(shown, 0, press, note)

    async def _discard(self, shown: Summary, press: Interaction) -> None:
        await self._summaries.discard_edit(actor_of(press), shown)
        await self._turn(shown, 0, press, "Your edit is discarded.")

    async def _list(self, interaction: Interaction) -> Sequence[Summary]:
        return await self._list_summaries(await self._access.catch_up(interaction))

    async def _current(self, shown: Summary, press: Interaction) -> Summary:
        """The shown summary as it stands now, for a member who is about to change it."""
        require_poster(press)
        for summary in await self._list(press):
            if summary.key == shown.key and summary.sources.session == shown.sources.session:
                return summary
        raise NotFoundError("The model no longer reads that summary. `/memory chapters` shows those that it does.")

    async def _page(self, interaction: Interaction, listed: Sequence[Summary], place: int) -> dict[str, Any]:
        """The parts of the message that shows one summary."""
        actor, summary = actor_of(interaction), listed[place]
        view = MemberView(interaction, in_place=True)
        if len(listed) > 1:
            view.add_button("Previous", partial(self._turn, summary, -1))
            view.add_button("Next", partial(self._turn, summary, 1))
        if await self._summaries.may_change(actor, summary):
            view.add_button("Edit", partial(self._edit, summary))
            if summary.stored.kind is not DerivedKind.RECAP:
                view.add_button("Rewrite", partial(self._rewrite, summary))
        if summary.withheld_edit:
            view.add_button("Discard my edit", partial(self._discard, summary))
        embed = _card(actor.guild, summary, await self._summaries.ends(actor, summary))
        footer = [SYNTHESISED] if summary.stored.text and not summary.stored.is_edited else []
        if len(listed) > 1:
            footer.append(f"Page {place + 1:,} of {len(listed):,}, newest first")
        if self._view:
            self._view.stop()
        self._view = view
        return {"embed": embed.set_footer(text=" · ".join(footer) or None), "view": view}


def _place(listed: Sequence[Summary], shown: Summary) -> int:
    """Where the shown summary is now, or else the one that stands for its last message."""
    keys = [summary.key for summary in listed]
    if shown.key in keys:
        return keys.index(shown.key)
    return next((place for place, other in enumerate(listed) if other.stored.first <= shown.stored.last), 0)


def _card(guild: int, summary: Summary, ends: Sequence[tuple[int, Anchor | None]]) -> discord.Embed:
    stored = summary.stored
    length = DESCRIPTION_LENGTH // 2 - len(WITHHELD) if summary.withheld_edit else DESCRIPTION_LENGTH
    text = prose(stored.text, length) if stored.text else AWAITED
    if summary.withheld_edit:
        text += f"\n\n{WITHHELD}\n>>> {prose(summary.withheld_edit, length)}"
    fields = {name: jump_link(guild, anchor, id) for name, (id, anchor) in zip(("From", "To"), ends, strict=False)}
    if stored.is_edited:
        fields["Edited by"] = f"<@{stored.editor}>"
    return card(plain(summary.title, 250), text, fields)
