"""For tests of a cast: its characters, and what each of them would be sent."""

from bot.library.entries import Character
from bot.records import CastRole
from tests.story.game import ALICE, MIRA, actor

BRAM = Character(name="Bram", description="Bram forges coins.")
CORA = Character(name="Captain Cora", description="Cora spies for the duke.")
TELLER = Character(name="Teller", description="You tell the tale.", narrator=True)


class Table:
    """A session with a cast, which Alice runs."""

    def __init__(self, game, session):
        self.game, self.session = game, session
        self.lines = []  # the ids of the messages that show exits and entrances

    @classmethod
    async def of(cls, game, *others, first=MIRA, world=None):
        table = cls(game, await game.start(first, world))
        for character in others:
            await table.add(character)
        return table

    @property
    def owner(self):
        return actor(ALICE, self.session)

    async def show(self, text):
        self.lines.append(next(self.game.frontend.ids))
        return self.lines[-1]

    async def add(self, character, role=CastRole.REGULAR, intro=""):
        await self.game.add(character)
        await self.game.engine.cast.add(self.owner, character.name, self.show, role, intro)

    async def leave(self, name):
        await self.game.engine.cast.leave(self.owner, name, self.show)

    async def enter(self, name):
        await self.game.engine.cast.enter(self.owner, name, self.show)

    async def play(self, text, member=ALICE, **details):
        return await self.game.play(self.session, text, member, **details)

    async def story(self):
        return await self.game.engine.prompts.read(self.session)

    async def speakers(self, count):
        """Who wrote the last so many messages."""
        return [message.speaker for message in (await self.story()).messages[-count:]]

    async def request(self, name):
        [id] = [character.id for character in (await self.story()).setup.cast if character.name == name]
        return (await self.game.engine.prompts.build(self.session, speaker=id)).request

    async def prompt(self, name):
        return "\n".join(turn.text for turn in (await self.request(name)).turns)
