"""Has the pictures of a post described, once the post itself is stored."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import LimitError, ThreadbardError
from bot.library.formats import limits
from bot.library.formats.pictures import jpeg_for_model, unreadable_picture
from bot.locks import LockPerKey
from bot.records import Message, Session, Sources
from bot.storage.attachments import AttachmentState
from bot.storage.store import Store
from bot.story.frontend import Frontend, PictureUnseen
from bot.story.replies.state import ReplyStates
from bot.story.spending import Payer, Spending
from bot.story.transcript.attachments import Attachment, save_with_attachments, with_labels
from bot.story.transcript.describer import Describer
from bot.story.transcript.on_change import OnChange
from bot.tasks import Tasks, in_file_thread

log = logging.getLogger(__name__)

MOST_PICTURES = 4  # of one post
WAIT_SECONDS = 15.0  # for which a reply waits for descriptions; a later one is there for the next reply
DOWNLOADS_AT_ONCE = 4  # in the whole bot, which bounds the memory that they take

NO_MODEL = "No model here can see pictures. The operator can set THREADBARD_VISION_MODEL."
TOO_MANY = f"Only the first {MOST_PICTURES} pictures of a post are looked at."


@dataclass(frozen=True, slots=True)
class _Picture:
    """A picture that no model has been shown yet."""

    id: int | None  # its stored attachment's, which a proxy's copy keeps
    file: Attachment


class Pictures:
    """Describes pictures in the background. Whatever goes wrong, the post stays, with the files' names."""

    def __init__(
        self,
        store: Store,
        frontend: Frontend,
        describer: Describer,
        spending: Spending,
        reply_states: ReplyStates,
        on_change: OnChange,
    ) -> None:
        self._store = store
        self._frontend = frontend
        self._describer = describer
        self._spending = spending
        self._reply_states = reply_states
        self._on_change = on_change
        self._tasks = Tasks()
        self._post_locks: LockPerKey[tuple[int, int]] = LockPerKey()  # by server and message
        self._downloads = asyncio.Semaphore(DOWNLOADS_AT_ONCE)

    def start(self, session: Session, post: Message, attachments: Sequence[Attachment]) -> None:
        """Describe those of a stored post's pictures that are new, and have replies wait a little for that."""
        files = [attachment for attachment in attachments if attachment.is_picture]
        if not files or not session.thread:
            return
        thread, hold = session.thread, files[0].key  # not the post's id, whose hold ends when a proxy deletes it
        self._reply_states.hold(thread, hold, WAIT_SECONDS)
        task = self._tasks.start(self._describe_post(session, post, files))
        task.add_done_callback(lambda _: self._reply_states.release(thread, [hold]))

    async def idle(self) -> None:
        await self._tasks.wait()

    async def close(self) -> None:
        await self._tasks.close()

    async def _describe_post(self, session: Session, post: Message, files: Sequence[Attachment]) -> None:
        """Describe a post's pictures. A proxy's copy waits for its original, and does those that were missed."""
        async with self._post_locks[session.guild, post.id]:
            pictures = await self._new_pictures(session, post, files[:MOST_PICTURES])
            if not pictures:
                return
            model = await self._describer.model(session)
            if not model:
                await self._tell_of_no_model(session, post, pictures)
                return
            try:
                await self._spending.check(session.guild, post.author)
            except LimitError:  # the reply tells the member of the limit
                return
            # All the pictures of a post count as one of its member's replies.
            payers = [Payer(session, post.author)] + [Payer(session) for _ in pictures[1:]]
            failures = await asyncio.gather(
                *(self._describe(payer, model, post, picture) for payer, picture in zip(payers, pictures, strict=True))
            )
        reason = next(filter(None, failures), TOO_MANY if len(files) > MOST_PICTURES else "")
        if reason:
            await self._frontend.notify(session, PictureUnseen(post.speaker, reason))

    async def _new_pictures(self, session: Session, post: Message, files: Sequence[Attachment]) -> list[_Picture]:
        async with self._store.transaction(session.guild) as db:
            stored = await db.attachments.of(post.id)
        ids = {each.key: each.id for each in stored if each.state is AttachmentState.NEW}
        return [_Picture(id=ids[file.key], file=file) for file in files if file.key in ids]

    async def _tell_of_no_model(self, session: Session, post: Message, pictures: Sequence[_Picture]) -> None:
        """Tell the poster that no model can see pictures, once in each session."""
        async with self._store.transaction(session.guild) as db:
            was_told = await db.attachments.has_unseen(session.id, post.author)
            await db.attachments.set_state([picture.id for picture in pictures], AttachmentState.UNSEEN)
        if not was_told:
            await self._frontend.notify(session, PictureUnseen(post.speaker, NO_MODEL))

    async def _describe(self, payer: Payer, model: str, post: Message, picture: _Picture) -> str:
        """Describe one picture. Returns why that failed, if its poster should be told."""
        session = payer.session
        try:
            jpeg = await self._fetch(picture.file)
        except ThreadbardError as error:
            return str(error) if await self._claim(session, post, picture) else ""
        if jpeg is None:
            log.warning("A picture in session %s could not be fetched.", session.id)
            return ""
        if not await self._claim(session, post, picture):
            return ""
        try:
            description = await self._describer.describe(payer, model, jpeg)
        except ThreadbardError as error:
            return str(error)
        await self._save(session, post, picture, description)
        return ""

    async def _fetch(self, file: Attachment) -> bytes | None:
        """The picture as a model takes it. Raises BadFileError for one that is too large or unreadable."""
        if file.size > limits.MAX_PICTURE_BYTES:
            raise unreadable_picture()
        async with self._downloads:
            data = await file.read()
            return None if data is None else await in_file_thread(jpeg_for_model, data)

    async def _claim(self, session: Session, post: Message, picture: _Picture) -> bool:
        """Use up the picture's one try. False if it has been removed, deleted or erased meanwhile."""
        async with self._store.transaction(session.guild) as db:
            await db.attachments.set_state([picture.id], AttachmentState.TRIED)
            return any(each.id == picture.id for each in await db.attachments.of(post.id))

    async def _save(self, known: Session, post: Message, picture: _Picture, description: str) -> None:
        """Put a description into its post. A running reply is finished first, or it would have to start over."""
        async with self._store.transaction(known.guild) as db:
            session = await db.sessions.get(known.id)  # it may have moved to another thread meanwhile
        if not session:
            return
        state = self._reply_states.of(session)
        async with state.reply_lock, self._store.transaction(session.guild) as db:
            stored = await db.attachments.of(post.id)
            described = next((each for each in stored if each.id == picture.id), None)
            if not described:
                return
            # An edit or a copy that keeps the picture renews its revision. Any other change leaves it undescribed.
            sources = Sources(session=session.id, first=post.id, last=post.id, revision=described.revision)
            current = await db.messages.get(session.id, post.id)
            if not current or not await db.derived.stand(sources):
                return
            text = with_labels(current.text, stored)
            stored[stored.index(described)] = replace(described, description=description)
            await save_with_attachments(db, current, text, stored)
        await self._on_change.follow_up(session)
