"""What a character has witnessed, read off the transcript. Nothing of it is stored, so it cannot go stale."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.records import END, WHOLE, CastMember, CastRole, Pin, Role, SceneMark, Sheet

Span = tuple[int, int]  # the ids of a first and a last message


@dataclass(frozen=True, slots=True)
class Witness:
    """One character's part in a story. With no arguments it is that of a narrator, who knows everything."""

    missed: tuple[Span, ...] = ()  # the messages hidden from them, in order and without overlap
    absences: tuple[Span, ...] = ()  # the ids of each exit and of the entrance that ended it
    knows_all_carried: bool = True
    carried_as: int | None = None  # the id that stands for them in what was carried from an earlier session

    def __contains__(self, message: object) -> bool:
        """Whether they witnessed the message with that id."""
        assert isinstance(message, int)
        index = bisect_right(self.missed, (message, END))
        return index == 0 or self.missed[index - 1][1] < message

    @property
    def is_present(self) -> bool:
        return self.was_present_after(END - 1)

    def was_present_after(self, message: int) -> bool:
        """Whether they were in the scene between that message and the next."""
        return not any(exit <= message < entrance for exit, entrance in self.absences)

    def knows_pin(self, pin: Pin) -> bool:
        """A pin that a player typed is known to all. One made from a message is known as that message is."""
        if pin.message is not None:
            return pin.message in self
        return self._knows_carried(pin.witnesses)

    def knows_sheet(self, sheet: Sheet) -> bool:
        return self.was_present_after(sheet.since) and self._knows_carried(sheet.witnesses)

    def view(self, first: int, last: int) -> str | None:
        """Name what they saw of those messages: WHOLE, None for nothing, or else a digest of what they missed.

        Text that is derived for a character is stored under this name. So characters who saw the same share it, and
        when an exit is deleted or a whisper edited, what was written before no longer matches.
        """
        missed = self.missed_within(first, last)
        if not missed:
            return WHOLE
        if missed == ((first, last),):
            return None
        return hashlib.blake2b(repr(missed).encode(), digest_size=8).hexdigest()

    def missed_within(self, first: int, last: int) -> tuple[Span, ...]:
        start = bisect_left(self.missed, first, key=lambda span: span[1])
        stop = bisect_right(self.missed, last, key=lambda span: span[0])
        return tuple((max(span[0], first), min(span[1], last)) for span in self.missed[start:stop])

    def _knows_carried(self, witnesses: Sequence[int] | None) -> bool:
        return witnesses is None or self.knows_all_carried or self.carried_as in witnesses


ALL_KNOWING = Witness()
# Stands for any regular who may join later. They know what was said openly, and no whisper.
LATER_REGULAR = CastMember(id=-1, character=0, joined=END)


def witness_of(cast_member: CastMember, marks: Sequence[SceneMark]) -> Witness:
    """Work out what a character who is not a narrator has witnessed."""
    absences = _absences(cast_member, marks)
    hidden = [(exit + 1, entrance - 1) for exit, entrance in absences]
    hidden += [(mark.id, mark.id) for mark in marks if mark.whisper_to not in (None, cast_member.id)]
    return Witness(
        missed=_merged(hidden),
        absences=tuple(absences),
        knows_all_carried=False,
        carried_as=_carried_as(cast_member),
    )


def _absences(cast_member: CastMember, marks: Sequence[SceneMark]) -> list[Span]:
    absences = []
    if cast_member.role is CastRole.NEWCOMER:
        absences.append((-1, cast_member.joined))
    left_at = None
    for mark in marks:
        if mark.about != cast_member.id:
            continue
        if mark.role is Role.EXIT and left_at is None:
            left_at = mark.id
        elif mark.role is Role.ENTRANCE and left_at is not None:
            absences.append((left_at, mark.id))
            left_at = None
    if left_at is not None:
        absences.append((left_at, END))
    return absences


def _carried_as(cast_member: CastMember) -> int | None:
    if cast_member.role is CastRole.NEWCOMER:
        return None
    return LATER_REGULAR.id if cast_member.joined else cast_member.id


def _merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for first, last in sorted(span for span in spans if span[0] <= span[1]):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return tuple(merged)
