"""All that a story holds, as a value that can be given new message ids and stored in another session."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.records import (
    END,
    WHOLE,
    CastMember,
    DerivedKind,
    DerivedText,
    Message,
    MessageState,
    Pin,
    SceneMark,
    Session,
    Sheet,
    Strike,
)
from bot.storage.store import Transaction
from bot.story.cast.witnessing import witness_of
from bot.story.journal.lines import pack, unpack


@dataclass(frozen=True, slots=True)
class Contents:
    """A story's messages, and everything that refers to them by id."""

    cast: Sequence[CastMember]
    messages: Sequence[Message]
    derived: Sequence[DerivedText] = ()
    pins: Sequence[Pin] = ()
    sheets: Sequence[Sheet] = ()
    strikes: Sequence[Strike] = ()


async def read_contents(db: Transaction, session: Session, last: int = END) -> Contents:
    """The story up to that message, with nothing that came later. An editor's withheld wording stays behind."""
    derived = [text for text in await db.derived.of(session.id) if text.last < last]
    return Contents(
        cast=cast_at(session, last),
        messages=await db.messages.kept(session.id, last),
        derived=[text if text.is_edited else replace(text, editor=None, edited_text=None) for text in derived],
        pins=[pin for pin in await db.pins.of(session.id) if pin.since <= last],
        sheets=[sheet for sheet in await db.sheets.of(session.id) if sheet.since <= last],
        strikes=[strike for strike in await db.strikes.of(session.id) if strike.message <= last],
    )


def cast_at(session: Session, message: int) -> tuple[CastMember, ...]:
    """Those who had joined by that message. If all of them have been removed since, the first of the others."""
    return tuple(cast_member for cast_member in session.cast if cast_member.joined <= message) or session.cast[:1]


async def store_contents(db: Transaction, session: Session, contents: Contents) -> None:
    """Fill a session that has the contents' cast and nothing else."""
    moved = renumbered(contents, await db.messages.add_all(session.id, contents.messages))
    for cast_member in moved.cast:
        await db.cast.save(session.id, cast_member)
    await db.derived.save(session.id, moved.derived)
    await db.pins.add(session.id, session.channel, moved.pins)
    await db.sheets.save(session.id, moved.sheets)
    await db.strikes.add(session.id, moved.strikes)


def renumbered(contents: Contents, new_ids: Mapping[int, int]) -> Contents:
    """The contents with every reference to a message moved to its new id. The messages themselves are left alone."""
    ids = _Ids(new_ids)
    cast = [
        replace(member, joined=ids.at_or_after(member.joined)) if member.joined else member for member in contents.cast
    ]
    pins = {}
    for number, pin in enumerate(contents.pins):
        message = None if pin.message is None else new_ids[pin.message]
        pins[message or -number] = replace(pin, message=message, since=ids.at_or_before(pin.since))  # once a message
    strikes = [strike for strike in contents.strikes if strike.message in new_ids]
    return Contents(
        cast=cast,
        messages=contents.messages,
        derived=list(_renumbered_texts(contents, cast, ids)),
        pins=list(pins.values()),
        sheets=[replace(sheet, since=ids.at_or_before(sheet.since)) for sheet in contents.sheets],
        strikes=[replace(strike, message=new_ids[strike.message]) for strike in strikes],
    )


class _Ids:
    """Maps ids to new, consecutive ones, also those whose message has been deleted."""

    def __init__(self, new_ids: Mapping[int, int]) -> None:
        self.new = new_ids
        self._old = list(new_ids)
        self._first = next(iter(new_ids.values()), 1)

    def at_or_after(self, id: int) -> int:
        return self._first + bisect_left(self._old, id)

    def at_or_before(self, id: int) -> int:
        """0 if no message is that early."""
        count = bisect_right(self._old, id)
        return self._first + count - 1 if count else 0


def _renumbered_texts(contents: Contents, new_cast: Sequence[CastMember], ids: _Ids) -> Iterator[DerivedText]:
    """A view is named by ids, so it gets its new name from a character who has it. One that nobody has is dropped."""
    marks = [
        SceneMark(message.id, message.role, message.about, message.whisper_to)
        for message in contents.messages
        if message.state is MessageState.LIVE and (message.about, message.whisper_to) != (None, None)
    ]
    new_marks = [replace(mark, id=ids.new[mark.id]) for mark in marks]
    witnesses = [
        (witness_of(old, marks), witness_of(new, new_marks)) for old, new in zip(contents.cast, new_cast, strict=True)
    ]
    for text in contents.derived:
        if text.kind is DerivedKind.RECAP:
            yield text
            continue
        moved = replace(text, first=ids.at_or_after(text.first), last=ids.at_or_before(text.last))
        if moved.first > moved.last:
            continue
        if text.kind is DerivedKind.JOURNAL and text.text:
            lines = [line for line in unpack(text.text) if line.message in ids.new]
            moved = replace(moved, text=pack(replace(line, message=ids.new[line.message]) for line in lines))
        if text.view == WHOLE:
            yield moved
        elif text.text is not None:
            seen_by = [new for old, new in witnesses if old.view(text.first, text.last) == text.view]
            new_views = {witness.view(moved.first, moved.last) for witness in seen_by}
            yield from (replace(moved, view=view) for view in new_views if view)
