"""`/rules`: the style instructions that a session has switched on."""

from collections.abc import Sequence
from typing import TypeAlias

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from bot.library.entries import NAME_LENGTH, Rule
from bot.records import Kind
from bot.story.engine import Engine
from bot.story.sessions.setup import Choices
from cogs.command_support import completion
from cogs.command_support.access import actor_of
from cogs.command_support.completion import RuleName
from cogs.command_support.entries import answer_with_whole_text, ask_to_delete_entry, import_entry
from cogs.command_support.family import CommandFamily
from cogs.threads.operations import DiscordThreads
from cogs.ui.answers import answer
from cogs.ui.cards import fit_lines
from cogs.ui.entry_cards import entry_card
from cogs.ui.forms import Field, open_form
from cogs.ui.markup import plain
from cogs.ui.views import show_pages


async def _switched_on(request: completion.ChoiceRequest) -> completion.Choices:
    choices = await request.engine.setups.choices(request.actor)
    return completion.names(rule.name for rule in choices.rules)


ActiveRuleName: TypeAlias = app_commands.Transform[str, completion.Autocomplete(_switched_on)]


class RuleCommands(CommandFamily, commands.GroupCog, group_name="rules"):
    """Style instructions for this session. Outside a session, for your new ones."""

    def __init__(self, engine: Engine, threads: DiscordThreads) -> None:
        super().__init__(engine)
        self._threads = threads

    @app_commands.command()
    async def add(self, interaction: Interaction, name: RuleName) -> None:
        """Switch a rule on.

        Args:
            name: The rule.
        """
        await self._report(interaction, await self.engine.setups.select(actor_of(interaction), Kind.RULE, name))

    @app_commands.command()
    async def remove(self, interaction: Interaction, name: ActiveRuleName) -> None:
        """Switch a rule off.

        Args:
            name: The rule.
        """
        await self._report(interaction, await self.engine.setups.remove_rule(actor_of(interaction), name))

    @app_commands.command()
    async def clear(self, interaction: Interaction) -> None:
        """Switch all rules off."""
        await self._report(interaction, await self.engine.setups.clear_rules(actor_of(interaction)))

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List the rules that are on, and those that could be."""
        actor, catalog = actor_of(interaction), self.engine.catalog
        await catalog.refresh()
        active = {rule.name: rule for rule in (await self.engine.setups.choices(actor)).rules}
        listings = await catalog.listings(actor.guild, Kind.RULE)
        inactive = [listing.name for listing in listings if listing.name not in active]

        async def lines(names: Sequence[str]) -> list[str]:
            rules = [active.get(name) or (await catalog.find(actor.guild, Kind.RULE, name)).entry for name in names]
            return [_rule_line(rule, is_on=rule.name in active) for rule in rules if isinstance(rule, Rule)]

        await show_pages(interaction, "Rules", [*active, *inactive], lines, empty="`/rules create` makes the first.")

    @app_commands.command()
    async def show(self, interaction: Interaction, name: RuleName) -> None:
        """Show what a rule says.

        Args:
            name: The rule.
        """
        item = await self.engine.catalog.find(actor_of(interaction).guild, Kind.RULE, name)
        assert isinstance(item.entry, Rule), "it was looked up by its kind"
        await answer_with_whole_text(interaction, entry_card(item.entry, item.listing.author), item.entry.prompt)

    @app_commands.command()
    async def create(self, interaction: Interaction, mature: bool = False) -> None:
        """Write a new rule in a form.

        Args:
            mature: Whether it allows mature content, and so works only in age-restricted channels.
        """

        async def submit(submission: Interaction, typed: dict[str, str]) -> None:
            rule = await self.engine.library_editor.create_rule(
                actor_of(submission), typed.get("name", ""), typed.get("prompt", ""), mature=mature
            )
            await answer(
                submission, "Saved. Switch it on with `/rules add`.", embed=entry_card(rule, submission.user.id)
            )

        fields = {
            "name": Field("Name", required=True, length=NAME_LENGTH),
            "prompt": Field("Prompt", hint="How the model should write, as an instruction to it.", required=True),
        }
        await open_form(interaction, "New rule", fields, submit)

    @app_commands.command(name="import")
    async def import_rule(
        self,
        interaction: Interaction,
        file: discord.Attachment,
        name: app_commands.Range[str, 1, NAME_LENGTH] | None = None,
    ) -> None:
        """Add a rule to this server's library.

        Args:
            file: A YAML file with a name and a prompt, or plain text.
            name: A name to give it instead of its own.
        """
        await import_entry(self.engine, interaction, Kind.RULE, file, name)

    @app_commands.command()
    async def delete(self, interaction: Interaction, name: RuleName) -> None:
        """Delete a rule from this server's library. The sessions that have it on keep it.

        Args:
            name: The rule.
        """
        await ask_to_delete_entry(self.engine, interaction, Kind.RULE, name)

    async def _report(self, interaction: Interaction, choices: Choices) -> None:
        """Say which rules are on now: to the whole thread if they are a session's."""
        names = fit_lines([plain(rule.name) for rule in choices.rules], separator=", ") or "none"
        if choices.session:
            await self._threads.announce(interaction, f"This session's rules: {names}.")
        else:
            await answer(interaction, f"Rules for your new sessions here: {names}.")


def _rule_line(rule: Rule, *, is_on: bool) -> str:
    heading = f"**{plain(rule.name)}**"
    if is_on:
        heading += " (on)"
    if rule.mature:
        heading += " (mature)"
    return f"{heading}\n{plain(rule.prompt, 150)}"
