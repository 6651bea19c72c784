"""How a reply begins: one transaction chooses the speaker, reserves the reply's place, and reads the story."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ThreadbardError
from bot.records import NO_CHARACTER, Anchor, Message, MessageState, ReplyKind, Role, Session, Sources
from bot.remedies import Remedy
from bot.storage.store import Transaction
from bot.story.cast.characters import CastCharacter, by_name
from bot.story.cast.speakers import choose_speakers, whisper_to_answer
from bot.story.messages import ReplyVersion, new_message
from bot.story.permissions import reload_session
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.replies.state import ReplyRequest
from bot.text import join_names


class NoSpeakerError(ThreadbardError):
    """Nobody of the cast can give that reply."""


@dataclass(frozen=True, slots=True)
class Beginning:
    """A reply that has its place in the story, and all that it is written from."""

    kind: ReplyKind
    story: Story  # whole, up to the reply
    speaker: CastCharacter
    message: Message  # still blank, or as it was before the reroll or continuation
    anchors: Sequence[Anchor] = ()
    next_speakers: Sequence[int] = ()  # the cast members who answer the same posts afterwards

    @property
    def reads_before(self) -> int:
        """The id at which its story ends. A continuation also reads the reply itself."""
        return _reads_before(self.message, self.kind)

    @property
    def sources(self) -> Sources:
        return self.story.sources(0, self.message.id - 1)


async def begin(db: Transaction, loader: StoryLoader, session: Session, request: ReplyRequest) -> Beginning | None:
    """Begin a reply and open its draft. None if there is nothing to answer or rewrite any more."""
    last = await db.messages.last(session.id)
    if request.kind is ReplyKind.ANSWER:
        beginning = await _begin_answer(db, loader, await _with_live(db, session, last), request)
    elif last and ReplyVersion.of(last) == request.version:
        answered = await db.messages.last(session.id, before=last.id)
        beginning = await _begin_rewrite(db, loader, await _with_live(db, session, answered or last), request, last)
    else:
        return None
    if beginning:
        await db.drafts.open(session.id, beginning.message.id, beginning.kind)
    return beginning


def _reads_before(reply: Message, kind: ReplyKind) -> int:
    return reply.id + 1 if kind is ReplyKind.CONTINUE else reply.id


async def _with_live(db: Transaction, session: Session, message: Message | None) -> Session:
    """The session with that message in its prompt. It is in a chapter if all that came after it has been deleted."""
    if not message or message.id >= session.live_from:
        return session
    await db.derived.reopen(session.id, message.id)
    return await reload_session(db, session)


async def _begin_answer(
    db: Transaction, loader: StoryLoader, session: Session, request: ReplyRequest
) -> Beginning | None:
    """Begin a new reply. It gets its row at once, so that it stands after exactly the messages that it reads."""
    story = await loader.load(db, session)
    speakers = _speakers(story, request)
    if not speakers:
        return None
    speaker, *next_speakers = speakers
    whisper = whisper_to_answer(speaker, story.witnessed_by(speaker).messages)
    blank = new_message(Role.CHARACTER, speaker.card.name, "", state=MessageState.WRITING)
    if whisper:
        blank = replace(blank, whisper_to=whisper.whisper_to)
    return Beginning(
        kind=ReplyKind.ANSWER,
        story=story,
        speaker=speaker,
        message=await db.messages.add(session.id, blank),
        next_speakers=[character.id for character in next_speakers],
    )


async def _begin_rewrite(
    db: Transaction, loader: StoryLoader, session: Session, request: ReplyRequest, reply: Message
) -> Beginning | None:
    """Begin a reroll or continuation. It keeps its speaker, unless a lone character has replaced them."""
    story = await loader.load(db, session, before=_reads_before(reply, request.kind))
    speaker = by_name(story.setup.cast, reply.speaker)
    if not speaker and story.has_had_cast:
        raise NoSpeakerError(f"{reply.speaker} is no longer in the cast, so their reply cannot be written again.")
    if not speaker and request.kind is ReplyKind.CONTINUE:
        return await _begin_answer(db, loader, session, request)  # they go on in a reply of their own
    return Beginning(
        kind=request.kind,
        story=story,
        speaker=speaker or story.setup.speaker,
        message=reply,
        anchors=await db.anchors.of(reply.id, session.thread),
    )


def _speakers(story: Story, request: ReplyRequest) -> list[CastCharacter]:
    """Who answers, in order: the one who was asked for, or else those who are still due and those who are called."""
    present = {character.id: character for character in story.present}
    if request.speaker is not None:
        ids = [request.speaker]
    else:
        ids = list(story.session.speakers_due) if request.is_follow_up or not story.unanswered else []
        ids = [id for id in ids if id in present]
        if story.unanswered:
            chosen = choose_speakers(story.present, story.messages, story.unanswered, story.answered)
            ids += [character.id for character in chosen]
    if request.explicit and request.speaker is None and not ids:  # there are no posts, or nobody heard them
        ids = [character.id for character in choose_speakers(story.present, story.messages, (), {})]
    speakers = [present[id] for id in dict.fromkeys(ids) if id in present]
    if not speakers and (request.explicit or story.unanswered):
        raise _why_nobody_answers(story)
    return speakers


def _why_nobody_answers(story: Story) -> NoSpeakerError:
    names = join_names([character.name for character in story.present])
    if not names:
        return NoSpeakerError("Nobody of the cast is in the scene, so nobody answers.", Remedy.ENTER_SCENE)
    if any(post.whisper_to == NO_CHARACTER for post in story.unanswered):
        return NoSpeakerError(f"That whisper names nobody of the cast, so nobody heard it. In the scene: {names}.")
    return NoSpeakerError(f"That character is out of the scene. In the scene: {names}.", Remedy.ENTER_SCENE)
