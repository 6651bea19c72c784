"""What `/fresh` takes into the next session. Each character goes on knowing just what they knew."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.records import CastMember, CastRole, DerivedText, Pin, Role, Session, Sheet
from bot.storage.store import Transaction
from bot.story.cast.witnessing import LATER_REGULAR, Witness, witness_of
from bot.story.prompt.story import Story
from bot.story.sessions.cast import scene_line


def founding_cast(session: Session) -> tuple[CastMember, ...]:
    """The session's cast as it begins the next one, where nobody is a newcomer."""
    cast = []
    for cast_member in session.cast:
        role = CastRole.REGULAR if cast_member.role is CastRole.NEWCOMER else cast_member.role
        cast.append(replace(cast_member, role=role, joined=0))
    return tuple(cast)


async def carry(db: Transaction, old: Story, new: Session, recaps: Sequence[DerivedText]) -> None:
    """Give the new session the recaps, pins and sheets of the old story. Who was out of the scene stays out."""
    witnesses = old.witnesses | {LATER_REGULAR.id: witness_of(LATER_REGULAR, old.marks)}
    await db.derived.save(new.id, recaps)
    await db.pins.add(new.id, new.channel, [_carried_pin(pin, witnesses) for pin in old.pins if not pin.channel_wide])
    await db.sheets.save(new.id, [_carried_sheet(sheet, witnesses) for sheet in old.sheets])
    for character in old.setup.cast:
        if not old.witnesses[character.id].is_present:
            await db.messages.add(new.id, scene_line(character, Role.EXIT))


def _carried_pin(pin: Pin, witnesses: Mapping[int, Witness]) -> Pin:
    """A pin that held a message now holds its text, and so has to name who knows it."""
    if pin.message is None and pin.witnesses is None:
        return replace(pin, since=0)
    knowers = tuple(id for id, witness in witnesses.items() if witness.knows_pin(pin))
    return replace(pin, message=None, since=0, witnesses=knowers)


def _carried_sheet(sheet: Sheet, witnesses: Mapping[int, Witness]) -> Sheet:
    knowers = tuple(id for id, witness in witnesses.items() if witness.knows_sheet(sheet))
    return replace(sheet, since=0, witnesses=knowers)
