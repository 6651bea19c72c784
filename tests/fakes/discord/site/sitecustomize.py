"""Runs first in every Python that `tests.fakes.process` starts: no way out but loopback, and Discord is the fake.

The guard sees what Python's sockets do. It does not see native code that opens its own.
"""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::"}
LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}
BLOCKED_LOG = os.environ["FAKE_BLOCKED_LOG"]


def guard(event, arguments):
    if event in LOOKUPS:
        host = arguments[0]
    elif event in SENDS and isinstance(arguments[1], tuple):  # any other address is a Unix socket's
        host = arguments[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host not in LOCAL:
        with open(BLOCKED_LOG, "a") as log:  # noqa: PTH123  (pathlib would add to the start-up time under test)
            print(host, file=log)
        raise ConnectionRefusedError(f"Tests keep to loopback, so {host} is out of reach.")


class RedirectingLoader(SourceFileLoader):
    """Waits for the program's own import of discord.py, so a command that needs none pays for none."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        spec = PathFinder.find_spec(name) if name == "discord" else None
        if spec:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        super().exec_module(module)
        from discord_redirect import redirections

        for owner, name, value in redirections(os.environ["FAKE_DISCORD_URL"]):
            setattr(owner, name, value)


sys.addaudithook(guard)
sys.meta_path.insert(0, RedirectingLoader)
