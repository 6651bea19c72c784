"""What the buttons under replies and notices do, and the menu for editing a reply."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import discord

from bot.errors import StaleError
from bot.records import Message, ReplyKind
from bot.story.messages import ReplyVersion
from bot.text import counted
from cogs.context import Cog, Interaction, actor_of, reviser_of, speaker_of
from cogs.delivery.split import split
from cogs.ui.answers import accept, acknowledge, answer, apologise, expect_form, is_accepted, revise
from cogs.ui.buttons import pressed
from cogs.ui.forms import FIELDS, Field, open_form, typed_text

PART_LENGTH = 3000  # leaves room in each field to write more
UNCLAIMED_SECONDS = 0.2


class ReplyButtons(Cog):
    async def cog_load(self) -> None:
        self.bot.add_menu("Edit reply", self.edit_reply)

    async def edit_reply(self, interaction: Interaction, message: discord.Message) -> None:
        await self._edit(interaction, message.id)

    @Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        """A press is read from its own id, because the message may have lost that button in the meantime."""
        if press := pressed(interaction.data):
            accept(interaction)
            try:
                await self.bot.served.require_served(interaction)
                await self._press(interaction, press[0], press[1:])
            except Exception as error:
                await apologise(interaction, error)
        elif interaction.type in (discord.InteractionType.component, discord.InteractionType.modal_submit):
            # Nothing listens to a confirmation, a list or a form from long ago, or from before a restart.
            await asyncio.sleep(UNCLAIMED_SECONDS)
            if not is_accepted(interaction):
                expired = StaleError("That has expired, so nothing was changed. Start again from the command or reply.")
                await apologise(interaction, expired, **typed_text(interaction))

    async def _press(self, interaction: Interaction, label: str, details: Sequence[str]) -> None:
        replies, takes = self.engine.replies, self.engine.takes
        match label, details:
            case "Stop", [message]:
                await replies.stop(actor_of(interaction), int(message))
            case (("Reroll" | "Continue"), _):
                await replies.rewrite(speaker_of(interaction), ReplyKind(label.lower()), _stamp(details))
            case (("Previous" | "Next"), _):
                await takes.turn_to(await reviser_of(interaction), _stamp(details), 1 if label == "Next" else -1)
            case "Edit", _:
                await self._edit(interaction, _stamp(details))
            case "Undo", _:
                await acknowledge(interaction)  # while the message is still there
                await takes.undo(await reviser_of(interaction), _stamp(details))
            case "Redo", [message]:
                await takes.redo(await reviser_of(interaction), int(message))
                await _clear_away(interaction)
            case "Retry", [session, task, last_reply]:
                await replies.retry(speaker_of(interaction), session, ReplyKind(task), int(last_reply))
                await _clear_away(interaction)
            case "Go on", [] if interaction.message:
                await replies.go_on_from(speaker_of(interaction), interaction.message.id)
                await acknowledge(interaction)
                with suppress(discord.NotFound):
                    await interaction.edit_original_response(view=None)
            case "Restore", [session, batch]:
                turns = await self.engine.edits.restore(actor_of(interaction), session, int(batch))
                await revise(interaction, f"The story remembers those {counted(turns, 'turn')} again.")

    async def _edit(self, interaction: Interaction, reference: ReplyVersion | int) -> None:
        expect_form(interaction)
        message = await self.engine.takes.editable(await reviser_of(interaction), reference)
        spans = [(part.start, part.stop) for part in split(message.text, PART_LENGTH)][:FIELDS]

        async def submit(interaction: Interaction, changed: dict[str, str]) -> None:
            await self.engine.takes.edit(speaker_of(interaction), message, _spliced(message, spans, changed))
            await answer(interaction, "The reply is edited, and the story remembers it this way.")

        fields = {
            str(index): Field(f"Reply, part {index + 1}" if index else "Reply", message.text[start:stop].strip())
            for index, (start, stop) in enumerate(spans)
        }
        await open_form(interaction, "Edit reply", fields, submit)


def _stamp(details: Sequence[str]) -> ReplyVersion:
    return ReplyVersion(*map(int, details))


def _spliced(message: Message, spans: Sequence[tuple[int, int]], changed: dict[str, str]) -> str:
    """The reply with the changed fields put in. The space between fields, and anything beyond them, stays."""
    text = message.text
    for index, (start, stop) in reversed(list(enumerate(spans))):
        if (typed := changed.get(str(index))) is not None:
            text = text[:start] + text[start:stop].replace(text[start:stop].strip(), typed.strip(), 1) + text[stop:]
    return text


async def _clear_away(interaction: Interaction) -> None:
    """A notice goes once its button has done its work."""
    await acknowledge(interaction)
    with suppress(discord.NotFound):
        await interaction.delete_original_response()
