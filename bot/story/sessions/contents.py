"""All that a story holds, as a value that can be given new message ids and stored in another session."""

from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.records import (
    END,
    WHOLE,
    CastMember,
    DerivedKind,
    DerivedText,
    Message,
    Pin,
    SceneMark,
    Session,
    Sheet,
    Strike,
)
from bot.storage.partial import slices
from bot.storage.store import Store, Transaction
from bot.story.cast.witnessing import witness_of
from bot.story.journal.lines import pack, unpack
from bot.story.permissions import reload_session
from bot.tasks import in_file_thread


@dataclass(frozen=True, slots=True)
class Contents:
    """Everything that refers to a story's messages by id. The messages are many, and are copied apart, in slices."""

    cast: Sequence[CastMember]
    message_ids: Sequence[int]
    marks: Sequence[SceneMark]
    derived: Sequence[DerivedText] = ()
    pins: Sequence[Pin] = ()
    sheets: Sequence[Sheet] = ()
    strikes: Sequence[Strike] = ()


async def read_contents(db: Transaction, session: Session, last: int = END) -> Contents:
    """The story up to that message, with nothing that came later. An editor's withheld wording stays behind."""
    derived = [text for text in await db.derived.of(session.id) if text.last < last]
    return Contents(
        cast=cast_at(session, last),
        message_ids=await db.messages.kept_ids(session.id, last),
        marks=[mark for mark in await db.messages.marks(session.id) if mark.id <= last],
        derived=[text if text.is_edited else replace(text, editor=None, edited_text=None) for text in derived],
        pins=[pin for pin in await db.pins.of(session.id) if pin.since <= last],
        sheets=[sheet for sheet in await db.sheets.of(session.id) if sheet.since <= last],
        strikes=[strike for strike in await db.strikes.of(session.id) if strike.message <= last],
    )


def cast_at(session: Session, message: int) -> tuple[CastMember, ...]:
    """Those who had joined by that message. If all of them have been removed since, the first of the others."""
    return tuple(cast_member for cast_member in session.cast if cast_member.joined <= message) or session.cast[:1]


async def read_messages(db: Transaction, session: Session, contents: Contents) -> AsyncIterator[Sequence[Message]]:
    """The messages of contents that were read from the same snapshot."""
    for ids in slices(contents.message_ids):
        yield await db.messages.kept(session.id, ids[0], ids[-1])


async def in_slices(messages: Sequence[Message]) -> AsyncIterator[Sequence[Message]]:
    """Messages that are at hand, in the form that `read_messages` gives."""
    for part in slices(messages):
        yield part


async def store_messages(
    store: Store, session: Session, ids: Sequence[int], messages: AsyncIterable[Sequence[Message]]
) -> dict[int, int]:
    """Copy the messages of those ids into a partial session, and say which new id each has."""
    async with store.transaction(session.guild) as db:
        reserved = await db.messages.reserve_ids(len(ids))
    new_ids = dict(zip(ids, reserved, strict=True))
    async for part in messages:
        async with store.transaction(session.guild) as db:
            await db.messages.add_copies(session.id, part, new_ids)
    return new_ids


async def store_contents(
    store: Store, session: Session, contents: Contents, messages: AsyncIterable[Sequence[Message]]
) -> Session:
    """Fill a partial session that has the contents' cast and nothing else, and make it visible."""
    new_ids = await store_messages(store, session, contents.message_ids, messages)
    moved = await in_file_thread(renumbered, contents, new_ids)
    for texts in slices(moved.derived):
        async with store.transaction(session.guild) as db:
            await db.derived.save(session.id, texts)
    async with store.transaction(session.guild) as db:
        await db.partial.finish(session.id)
        for cast_member in moved.cast:
            await db.cast.save(session.id, cast_member)
        await db.pins.add(session.id, session.channel, moved.pins)
        await db.sheets.save(session.id, moved.sheets)
        await db.strikes.add(session.id, moved.strikes)
        return await reload_session(db, session)


def renumbered(contents: Contents, new_ids: Mapping[int, int]) -> Contents:
    """The contents with every reference to a message moved to its new id."""
    ids = _Ids(new_ids)
    cast = [
        replace(member, joined=ids.at_or_after(member.joined)) if member.joined else member for member in contents.cast
    ]
    marks = [replace(mark, id=new_ids[mark.id]) for mark in contents.marks]
    pins = {}
    for number, pin in enumerate(contents.pins):
        message = None if pin.message is None else new_ids[pin.message]
        pins[message or -number] = replace(pin, message=message, since=ids.at_or_before(pin.since))  # once a message
    strikes = [strike for strike in contents.strikes if strike.message in new_ids]
    return Contents(
        cast=cast,
        message_ids=list(new_ids.values()),
        marks=marks,
        derived=list(_renumbered_texts(contents, cast, marks, ids)),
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


def _renumbered_texts(
    contents: Contents, new_cast: Sequence[CastMember], new_marks: Sequence[SceneMark], ids: _Ids
) -> Iterator[DerivedText]:
    """The derived texts under the new ids.

    A view is named by ids, so it gets its new name from a character who has it. One that nobody has is dropped.
    """
    witnesses = [
        (witness_of(old, contents.marks), witness_of(new, new_marks))
        for old, new in zip(contents.cast, new_cast, strict=True)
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
