"""Plays on the real engine, with no front end."""

from contextlib import AsyncExitStack

from bot.cli.wiring import open_engine
from bot.library.entries import Character
from bot.library.formats.read import Imported
from bot.records import Actor, Scope, Thread
from bot.story.sessions.lifecycle import SessionOptions
from bot.story.transcript.incoming_post import Post
from tests.fakes.frontend import FakeFrontend

SCOPE = Scope(guild=1, channel=2)
ALICE, BOB, CAROL = 11, 12, 13
NAMES = {ALICE: "Alice", BOB: "Bob", CAROL: "Carol"}
MIRA = Character(name="Mira", description="{{char}} keeps the inn.", greetings=("Well met, {{user}}.",))


def actor(member=ALICE, session=None, scope=SCOPE, **rights):
    return Actor(member, NAMES[member], session.scope if session else scope, session and session.thread, **rights)


class Game:
    def __init__(self, settings):
        self.settings = settings
        self.frontend = FakeFrontend()
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        self.engine = await self._stack.enter_async_context(open_engine(self.settings, self.frontend))
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def restart(self, **settings):
        await self.__aexit__()
        self.settings = self.settings.model_copy(update=settings)
        await self.__aenter__()

    async def add(self, entry, author=ALICE, scope=SCOPE):
        await self.engine.library_editor.add(actor(author, scope=scope, admin=True), Imported(entry), overwrite=True)

    async def start(self, character=MIRA, world=None, owner=ALICE, scope=SCOPE, **options):
        for entry in filter(None, (character, world)):
            await self.add(entry, owner, scope)
        options = SessionOptions(character and character.name, world and world.name, **options)
        return await self.enter(await self.engine.sessions.new(actor(owner, scope=scope), options))

    async def enter(self, session, thread=None):
        session = await self.engine.threads.enter(session, Thread(thread or next(self.frontend.ids), session.id))
        await self.engine.replies.present(session)
        return session

    async def post(self, session, text, member=ALICE, **details):
        """Returns the post's id, without waiting for the reply."""
        post = Post(next(self.frontend.ids), session.thread, member, NAMES[member], text, **details)
        await self.engine.posts.receive(session.guild, post)
        return post.id

    async def play(self, session, text, member=ALICE, **details):
        """A post, its reply, and the background work that follows."""
        id = await self.post(session, text, member, **details)
        await self.settled(session)
        return id

    async def settled(self, session):
        await self.engine.replies.idle(session)
        await self.engine.background.idle(session)

    async def transcript(self, session):
        story_file = await self.engine.transfer.export(actor(ALICE, session, moderator=True), session.id)
        return [line.text for line in story_file.lines]
