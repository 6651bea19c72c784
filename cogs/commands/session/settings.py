"""`/session settings` and `/session secret`."""

from discord import Interaction, app_commands

from bot.records import Length, Mode
from bot.story.permissions import Rank
from bot.story.sessions.setup import NONE
from cogs.command_support.access import actor_of, thread_of
from cogs.commands.session.base import SessionCommandsBase
from cogs.ui import session_cards
from cogs.ui.answers import answer, expect_form
from cogs.ui.cards import card
from cogs.ui.forms import Field, open_form
from cogs.ui.markup import plain, session_title

SECRET_HINT = "What only the narrator, or a lone character, is told."


def _choices(kind: type[Mode | Length]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=value, value=value) for value in map(str, kind)]


class SettingsCommands(SessionCommandsBase):
    """How a session plays."""

    @app_commands.command()
    @app_commands.choices(mode=_choices(Mode), length=_choices(Length))
    async def settings(
        self,
        interaction: Interaction,
        mode: str | None = None,
        open: bool | None = None,
        length: str | None = None,
        temperature: app_commands.Range[float, 0, 2] | None = None,
        note: app_commands.Range[str, 1, 2000] | None = None,
        title: app_commands.Range[str, 1, 100] | None = None,
    ) -> None:
        """Show or change how this session plays.

        Args:
            mode: Answer every post, only when called by name or /go, or once every player has posted.
            open: Whether anyone can join by posting.
            length: How long replies should be.
            temperature: Higher is more surprising.
            note: An author's note for every reply. A single dash removes it.
            title: The name of the story and its thread. A single dash goes back to the first post.
        """
        actor = actor_of(interaction)
        session = await self.engine.sessions.get(actor, Rank.GUEST)
        if any(option is not None for option in (mode, open, length, temperature, note)):
            session = await self.engine.setups.adjust(
                actor,
                mode=Mode(mode) if mode else None,
                open=open,
                length=Length(length) if length else None,
                temperature=temperature,
                note="" if note == NONE else note,
            )
        if title:
            session = await self.engine.titles.choose(
                actor, "" if title == NONE else title, thread_name=thread_of(interaction).name
            )
        fields = {"Title": plain(session_title(session)), **session_cards.settings(session)}
        await answer(interaction, embed=card("Session settings", fields=fields))

    @app_commands.command()
    async def secret(self, interaction: Interaction, text: app_commands.Range[str, 1, 4000] | None = None) -> None:
        """Tell the narrator what the players must not know.

        Args:
            text: It replaces the secret, and a single dash removes that. Leave it out to read and edit it in a form.
        """
        if text:
            await self._set_secret(interaction, "" if text == NONE else text)
            return
        expect_form(interaction)
        secret = await self.engine.secrets.read(actor_of(interaction))

        async def submit(submission: Interaction, changed: dict[str, str]) -> None:
            if changed:
                await self._set_secret(submission, changed["secret"])
            else:
                await answer(submission, "Nothing was changed.")

        await open_form(interaction, "The story's secret", {"secret": Field("Secret", secret, SECRET_HINT)}, submit)

    async def _set_secret(self, interaction: Interaction, text: str) -> None:
        told = await self.engine.secrets.set(actor_of(interaction), text)
        if not text.strip():
            news = "This story has no secret now."
        elif told:
            news = f"The secret is saved. {plain(told)} is told it, and only the owner and game masters can read it."
        else:
            news = "The secret is saved, but nobody is told it until the cast has a narrator. `/cast add` brings one."
        await answer(interaction, news)
