"""What a session's thread is called."""

from bot.records import Session
from bot.story.prompt.context import LoadedSetup
from bot.text import excerpt
from cogs.delivery.limits import THREAD_NAME_LENGTH


def thread_name(session: Session, setup: LoadedSetup) -> str:
    """The session's title, or its character and world until it has one."""
    if session.title:
        return session.title
    name = setup.character.name
    if setup.world:
        name += f" · {setup.world.name}"
    return excerpt(name, THREAD_NAME_LENGTH)
