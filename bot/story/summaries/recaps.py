"""Tells what has happened, for a player who was away or for the session that follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import StaleError
from bot.llm.tokens import CHARACTERS_PER_TOKEN, clip_tokens, count_tokens
from bot.records import WHOLE, Actor, DerivedKind, DerivedText, Message, Sources
from bot.storage.store import Store, Transaction
from bot.story.cast.views import carried_view
from bot.story.cast.witnessing import LATER_REGULAR, witness_of
from bot.story.messages import FRAMING_TOKENS
from bot.story.permissions import Rank, reload_session, require_session
from bot.story.prompt.chapter_tree import chapter_tree, count_fitting, readable
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.story import Story
from bot.story.prompt.templates import templates
from bot.story.spending import Payer
from bot.story.summaries.requests import Material
from bot.story.summaries.summariser import Summariser

LONGEST_PART = 2  # no one text takes more than half of the material


@dataclass(frozen=True, slots=True)
class _RecentStory:
    """A story with as many of its last messages as a recap can take, live or not."""

    story: Story
    messages: Sequence[Message]
    capacity: int
    sources: Sources


class Recaps:
    """Writes recaps, from the messages where they fit and from summaries where they do not."""

    def __init__(self, store: Store, loader: StoryLoader, summariser: Summariser) -> None:
        self._store = store
        self._loader = loader
        self._summariser = summariser

    async def tell(self, actor: Actor, *, all_of_it: bool = False) -> str:
        """What has happened since the actor last posted, or in the whole story. Empty if nothing has."""
        async with self._store.transaction(actor.guild) as db:
            session = await require_session(db, actor, Rank.GUEST)
            after = 0 if all_of_it else await db.messages.last_by(session.id, actor.id)
        payer = Payer(session, actor.id)
        recent = await self._read(payer, after)
        material = _material(recent, recent.story, after)
        recap = await self._write(payer, recent, material, reader=_character_name(recent.story, actor.id))
        async with self._store.transaction(actor.guild) as db:
            await require_standing(db, recent.sources)
        return recap

    async def to_carry(self, payer: Payer) -> tuple[list[DerivedText], Sources]:
        """The recaps for the next session: one of the whole story, and one for each character who has missed some."""
        recent = await self._read(payer, after=0)
        story = recent.story
        whole = _material(recent, story)
        written = {whole: await self._write(payer, recent, whole)}
        if not written[whole]:
            return [], recent.sources
        recaps = {WHOLE: written[whole]}
        payer = replace(payer, member=None)  # it is one of their replies, however many recaps it takes
        for id, witness in story.witnesses.items():
            material = _material(recent, story.as_known_to(witness))
            if material not in written:
                written[material] = await self._write(payer, recent, material)
            if material != whole:
                recaps[carried_view(id)] = written[material]
        # No call is made for someone who may never join. They get a recap only if one of the cast saw the same.
        said_openly = _material(recent, story.as_known_to(witness_of(LATER_REGULAR, story.marks)))
        if said_openly != whole:
            recaps[carried_view(LATER_REGULAR.id)] = written.get(said_openly, "")
        writers = await self._writers(story)
        texts = [
            DerivedText(kind=DerivedKind.RECAP, first=0, last=0, text=text, view=view, writers=writers)
            for view, text in recaps.items()
        ]
        return texts, recent.sources

    async def _read(self, payer: Payer, after: int) -> _RecentStory:
        capacity = await self._summariser.capacity(payer)
        async with self._store.transaction(payer.session.guild) as db:
            story = await self._loader.load(db, await reload_session(db, payer.session))
            latest = await db.messages.latest(story.session.id, capacity // FRAMING_TOKENS + 1)
        return _RecentStory(
            story=story,
            messages=[message for message in latest if message.id > after],
            capacity=capacity,
            sources=story.sources(0, latest[-1].id if latest else 0),
        )

    async def _write(self, payer: Payer, recent: _RecentStory, material: Material, reader: str = "") -> str:
        """A recap of the material, for whoever plays `reader` if that is given."""
        if not material:
            return ""
        briefs = templates().briefs
        brief = briefs.players_recap.format(name=reader) if reader else briefs.recap
        clipped = [_clipped(part, recent.capacity // LONGEST_PART) for part in material]
        return await self._summariser.summarise(payer, brief, clipped)

    async def _writers(self, story: Story) -> tuple[int, ...]:
        """Everyone whose words a recap of the story may hold."""
        session = story.session
        async with self._store.transaction(session.guild) as db:
            writers = await db.messages.writers(session.id)
        return tuple(writers.union(*(text.writers for text in story.derived)))


async def require_standing(db: Transaction, sources: Sources) -> None:
    """Raise StaleError if a recap's messages were edited or deleted while it was being written."""
    if not await db.derived.stand(sources):
        raise StaleError("The story changed while its recap was being written, so nothing was changed. Try again.")


def _material(recent: _RecentStory, story: Story, after: int = 0) -> tuple[Message | str, ...]:
    """What the story's witness knows: the messages themselves if they fit, or else summaries for the older ones."""
    capacity = recent.capacity
    longest = capacity // LONGEST_PART

    def cost(text: str) -> int:
        return min(count_tokens(text[: longest * CHARACTERS_PER_TOKEN]), longest)

    earlier = [story.recap] if story.recap and not after else []
    messages = recent.messages
    if sum(message.tokens for message in messages) > capacity - sum(map(cost, earlier)):
        missed = [chapter for chapter in story.chapters if not after or _is_news(chapter, after)]
        earlier += [chapter.text or "" for chapter in readable(chapter_tree(missed))]
        messages = [message for message in messages if message.id >= story.session.live_from]
    messages = [message for message in messages if message.id in story.witness]
    summaries = earlier[len(earlier) - count_fitting(list(map(cost, earlier)), capacity // 2) :]
    shown = count_fitting([min(message.tokens, longest) for message in messages], capacity - sum(map(cost, summaries)))
    return (*summaries, *messages[len(messages) - shown :])


def _clipped(part: Message | str, tokens: int) -> Message | str:
    if isinstance(part, Message):
        return replace(part, text=clip_tokens(part.text, tokens))
    return clip_tokens(part, tokens)


def _character_name(story: Story, member: int) -> str:
    """Whom the member plays, or "" if they only read or run the story."""
    for player in story.players:
        if player.member == member and player.has_character and not player.is_game_master:
            return player.speaker
    return ""


def _is_news(summary: DerivedText, after: int) -> bool:
    """Whether a summary tells what came after that message. An overview must do so wholly, a chapter in part."""
    return (summary.first if summary.is_overview else summary.last) > after
