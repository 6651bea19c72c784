"""A story's summaries as members are shown them: named, numbered and newest first. All of it is pure."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.records import WHOLE, DerivedKind, DerivedText, Sources
from bot.story.cast.views import carried_view
from bot.story.cast.witnessing import ALL_KNOWING, Witness
from bot.story.prompt.chapter_tree import Node, chapter_tree
from bot.story.prompt.story import Story
from bot.text import join_names

RECAP_NUMBER = "0"  # it comes before the first chapter


@dataclass(frozen=True, slots=True)
class Summary:
    """A chapter's summary, an overview or a carried recap, as one member was shown it."""

    stored: DerivedText  # without another member's withheld edit
    number: str  # of its chapters, such as "12" or "1-4"
    known_to: tuple[str, ...]  # the characters who read it, if it is not the whole story's
    sources: Sources

    @property
    def key(self) -> tuple[DerivedKind, int, int, str]:
        return self.stored.kind, self.stored.first, self.stored.last, self.stored.view

    @property
    def title(self) -> str:
        if self.stored.kind is DerivedKind.RECAP:
            title = "Recap of the session before"
        elif self.stored.is_overview:
            title = f"Overview of chapters {self.number}"
        else:
            title = f"Chapter {self.number}"
        if self.known_to:
            title += f", as known to {join_names(self.known_to)}"
        return title

    @property
    def withheld_edit(self) -> str | None:
        """The member's own wording, if the model no longer reads it because its sources have changed."""
        return None if self.stored.is_edited else self.stored.edited_text

    @property
    def text_to_edit(self) -> str:
        """What an edit starts from."""
        return self.withheld_edit or self.stored.text or ""


def summaries_in_use(story: Story, member: int) -> list[Summary]:
    """What the model reads, or will once it is written, and any other that holds a withheld edit by the member."""
    withheld = [text for text in story.derived if text.editor == member and not text.is_edited]
    found = [(text, _reader_of(story, text)) for text in withheld]
    for name, witness in _readers(story):
        known = story.as_known_to(witness)
        found += [(text, name) for text in _outermost(chapter_tree(known.chapters))]
        found += [(text, name) for text in _recap(known)]
    return _listed(story, member, found)


def chapters_between(story: Story, member: int, first: int, last: int) -> list[Summary]:
    """The whole story's chapters that hold any of those messages, also where an overview stands for them."""
    chapters = [text for text in story.chapters if not text.is_overview and text.first <= last and first <= text.last]
    return _listed(story, member, [(text, "") for text in chapters])


def witness_for(story: Story, text: DerivedText) -> Witness | None:
    """Someone who saw just the messages that a chapter or overview is made from, if anyone still did."""
    for _, witness in _readers(story):
        if witness.view(text.first, text.last) == text.view:
            return witness
    return None


def _readers(story: Story) -> list[tuple[str, Witness]]:
    """The whole story, which has no name, and then each of a cast."""
    readers = [("", ALL_KNOWING)]
    if story.has_had_cast:
        readers += [(character.name, story.witnesses[character.id]) for character in story.setup.cast]
    return readers


def _reader_of(story: Story, text: DerivedText) -> str:
    names = [name for name, witness in _readers(story) if witness.view(text.first, text.last) == text.view]
    return names[0] if names else "nobody now"


def _outermost(nodes: Sequence[Node]) -> Iterator[DerivedText]:
    """Like `readable`, but with the chapters that await their summary."""
    for node in nodes:
        if node.chapter.text or not node.chapter.is_overview:
            yield node.chapter
        else:
            yield from _outermost(node.children)


def _recap(story: Story) -> list[DerivedText]:
    """The recap that the story's witness reads, if there is one."""
    if not story.recap:
        return []
    recaps = {text.view: text for text in story.derived if text.kind is DerivedKind.RECAP}
    return [recaps.get(carried_view(story.witness.carried_as or 0)) or recaps[WHOLE]]


def _listed(story: Story, member: int, found: Sequence[tuple[DerivedText, str]]) -> list[Summary]:
    """Each text once, with the names of its readers."""
    readers: dict[DerivedText, list[str]] = {}
    for text, name in found:
        readers.setdefault(text, []).append(name)
    chapter_ends = [chapter.last for chapter in story.chapters if not chapter.is_overview]
    summaries = [
        Summary(
            stored=_as_shown_to(member, text),
            number=_number(text, chapter_ends),
            known_to=() if "" in names else tuple(dict.fromkeys(names)),
            sources=story.sources(text.first, text.last),
        )
        for text, names in readers.items()
    ]
    return sorted(summaries, key=lambda summary: (-summary.stored.last, -summary.stored.first, summary.known_to))


def _as_shown_to(member: int, text: DerivedText) -> DerivedText:
    if text.is_edited or text.editor in (None, member):
        return text
    return replace(text, editor=None, edited_text=None)


def _number(text: DerivedText, chapter_ends: Sequence[int]) -> str:
    if text.kind is DerivedKind.RECAP:
        return RECAP_NUMBER
    last = bisect_right(chapter_ends, text.last)
    if text.is_overview:
        return f"{bisect_left(chapter_ends, text.first) + 1}-{last}"
    return str(last)
