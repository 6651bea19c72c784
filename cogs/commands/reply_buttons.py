"""What the buttons under replies and notices do, and the menu for editing a reply."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import discord
from discord import Interaction

from bot.errors import StaleError
from bot.records import Message, ReplyKind
from bot.story.engine import Engine
from bot.story.messages import ReplyVersion
from bot.text import counted
from cogs.command_support.access import StoryAccess, actor_of, require_poster
from cogs.command_support.family import CommandFamily, MessageMenus
from cogs.command_support.summary_pages import SummaryPages
from cogs.delivery.split import split
from cogs.guilds import ServedGuilds
from cogs.ui.answers import (
    acknowledge,
    answer,
    answer_with_error,
    defer_if_slow,
    edit_answer,
    expect_form,
    is_being_handled,
)
from cogs.ui.buttons import parse_press
from cogs.ui.forms import MAX_FIELDS, Field, open_form, typed_text_as_file

PART_LENGTH = 3000  # leaves room in each field to write more
NO_SUMMARY = "No summary stands for those messages any more."
UNCLAIMED_SECONDS = 0.2  # by then, a view or form that is still listening has taken its interaction


class ReplyButtons(CommandFamily):
    """Handles every `StoryButton`, and answers presses and forms that have expired."""

    def __init__(self, engine: Engine, access: StoryAccess, guilds: ServedGuilds) -> None:
        super().__init__(engine)
        self._access = access
        self._guilds = guilds

    def message_menus(self) -> MessageMenus:
        return {"Edit reply": self.edit_reply}

    async def edit_reply(self, interaction: Interaction, message: discord.Message) -> None:
        await self._edit(interaction, message.id)

    @CommandFamily.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        """Handle a press by the button's id alone, because the message may have lost that button by now."""
        press = parse_press(interaction.data)
        if press:
            defer_if_slow(interaction, in_place=press[0] != "Read")  # its pages are an answer of their own
            try:
                await self._guilds.require_served(interaction)
                await self._press(interaction, press[0], press[1:])
            except Exception as error:
                await answer_with_error(interaction, error)
        elif interaction.type in (discord.InteractionType.component, discord.InteractionType.modal_submit):
            # Nothing listens to a confirmation, a list or a form from long ago, or from before a restart.
            await asyncio.sleep(UNCLAIMED_SECONDS)
            if not is_being_handled(interaction):
                expired = StaleError("That has expired, so nothing was changed. Start again from the command or reply.")
                await answer_with_error(interaction, expired, **typed_text_as_file(interaction))

    async def _press(self, interaction: Interaction, label: str, details: Sequence[str]) -> None:
        replies, takes = self.engine.replies, self.engine.takes
        match label, details:
            case "Stop", [message]:
                await replies.stop(actor_of(interaction), int(message))
            case (("Reroll" | "Continue"), _):
                await replies.rewrite(require_poster(interaction), ReplyKind(label.lower()), _version(details))
            case (("Previous" | "Next"), _):
                await takes.switch(
                    await self._access.catch_up_as_poster(interaction), _version(details), 1 if label == "Next" else -1
                )
            case "Edit", _:
                await self._edit(interaction, _version(details))
            case "Undo", _:
                await acknowledge(interaction)  # while the message is still there
                await takes.undo(await self._access.catch_up_as_poster(interaction), _version(details))
            case "Redo", [message]:
                await takes.redo(await self._access.catch_up_as_poster(interaction), int(message))
                await _delete_notice(interaction)
            case "Retry", [session, kind, last_reply]:
                await replies.retry(require_poster(interaction), session, ReplyKind(kind), int(last_reply))
                await _delete_notice(interaction)
            case "Go on", [] if interaction.message:
                await replies.go_on_from(require_poster(interaction), interaction.message.id)
                await acknowledge(interaction)
                with suppress(discord.NotFound):
                    await interaction.edit_original_response(view=None)
            case "Read", [session, first, last]:
                chapters = partial(self.engine.summaries.between, session=session, first=int(first), last=int(last))
                await SummaryPages(self.engine.summaries, self._access, chapters, empty=NO_SUMMARY).open(interaction)
            case "Restore", [session, batch]:
                turns = await self.engine.deletions.restore(actor_of(interaction), session, int(batch))
                await edit_answer(interaction, f"The story remembers those {counted(turns, 'turn')} again.")

    async def _edit(self, interaction: Interaction, reply: ReplyVersion | int) -> None:
        """Open the form for a reply, named by its version or by the id of one of its Discord messages."""
        expect_form(interaction)
        message = await self.engine.takes.editable(await self._access.catch_up_as_poster(interaction), reply)
        spans = [(part.start, part.stop) for part in split(message.text, PART_LENGTH)][:MAX_FIELDS]

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            await self.engine.takes.edit(require_poster(submission), message, _edited_text(message, spans, changed))
            await answer(submission, "The reply is edited, and the story remembers it this way.")

        fields = {
            str(index): Field(f"Reply, part {index + 1}" if index else "Reply", message.text[start:stop].strip())
            for index, (start, stop) in enumerate(spans)
        }
        await open_form(interaction, "Edit reply", fields, submit)


def _version(details: Sequence[str]) -> ReplyVersion:
    return ReplyVersion(*map(int, details))


def _edited_text(message: Message, spans: Sequence[tuple[int, int]], changed: dict[str, str]) -> str:
    """The reply with the changed fields put in. The space between fields, and anything beyond them, stays."""
    text = message.text
    for index, (start, stop) in reversed(list(enumerate(spans))):
        typed = changed.get(str(index))
        if typed is not None:
            part = text[start:stop]
            text = text[:start] + part.replace(part.strip(), typed.strip(), 1) + text[stop:]
    return text


async def _delete_notice(interaction: Interaction) -> None:
    """Delete the notice whose button has done its work."""
    await acknowledge(interaction)
    with suppress(discord.NotFound):
        await interaction.delete_original_response()
