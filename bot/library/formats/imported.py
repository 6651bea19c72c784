"""What a file gives to the library."""

from dataclasses import dataclass

from bot.library.entries import Entry
from bot.records import Persona


@dataclass(frozen=True, slots=True)
class Imported:
    """A character, world or rule, and what to tell the member about its file."""

    entry: Entry
    portrait: bytes | None = None
    format: str = ""  # for people
    ignored: tuple[str, ...] = ()  # the file's features that Threadbard does not act on
    persona: Persona | None = None  # a Flower Engine character was written for a player
    alias: str = ""  # a Flower Engine id
