"""A session's secret: what its owner and game masters tell the narrator, and keep from everyone else."""

from bot.errors import ForbiddenError, ThreadbardError
from bot.llm.tokens import count_tokens
from bot.records import Actor, Secret, Session
from bot.sentences import sentences
from bot.storage.store import Store, Transaction
from bot.story.permissions import Rank, require_session, runs_story
from bot.story.prompt.loader import StoryLoader
from bot.story.prompt.window import Windows

SECRET_LENGTH = 4000
WINDOW_SHARE = 0.15


class Secrets:
    """Reads and sets secrets. No error of its own repeats any of one."""

    def __init__(self, store: Store, loader: StoryLoader, windows: Windows) -> None:
        self._store = store
        self._loader = loader
        self._windows = windows

    async def read(self, actor: Actor) -> str:
        """The secret of the actor's session, or "" if it has none."""
        async with self._store.transaction(actor.guild) as db:
            return await readable_secret(db, await _require_own_story(db, actor), actor.id)

    async def set(self, actor: Actor, text: str) -> str | None:
        """Replace the secret; a blank text removes it. Returns the name of the character who is told, if any is."""
        text = text.strip()
        limit = int(await self._windows.here(actor) * WINDOW_SHARE)
        async with self._store.transaction(actor.guild) as db:
            session = await _require_own_story(db, actor)
            _check_length(text, limit)
            if text:
                writers = {actor.id, *_earlier_writers(await db.secrets.of(session.id), text)}
                await db.secrets.save(session.id, Secret(text=text, author=actor.id, writers=tuple(writers)))
            else:
                await db.secrets.delete(session.id)
            told = (await self._loader.load_setup(db, session)).told_secret
        await self._store.checkpoint(actor.guild)
        return told.name if told else None


async def readable_secret(db: Transaction, session: Session, member: int) -> str:
    """The session's secret if that member may read it, and otherwise ""."""
    secret = await db.secrets.of(session.id)
    if secret and await runs_story(db, session, member):
        return secret.text
    return ""


async def _require_own_story(db: Transaction, actor: Actor) -> Session:
    session = await require_session(db, actor, Rank.GUEST)
    if not await runs_story(db, session, actor.id):
        raise ForbiddenError("Only this session's owner or a game master can do that.")
    return session


def _check_length(text: str, token_limit: int) -> None:
    if len(text) > SECRET_LENGTH:
        raise ThreadbardError(f"A secret can have {SECRET_LENGTH:,} characters. Shorten this one.")
    tokens = count_tokens(text)
    if tokens > token_limit:
        raise ThreadbardError(
            f"With this model a secret can take {token_limit:,} tokens, and this one takes {tokens:,}. Shorten it."
        )


def _earlier_writers(old: Secret | None, new_text: str) -> tuple[int, ...]:
    """Those whose erasure must still reach the secret, because one of its sentences has been kept."""
    if old and set(sentences(old.text)) & set(sentences(new_text)):
        return old.writers
    return ()
