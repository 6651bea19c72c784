"""`/help`."""

import re

from discord import app_commands

ONE_SCREEN = 1400  # characters as they are shown


async def test_it_is_one_screen_whose_every_command_can_be_clicked(harness):
    text = (await harness.alice.slash(harness.hall, "help")).text

    ids = {command["name"]: command["id"] for command in harness.discord.commands[None]}
    commands = [each for each in harness.bot.tree.walk_commands() if isinstance(each, app_commands.Command)]
    mentions = {f"</{each.qualified_name}:{ids[each.qualified_name.split()[0]]}>" for each in commands}
    shown = re.findall(r"</[^>]+>", text)
    assert len(shown) > 20
    assert set(shown) <= mentions
    assert not re.search(r"`/\w", text)
    assert len(re.sub(r"<|:\d+>", "", text)) <= ONE_SCREEN
