"""Who has changed a story's past since its last reply, so that the new summaries count against their limit."""

from cachetools import LRUCache

from bot.records import WHOLE, DerivedKind, DerivedText, Session


class Editors:
    """Remembers, for each session, the member who last changed each message."""

    def __init__(self) -> None:
        self._members: LRUCache[str, dict[int, int]] = LRUCache(10_000)  # by session, and then by message

    def note(self, session: Session, message: int, member: int) -> None:
        members = self._members.setdefault(session.id, {})
        members.pop(message, None)  # so that the latest change comes last
        members[message] = member

    def forget(self, session: Session) -> None:
        """Forget a session's editors after a reply, so that a story which goes on waits for nobody's limit."""
        self._members.pop(session.id, None)

    def payer_of(self, session: Session, text: DerivedText) -> int | None:
        """Who last changed a chapter. Only its summary counts, since all else that is made from it waits for that."""
        if text.kind is not DerivedKind.CHAPTER or text.view != WHOLE:
            return None
        changes = reversed(self._members.get(session.id, {}).items())
        return next((member for message, member in changes if text.first <= message <= text.last), None)
