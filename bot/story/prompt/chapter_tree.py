"""How chapters and overviews nest, and which of them to show, make or fold. All of it is pure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.records import DerivedKind, DerivedText, Message

FOLD = 4  # summaries that go into one overview


@dataclass(frozen=True, slots=True)
class Node:
    """A chapter, or an overview with the summaries that it is made from."""

    chapter: DerivedText
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it. What an overview is made from comes before it."""
        for child in self.children:
            yield from child.walk()
        yield self


def chapter_tree(chapters: Sequence[DerivedText]) -> list[Node]:
    """The outermost summaries, oldest first."""
    roots: list[Node] = []
    enclosing: list[Node] = []
    for chapter in sorted(chapters, key=lambda text: (text.first, -text.last, not text.is_overview)):
        while enclosing and not (enclosing[-1].chapter.is_overview and chapter.last <= enclosing[-1].chapter.last):
            enclosing.pop()
        node = Node(chapter)
        if enclosing:
            enclosing[-1].children.append(node)
        else:
            roots.append(node)
        enclosing.append(node)
    return roots


def readable(nodes: Sequence[Node]) -> list[DerivedText]:
    """The story in the fewest summaries. While an overview is withheld, what still stands of its sources stands in."""
    summaries = []
    for node in nodes:
        if node.chapter.text:
            summaries.append(node.chapter)
        else:
            summaries += readable(node.children)
    return summaries


def cost(chapter: DerivedText) -> int:
    """The tokens that a summary takes as a paragraph of the prompt."""
    return chapter.tokens + 1


def unwritten(roots: Sequence[Node]) -> list[Node]:
    """What lacks a summary and has all its sources, newest first."""
    nodes = [node for root in roots for node in root.walk() if node.chapter.text is None]
    return [node for node in reversed(nodes) if all(child.chapter.text is not None for child in node.children)]


def due_folds(roots: Sequence[Node], share: int) -> list[Node]:
    """The overviews to write next, when the summaries have outgrown their share. No two overlap.

    They take the oldest of the least condensed neighbours. Always taking the very oldest would rewrite the story's
    beginning over and over, and wear its facts away. What has no summary yet is left out, as it may never get one.
    """
    excess = sum(map(cost, readable(roots))) - share
    if excess <= 0:
        return []
    candidates = list(roots[:-1] if len(roots) > 2 else roots)
    sizes = [sum(1 for _ in node.walk()) for node in candidates]
    folds: list[Node] = []
    taken: set[int] = set()
    for run in sorted(_written_runs(candidates), key=lambda run: sum(sizes[index] for index in run)):
        if excess > 0 and taken.isdisjoint(run):
            taken.update(run)
            sources = [candidates[index] for index in run]
            overview = DerivedText(
                kind=DerivedKind.OVERVIEW, first=sources[0].chapter.first, last=sources[-1].chapter.last
            )
            folds.append(Node(overview, sources))
            excess -= sum(cost(node.chapter) for node in sources)
    return folds


def _written_runs(nodes: Sequence[Node]) -> list[range]:
    """The indexes of neighbours that all have a summary: FOLD in a row, or else as many as there are."""
    written = {index for index, node in enumerate(nodes) if node.chapter.text is not None}
    for width in range(FOLD, 1, -1):
        runs = [range(start, start + width) for start in range(len(nodes))]
        runs = [run for run in runs if written.issuperset(run)]
        if runs:
            return runs
    return []


def divide(messages: Sequence[Message], first: int, size: int) -> list[DerivedText]:
    """Chapters from id `first` to the last message, of about equal length and within `size` tokens."""
    total = sum(message.tokens for message in messages)
    limit = min(size, 1.15 * total / max(math.ceil(total / size), 1))
    chapters: list[DerivedText] = []
    tokens = 0
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        tokens += message.tokens
        if following is None or tokens + following.tokens > limit:
            chapters.append(DerivedText(kind=DerivedKind.CHAPTER, first=first, last=message.id))
            first, tokens = message.id + 1, 0
    return chapters


def count_fitting(costs: Sequence[int], room: float) -> int:
    """How many of the last items fit in the room, given what each costs."""
    for count, cost in enumerate(reversed(costs)):
        room -= cost
        if room < 0:
            return count
    return len(costs)
