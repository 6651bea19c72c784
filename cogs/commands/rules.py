"""`/rules`: the style instructions that a session has switched on."""

from collections.abc import Sequence

import discord
from discord import app_commands
from discord.ext import commands

from bot.library.entries import NAME_LENGTH, Rule
from bot.records import Actor, Kind
from bot.story.engine import Engine
from bot.story.sessions.setup import Choices
from cogs.commands.import_entry import import_file
from cogs.commands.library import ask_to_delete
from cogs.context import Cog, Interaction, actor_of
from cogs.ui import completion
from cogs.ui.answers import answer
from cogs.ui.cards import some
from cogs.ui.markup import plain
from cogs.ui.views import paged


@completion.completer
async def _switched_on(engine: Engine, actor: Actor, interaction: Interaction, typed: str) -> completion.Options:
    return [(rule.name, rule.name) for rule in (await engine.setups.choices(actor)).rules]


class RuleCommands(Cog, commands.GroupCog, group_name="rules"):
    """Style instructions for this session. Outside a session, for your new ones."""

    @app_commands.command()
    @app_commands.autocomplete(name=completion.entries(Kind.RULE))
    async def add(self, interaction: Interaction, name: str) -> None:
        """Switch a rule on.

        Args:
            name: The rule.
        """
        await _report(interaction, await self.engine.setups.select(actor_of(interaction), Kind.RULE, name))

    @app_commands.command()
    @app_commands.autocomplete(name=_switched_on)
    async def remove(self, interaction: Interaction, name: str) -> None:
        """Switch a rule off.

        Args:
            name: The rule.
        """
        await _report(interaction, await self.engine.setups.remove_rule(actor_of(interaction), name))

    @app_commands.command()
    async def clear(self, interaction: Interaction) -> None:
        """Switch all rules off."""
        await _report(interaction, await self.engine.setups.clear_rules(actor_of(interaction)))

    @app_commands.command(name="list")
    async def listed(self, interaction: Interaction) -> None:
        """List the rules that are on, and those that could be."""
        actor, catalog = actor_of(interaction), self.engine.catalog
        await catalog.refresh()
        on = {rule.name: rule for rule in (await self.engine.setups.choices(actor)).rules}
        names = [
            *on,
            *(listed.name for listed in await catalog.listings(actor.guild, Kind.RULE) if listed.name not in on),
        ]

        async def lines(names: Sequence[str]) -> list[str]:
            rules = [on.get(name) or (await catalog.find(actor.guild, Kind.RULE, name)).entry for name in names]
            return [
                f"**{plain(rule.name)}**{' (on)' * (rule.name in on)}{' (mature)' * rule.mature}\n"
                + plain(rule.prompt, 150)
                for rule in rules
                if isinstance(rule, Rule)
            ]

        await paged(interaction, "Rules", names, lines, empty="`/rules import` adds the first.")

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
        await import_file(interaction, Kind.RULE, file, name)

    @app_commands.command()
    @app_commands.autocomplete(name=completion.entries(Kind.RULE))
    async def delete(self, interaction: Interaction, name: str) -> None:
        """Delete a rule from this server's library. The sessions that have it on keep it.

        Args:
            name: The rule.
        """
        await ask_to_delete(interaction, Kind.RULE, name)


async def _report(interaction: Interaction, choices: Choices) -> None:
    subject = "This session's rules" if choices.session else "Rules for your new sessions here"
    names = some([plain(rule.name) for rule in choices.rules], separator=", ")
    await answer(interaction, f"{subject}: {names or 'none'}.", public=choices.session is not None)
