"""What a session's thread is called."""

from bot.records import Session
from bot.story.prompt.loaded_setup import LoadedSetup
from bot.story.titles import display_title
from bot.text import excerpt
from cogs.delivery.limits import THREAD_NAME_LENGTH


def thread_name(session: Session, setup: LoadedSetup) -> str:
    return excerpt(display_title(session, setup), THREAD_NAME_LENGTH)
