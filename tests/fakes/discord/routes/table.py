from collections.abc import Callable
from typing import NamedTuple


class Route(NamedTuple):
    method: str
    path: str
    handler: Callable  # takes a Call; returns the response's JSON, or None for a 204


ROUTES = {}


def route(method, path):
    def register(handler):
        ROUTES[handler.__name__] = Route(method, path, handler)
        return handler

    return register
