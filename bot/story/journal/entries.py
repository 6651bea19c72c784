"""The journal's lines as members read them: those of the whole story, and those that only some characters have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.records import JournalLine
from bot.story.journal.strikes import line_id


@dataclass(frozen=True, slots=True)
class ListedLine:
    """A line, and whose it is."""

    line: JournalLine
    known_to: tuple[str, ...] = ()  # empty if the whole story's journal has it

    @property
    def id(self) -> str:
        return line_id(self.line)

    def __str__(self) -> str:
        return f"{self.line.subject}: {self.line.fact}"


def merged(whole: Iterable[JournalLine], by_character: Mapping[str, Iterable[JournalLine]]) -> list[ListedLine]:
    """Each line once, in story order."""
    known_to: dict[JournalLine, tuple[str, ...]] = dict.fromkeys(whole, ())
    for name, lines in by_character.items():
        for line in lines:
            if known_to.get(line) != ():
                known_to[line] = (*known_to.get(line, ()), name)
    return sorted((ListedLine(line, names) for line, names in known_to.items()), key=lambda entry: entry.line.message)


def with_words(entries: Sequence[ListedLine], words: str) -> list[ListedLine]:
    """The lines that hold those words in a row, or if none does, in any order. Letter case does not count."""
    wanted = words.replace("|", " ").casefold().split()
    phrase = " ".join(wanted)
    texts = [(entry, str(entry).casefold()) for entry in entries]
    in_a_row = [entry for entry, text in texts if phrase in text]
    return in_a_row or [entry for entry, text in texts if all(word in text for word in wanted)]


def meant_by(entries: Sequence[ListedLine], reference: str) -> list[ListedLine]:
    """The line with that id, or else the lines that read just so, or else those that hold its words."""
    wanted = reference.strip(" .|").casefold()
    if not wanted:
        return []
    found = with_words(entries, wanted)
    if not found:
        return [entry for entry in entries if entry.id == wanted]
    exact = [entry for entry in found if wanted in (_folded(entry.line.fact), _folded(str(entry)))]
    return exact or found


def read_alike(entries: Sequence[ListedLine]) -> bool:
    """Whether they are all the same words, or one message's fact as several characters have it."""
    if len({_folded(str(entry)) for entry in entries}) == 1:
        return True
    origins = {(entry.line.subject.casefold(), entry.line.message) for entry in entries}
    return len(origins) == 1 and len({entry.known_to for entry in entries}) == len(entries)


def _folded(text: str) -> str:
    return text.strip(" .").casefold()
