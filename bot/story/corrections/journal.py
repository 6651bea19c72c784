"""Shows a story's journal, and lets members write their own text on a subject or strike out a line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.errors import ForbiddenError, NotFoundError, StaleError, ThreadbardError
from bot.library.formats.limits import MAX_SHEETS, MAX_STRIKES
from bot.llm.tokens import count_tokens
from bot.records import WHOLE, Actor, Anchor, DerivedKind, JournalLine, Seat, Session, Sheet
from bot.remedies import Remedy
from bot.settings import Settings
from bot.storage.store import Store, Transaction
from bot.story.background.refresh import Background
from bot.story.journal import entries
from bot.story.journal.entries import ListedLine
from bot.story.journal.lines import SUBJECT_LENGTH, pack, unpack
from bot.story.journal.strikes import strike_of, without_struck
from bot.story.journal.subjects import SHEET_SHARE, Subject, by_subject, subject_key
from bot.story.permissions import Rank, require_session
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.prompt.system import JOURNAL_TOKENS
from bot.story.summaries.summariser import Summariser
from bot.text import counted, excerpt, join_names

SHEET_LENGTH = 4000
MATCHES_SHOWN = 5  # when a member's words fit several lines


@dataclass(frozen=True, slots=True)
class JournalView:
    """All that a journal has, or has on the subjects that were asked for."""

    subjects: Sequence[Subject]  # those with a member's text first, and then those last heard of
    known_to: Mapping[JournalLine, tuple[str, ...]]  # for the lines that only some characters have
    status: str

    def remark(self, subject: Subject, line: JournalLine) -> str:
        """Who gets that line, if it is not for every prompt."""
        if subject.sheet and line.message <= subject.sheet.since:
            return "outranked"
        return f"as known to {join_names(self.known_to[line])}" if line in self.known_to else ""


@dataclass(frozen=True, slots=True)
class SheetDraft:
    """A subject that a member has begun to write on, with the sheet that it had then."""

    session: str
    subject: str
    earlier: Sheet | None

    @property
    def text(self) -> str:
        return self.earlier.text if self.earlier else ""

    def outcome(self, text: str) -> str:
        """What to tell the member who has saved that text."""
        if not text.strip():
            return f"The journal has no member's text on {self.subject} now."
        saved = f"Saved. That is how {self.subject} stands now, whatever the journal had before."
        room = int(JOURNAL_TOKENS * SHEET_SHARE)
        if count_tokens(text) > room:
            return f"{saved} A prompt has room for {room} tokens of it at most, so put first what matters most."
        return saved


class Journal:
    """Shows and corrects a story's journal.

    Anyone at the table may read it. A player writes on their own character, and those who run the story do the rest.
    """

    def __init__(
        self, settings: Settings, store: Store, loader: StoryLoader, summariser: Summariser, background: Background
    ) -> None:
        self._settings = settings
        self._store = store
        self._loader = loader
        self._summariser = summariser
        self._background = background

    async def show(self, actor: Actor, name: str = "") -> JournalView:
        """The subject of that name, or else all that have those words in theirs."""
        story = await self._read(actor)
        listed = _entries(story)
        subjects = by_subject((entry.line for entry in listed), story.sheets)
        key = subject_key(name)
        if key in subjects:
            found = [subjects[key]]
        else:
            found = [subject for other_key, subject in subjects.items() if key in other_key]
        if name and not found:
            raise NotFoundError(f"The journal has nothing on “{excerpt(name, SUBJECT_LENGTH)}”.", Remedy.SHOW_JOURNAL)
        found.sort(key=lambda subject: (not subject.sheet, -subject.lines[-1].message if subject.lines else 0))
        known_to = {entry.line: entry.known_to for entry in listed if entry.known_to}
        return JournalView(subjects=found, known_to=known_to, status=await self.status(story))

    async def anchors(self, actor: Actor, subject: Subject) -> dict[int, Anchor]:
        """Where the sources of a subject's lines are shown, by their ids."""
        async with self._store.transaction(actor.guild) as db:
            return await db.anchors.first_of_each({line.message for line in subject.lines})

    async def lines(self, actor: Actor, words: str) -> list[ListedLine]:
        """The lines that hold those words, newest first, to choose one from."""
        return entries.with_words(_entries(await self._read(actor)), words)[::-1]

    async def status(self, story: Story) -> str:
        """A sentence or two on how the journal stands, or why it is off."""
        subjects = by_subject(story.journal_lines, story.sheets)
        size = f"{counted(len(story.journal_lines), 'line')} on {counted(len(subjects), 'subject')}."
        unread = sum(page.text is None for page in story.journal)
        if not self._settings.journal:
            state = "The operator has switched it off, so the model adds no lines."
        elif not await self._summariser.keeps_journal(story.session):
            state = f"It is off, because {self._summariser.model(story.session)} is too small to keep one truthfully."
        elif not story.chapters:
            state = "The model begins it with the story's first chapter."
        elif unread:
            state = f"Still to be read: {counted(unread, 'chapter')}."
        else:
            return size
        return f"{size} {state}" if subjects else state

    async def draft(self, actor: Actor, subject: str) -> SheetDraft:
        """Begin to write on a subject, if the actor may."""
        subject = " ".join(subject.split())
        if not 0 < len(subject) <= SUBJECT_LENGTH:
            raise ThreadbardError(f"A subject needs a name of at most {SUBJECT_LENGTH} characters.")
        async with self._store.transaction(actor.guild) as db:
            session = await _require_right_to_write(db, actor, subject)
            earlier = _sheet_on(await db.sheets.of(session.id), subject)
        return SheetDraft(session=session.id, subject=earlier.subject if earlier else subject, earlier=earlier)

    async def write(self, actor: Actor, draft: SheetDraft, text: str, *, reworded: bool = False) -> None:
        """Say how the subject stands now, or with no text, take back what was said.

        A text that was `reworded` from the draft's may still hold the words of those who wrote that.
        """
        text = text.strip()
        if len(text) > SHEET_LENGTH:
            raise ThreadbardError(f"A text in the journal may have {SHEET_LENGTH:,} characters at most.")
        async with self._store.transaction(actor.guild) as db:
            session = await _require_right_to_write(db, actor, draft.subject)
            sheets = await db.sheets.of(session.id)
            if session.id != draft.session or _sheet_on(sheets, draft.subject) != draft.earlier:
                raise StaleError("That subject has changed meanwhile, so nothing was saved. Look at it again.")
            if text and not draft.earlier and len(sheets) >= MAX_SHEETS:
                raise ThreadbardError(f"Members can write on {MAX_SHEETS:,} subjects at most. Clear one to make room.")
            key = subject_key(draft.subject)
            await db.sheets.delete(session.id, key)
            if text:
                last = await db.messages.last(session.id)
                sheet = Sheet(key=key, subject=draft.subject, text=text, author=actor.id, since=last.id if last else 0)
                if reworded and draft.earlier:
                    sheet = replace(sheet, writers=tuple({draft.earlier.author, *draft.earlier.writers} - {actor.id}))
                await db.sheets.save(session.id, [sheet])
        await self._store.checkpoint(actor.guild)

    async def remove(self, actor: Actor, reference: str) -> ListedLine:
        """Strike out a line for every character. `reference` is its id, or words that only it holds."""
        async with self._store.transaction(actor.guild) as db:
            story = await self._loader.load(db, await require_session(db, actor, Rank.GAME_MASTER))
            found = entries.meant_by(_entries(story), reference)
            _require_one_line(found)
            if len(await db.strikes.of(story.session.id)) + len(found) > MAX_STRIKES:
                raise ThreadbardError(f"A story can have {MAX_STRIKES:,} lines struck out at most.")
            await _strike_out(db, story, [entry.line for entry in found])
        self._background.schedule(story.session)  # so that the next reply does not wait for recall to read its keys
        await self._store.checkpoint(actor.guild)
        return found[0]

    async def _read(self, actor: Actor) -> Story:
        async with self._store.transaction(actor.guild) as db:
            return await self._loader.load(db, await require_session(db, actor, Rank.GUEST))


def _entries(story: Story) -> list[ListedLine]:
    by_character = {}
    for character in story.setup.cast:
        witness = story.witnesses[character.id]
        if witness.missed:
            own_pages = [page for page in story.as_known_to(witness).journal if page.view != WHOLE]
            by_character[character.name] = [line for page in own_pages if page.text for line in unpack(page.text)]
    return entries.merged(story.journal_lines, by_character)


def _sheet_on(sheets: Sequence[Sheet], subject: str) -> Sheet | None:
    return next((sheet for sheet in sheets if sheet.key == subject_key(subject)), None)


async def _require_right_to_write(db: Transaction, actor: Actor, subject: str) -> Session:
    session = await require_session(db, actor, Rank.PLAYER)
    if await _is_played_by(db, session, actor.id, subject):
        return session
    try:
        return await require_session(db, actor, Rank.GAME_MASTER)
    except ForbiddenError:
        raise ForbiddenError("Only those who run this session can do that. You can write on whom you play.") from None


async def _is_played_by(db: Transaction, session: Session, member: int, subject: str) -> bool:
    """Whether the subject is a name that the member plays under, or a part of their name and of no other player's."""
    words = set(subject_key(subject).split())
    players = [player for player in (await db.players.of(session.id)).values() if player.seat is Seat.PLAYING]
    named = [player for player in players if subject_key(player.speaker) == subject_key(subject)]
    named = named or [player for player in players if words <= set(player.speaker.casefold().split())]
    if named:
        return [player.member for player in named] == [member]
    return await db.messages.proxy_author(session.id, subject) == member


def _require_one_line(found: Sequence[ListedLine]) -> None:
    if not found:
        raise NotFoundError("No line of the journal has those words.", Remedy.SHOW_JOURNAL)
    if not entries.read_alike(found):
        latest = "".join(f"\n{entry.id}  {excerpt(str(entry), 150)}" for entry in found[-MATCHES_SHOWN:])
        raise ThreadbardError(
            f"{len(found):,} lines have those words, so nothing was removed. Give more words, or a line's id:{latest}"
        )


async def _strike_out(db: Transaction, story: Story, lines: Sequence[JournalLine]) -> None:
    """Record the strikes, and take the lines out of every view of their chapters."""
    session = story.session.id
    pages = [page for page in story.derived if page.kind is DerivedKind.JOURNAL and page.text]
    pages = [page for page in pages if any(page.first <= line.message <= page.last for line in lines)]
    lines_by_page = {page: unpack(page.text or "") for page in pages}
    strikes = []
    for line in lines:
        # In its own view and the whole story's, other words are another fact. Elsewhere they may be this one.
        near = [others for page, others in lines_by_page.items() if line in others or page.view == WHOLE]
        strikes.append(strike_of(line, [other for others in near for other in others]))
    await db.strikes.add(session, strikes)
    kept = [replace(page, text=pack(without_struck(page, old, strikes))) for page, old in lines_by_page.items()]
    await db.derived.save(session, kept)
    await db.sessions.note_past_changed(session)  # recall has the lines as keys
