"""Lines of the story that a command makes, such as a roll or an exit."""

from collections.abc import Awaitable, Callable

from bot.records import Anchor, Message, Session
from bot.storage.store import Store

Show = Callable[[str], Awaitable[int]]  # posts a text in the session's thread, and gives the id of its message


async def show_line(store: Store, session: Session, line: Message, show: Show) -> None:
    """Post a line that has just been stored. If that fails, the line is taken out of the story again."""
    try:
        shown = await show(line.text)
    except Exception:
        async with store.transaction(session.guild) as db:
            await db.messages.delete(line.id)
        raise
    async with store.transaction(session.guild) as db:
        await db.anchors.add(line.id, [Anchor(shown, session.thread or 0)])
