"""A Discord on loopback sockets, for the real discord.py to run against. It refuses what Discord refuses.

    async with FakeDiscord() as discord:
        server = discord.server()
        hall = server.channel("hall")
        alice, mod = server.member("Alice"), server.member("Mod", manage_threads=True)

        async with discord.running(client):  # or, in a process of its own: tests.fakes.process
            await alice.slash(hall, "session new", character="Mira")
            thread = hall.threads[0]
            post = await alice.say(thread, "Hello")
            await discord.until(lambda: "Reroll" in thread.last.buttons)
            assert (thread.last.name, thread.last.text, thread.last.pings) == ("Mira", "Well met.", set())

            opened = await alice.click(thread.last, "Edit")
            await alice.submit(opened, {"Reply": "Go away."})

            asked = await mod.slash(thread, "session delete")
            assert asked.ephemeral and "3 messages" in asked.text
            await mod.click(asked, "Confirm")

        await alice.delete(post)  # the bot is offline, and never hears of it
        assert not discord.refused

Making a server, channel or member is a plain call. Whatever happens is awaited, and returns once the bot has
received the event; an interaction returns once it is answered and no longer "thinking". What Discord would not let
a member do raises `Refused`.

    member.py    what a person can do
    server.py    channels, members, permissions; the bot's removal and return
    objects.py   what is on screen
    fake.py      waiting, outages, failing and held calls, the record of calls
    routes/      the API; a route goes by the name of its function

The rules come from Discord's API documentation and from users' reports, and are not checked against the live service.
"""

from .errors import Refused, Unanswered
from .fake import FakeDiscord
from .member import Member
from .objects import Channel, File, Interaction, Message, Thread
from .ratelimits import RATE_LIMITS, WEBHOOK_CAP
from .server import Server

__all__ = [
    "RATE_LIMITS",
    "WEBHOOK_CAP",
    "Channel",
    "FakeDiscord",
    "File",
    "Interaction",
    "Member",
    "Message",
    "Refused",
    "Server",
    "Thread",
    "Unanswered",
]
