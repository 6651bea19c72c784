"""What to change in discord.py so that it talks to the fake. A bot's own interpreter imports this too."""

import yarl
from discord import Asset, Client
from discord.gateway import DiscordWebSocket
from discord.http import Route


async def _identify_at_once(*_, **__):
    """discord.py would wait five seconds before every identification but the first."""


def redirections(url):
    return [
        (Route, "BASE", f"{url}/api/v10"),  # webhooks and interactions go by it as well
        (Asset, "BASE", url),
        (DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(url).with_scheme("ws") / "gateway"),
        (Client, "before_identify_hook", _identify_at_once),
    ]
