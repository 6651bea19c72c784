"""The one list of derived texts that a story lacks. It is read off the rows, so a crash loses none. All is pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.records import WHOLE, DerivedKind, DerivedText
from bot.story.cast.witnessing import ALL_KNOWING, Witness
from bot.story.prompt.chapter_tree import Node, chapter_tree, cost, due_folds, readable, unwritten
from bot.story.prompt.story import Story


@dataclass(frozen=True, slots=True)
class Job:
    """One derived text to write."""

    target: DerivedText
    witness: Witness  # it is made from the messages that they saw
    parts: Sequence[DerivedText] = ()  # or, for an overview, from these summaries

    @property
    def key(self) -> tuple[DerivedKind, int, int, str]:
        return self.target.kind, self.target.first, self.target.last, self.target.view

    @property
    def is_journal(self) -> bool:
        return self.target.kind is DerivedKind.JOURNAL


def job_for(node: Node, witness: Witness) -> Job:
    return Job(target=node.chapter, witness=witness, parts=[child.chapter for child in node.children])


def due_jobs(story: Story, summary_share: int, *, with_journal: bool) -> list[Job]:
    """What the whole story and its cast are missing, newest first, and then the overviews that would make room."""
    roots = chapter_tree(story.chapters)
    missing = [job_for(node, ALL_KNOWING) for node in unwritten(roots)]
    partial_witnesses = [witness for witness in story.witnesses.values() if witness.missed]
    # A chapter that has no summary may yet be split, so nothing else is made from it until it has one.
    summarised = {(summary.first, summary.last) for summary in story.chapters if summary.text is not None}

    further: list[Job] = []
    for witness in partial_witnesses:
        further += _summaries_in_own_view(story.as_known_to(witness), summary_share)
    if with_journal:
        for witness in [ALL_KNOWING, *partial_witnesses]:
            further += [Job(page, witness) for page in story.as_known_to(witness).journal if page.text is None]
    missing += {job.key: job for job in further if (job.target.first, job.target.last) in summarised}.values()

    missing.sort(key=lambda job: -job.target.last)
    return missing + [job_for(node, ALL_KNOWING) for node in due_folds(roots, summary_share)]


def _summaries_in_own_view(story: Story, summary_share: int) -> Iterator[Job]:
    """The summaries of what this witness saw only in part. Overviews are left out while they have room without."""
    roots = chapter_tree(story.chapters)
    needs_overviews = sum(map(cost, readable(roots))) > summary_share
    for node in unwritten(roots):
        if node.chapter.view != WHOLE and (needs_overviews or not node.chapter.is_overview):
            yield job_for(node, story.witness)
