"""How much room a server's stories may take.

Only forks and imports are refused, since only they add much at once. Playing, exporting and deleting always work.
"""

from bot.errors import ThreadbardError
from bot.library.formats.limits import MB
from bot.library.formats.story_file import StoryFile
from bot.storage.store import Transaction

MAX_STORIES_BYTES = 500 * MB
BYTES_PER_ROW = 100  # what a message takes beside its text, indexes included


async def require_room(db: Transaction, incoming_bytes: int) -> None:
    """Refuse a story of that size if it would take the server past its quota."""
    used_bytes = await db.sessions.stored_bytes()
    if used_bytes + incoming_bytes > MAX_STORIES_BYTES:
        raise ThreadbardError(
            f"There is no room for this story: this server's stories take {used_bytes / MB:,.0f} MB of the "
            f"{MAX_STORIES_BYTES // MB:,} MB that they may, and it needs {incoming_bytes / MB:,.1f} MB. "
            "Export and delete some old sessions, and try again."
        )


async def size_of_session(db: Transaction, session_id: str, last_message: int) -> int:
    """About how many bytes a copy of a session takes, up to that message."""
    rows, text_bytes = await db.sessions.text_size(session_id, last_message)
    return text_bytes + rows * BYTES_PER_ROW


def size_of_file(story_file: StoryFile) -> int:
    """About how many bytes an imported story takes."""
    setup = story_file.model_dump_json(
        exclude={"lines": True, "portrait": True, "cast": {"__all__": {"portrait"}}}, exclude_defaults=True
    )
    text_bytes = sum(len(take.encode()) for line in story_file.lines for take in (line.text, *line.other_takes))
    portrait_bytes = len(story_file.portrait or b"") + sum(len(saved.portrait or b"") for saved in story_file.cast)
    return len(setup.encode()) + portrait_bytes + text_bytes + len(story_file.lines) * BYTES_PER_ROW
