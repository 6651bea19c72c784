"""Whether a post gets a reply, and whose typing that reply waits for."""

from collections.abc import Mapping, Sequence

from bot.memory.keywords.languages import language_of
from bot.records import Mode, Player, Seat, Session
from bot.storage.store import Transaction
from bot.story.cast.characters import CastCharacter, named_in
from bot.story.replies.rounds import current_round

RECENT_MESSAGES = 10


async def wants_reply(
    db: Transaction, session: Session, cast: Sequence[CastCharacter], text: str, *, is_to_cast: bool
) -> bool:
    """Whether a post that has just been stored gets a reply now. One that `is_to_cast` mentions or answers them."""
    match session.mode:
        case Mode.ALWAYS:
            return True
        case Mode.CALLED:
            return is_to_cast or await _names_cast(db, session, cast, text)
        case Mode.ROUNDS:
            return not (await current_round(db, session)).awaited


async def company(db: Transaction, session: Session, players: Mapping[int, Player]) -> list[int]:
    """The players whose typing a reply waits for: all of them if several have posted lately, or else none."""
    if len(players) < 2:
        return []
    recent = await db.messages.latest(session.id, RECENT_MESSAGES)
    if len({message.author for message in recent if message.role.is_post}) < 2:
        return []
    return [player.member for player in players.values() if player.seat is Seat.PLAYING]


async def _names_cast(db: Transaction, session: Session, cast: Sequence[CastCharacter], text: str) -> bool:
    latest = await db.messages.latest(session.id, RECENT_MESSAGES)
    language = language_of(" ".join(message.text for message in reversed(latest)))
    return bool(named_in(cast, text, language))
