"""Random play with a cast, checked against a separate account of who witnessed what. Markers are unique."""

import io
import itertools
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random

import pytest

from bot.errors import ThreadbardError
from bot.library.formats.archive.read import read_archive
from bot.library.formats.archive.write import write_archive
from bot.library.formats.zips import Zip
from bot.records import CastRole, Role
from tests.story.casts import BRAM, CORA, TELLER, Table
from tests.story.game import actor
from tests.story.long_stories import FILLER, is_journal, is_summary, markers, noted_lines

pytestmark = pytest.mark.settings(
    context_tokens=3000, embedding_model="openai/embedder", member_daily_replies=0, journal=True
)
STEPS = 70
NAMES = ("Mira", "Bram", "Captain Cora")


def witnessed(lines, name, is_newcomer):
    """The markers that a character has witnessed, worked out from the wording of an exported story alone."""
    known, is_present, listener = set(), not is_newcomer, None
    for line in lines:
        if line.text.startswith(f"{name} leaves"):
            is_present = False
        if line.text.startswith(f"{name} enters"):
            is_present = True
        if line.role is Role.PLAYER:
            whisper = re.match(r"\(whisper to (.*?)\)", line.text)
            listener = whisper and whisper[1]
        elif line.role is Role.CHARACTER:
            listener = line.speaker if "secretly" in line.text else None
        if is_present and (listener in (None, name) or line.role not in (Role.PLAYER, Role.CHARACTER)):
            known |= markers(line.text)
    return known


@dataclass
class Account:
    """A table, and what the test knows of it."""

    table: Table
    newcomer: str = ""
    carried: dict = field(default_factory=dict)  # by name: the markers from the session before
    posts: list = field(default_factory=list)


class Players:
    def __init__(self, game, model, seed):
        self.game, self.random = game, Random(seed)
        self.accounts = []
        self.sent = []  # since the last check: each reply's speaker, and the markers in its prompt
        self._numbers = itertools.count()
        model.respond = self._respond

    def _respond(self, call):
        if is_journal(call):
            return noted_lines(call)
        if is_summary(call):
            return " ".join(["Alice and Mira:", *sorted(markers(call.prompt))])
        self.sent.append((re.search(r"You play (.*?) in", call.prompt)[1], markers(call.prompt)))
        is_secret = "only by the one who whispered" in call.messages[-1]["content"]
        return f"The garnet is {self._marker()}{' secretly' * is_secret}. {FILLER}"

    def _marker(self):
        return f"zq{next(self._numbers)}"

    def _words(self):
        name = self.random.choice(NAMES)
        opening = self.random.choice(["", "", f"{name}, ", f"(whisper to {name}) "])
        return f"{opening}The garnet is {self._marker()}. {FILLER * self.random.choice((1, 3, 6))}"

    async def step(self):
        moves = [*[self.post] * 10, self.move, self.move, self.move, self.edit, self.delete, self.compact, self.pin]
        if self.random.random() < 0.12:
            moves = [self.fork, self.carry, self.export_and_import, self.restart, self.join]
        with suppress(ThreadbardError):  # a move that does not apply is refused
            await self.random.choice(moves)(self.accounts[-1])
        await self.game.engine.replies.idle(self.accounts[-1].table.session)

    async def post(self, account):
        answers = self.random.choice([None, *account.posts[-5:]])
        account.posts.append(await self.game.post(account.table.session, self._words(), answers=answers))

    async def move(self, account):
        await self.random.choice([account.table.leave, account.table.enter, account.table.enter])(
            self.random.choice(NAMES)
        )

    async def edit(self, account):
        if account.posts:
            await self.game.engine.edits.edit(1, self.random.choice(account.posts), self._words())

    async def delete(self, account):
        # The line that tells of a newcomer's joining stays: the account above has no other sign of it.
        if shown := account.posts + account.table.lines[3:]:
            await self.game.engine.deletions.delete(1, [self.random.choice(shown)])

    async def compact(self, account):
        await self.game.engine.background.compact(account.table.owner)

    async def pin(self, account):
        if account.posts:
            await self.game.engine.pins.pin_message(account.table.owner, self.random.choice(account.posts))

    async def join(self, account):
        await account.table.add(CORA, CastRole.NEWCOMER)
        account.table.lines.pop()
        account.newcomer = CORA.name

    async def fork(self, account):
        reference = self.random.choice([None, *account.posts[-3:]])
        await self._go_on(account, await self.game.engine.transfer.fork(account.table.owner, reference))

    async def carry(self, account):
        carried = {name: await self.known(account, name) for name in await self.cast(account)}
        fresh = await self.game.engine.sessions.fresh(account.table.owner, carry=True)
        await self._go_on(replace(account, newcomer="", carried=carried), fresh)

    async def export_and_import(self, account):
        story_file = await self.game.engine.transfer.export(account.table.owner)
        archive = Zip(io.BytesIO(write_archive(story_file, range(len(story_file.lines)))))
        await self._go_on(account, await self.game.engine.transfer.import_story(actor(), read_archive(archive)))

    async def restart(self, account):
        await self.game.restart()

    async def _go_on(self, account, session):
        self.accounts.append(replace(account, table=Table(self.game, await self.game.enter(session)), posts=[]))

    async def cast(self, account):
        return [character.name for character in (await account.table.story()).setup.cast if not character.is_narrator]

    async def known(self, account, name):
        lines = (await self.game.engine.transfer.export(account.table.owner)).lines
        return witnessed(lines, name, name == account.newcomer) | account.carried.get(name, set())

    async def check_nothing_leaks(self, account):
        for name in await self.cast(account):
            sent = [found for speaker, found in self.sent if speaker == name]
            assert markers(await account.table.prompt(name)).union(*sent) <= await self.known(account, name)
        self.sent = []

    async def check_nothing_is_lost(self, account):
        """The summariser keeps every marker, so all that a character witnessed is somewhere in what they are given."""
        self.game.engine.background.schedule(account.table.session)
        await self.game.settled(account.table.session)
        story = await account.table.story()
        for character in story.setup.cast:
            if not character.is_narrator:
                theirs = story.witnessed_by(character)
                expected = await self.known(replace(account, carried={}), character.name)
                live = markers(" ".join(message.text for message in theirs.messages))
                summarised = markers(" ".join(chapter.text for chapter in theirs.chapters if not chapter.is_overview))
                noted = markers(" ".join(line.fact for line in theirs.journal_lines))
                assert live | summarised == live | noted == expected


@pytest.mark.parametrize("seed", range(4))
async def test_a_character_knows_all_that_they_witnessed_and_nothing_else(game, model, seed):
    players = Players(game, model, seed)
    table = await Table.of(game, BRAM, *[TELLER] * (seed % 2))
    table.lines = [0, 0, 0]
    players.accounts.append(Account(table))

    for _ in range(STEPS):
        await players.step()
        await players.check_nothing_leaks(players.accounts[-1])  # while summaries are still on their way

    for account in players.accounts:
        await players.check_nothing_is_lost(account)
        await players.check_nothing_leaks(account)
    assert any(is_journal(call) for call in model.calls)
    assert not [notice for notice in game.frontend.notices if "Something went wrong" in str(notice)]


async def test_what_was_witnessed_long_ago_is_recalled_for_its_witness_alone(game, model):
    model.respond = lambda call: "Alice and Mira walked." if is_summary(call) else "Hm."
    table = await Table.of(game, BRAM)
    await table.leave("Bram")
    await table.play("I bury the lantern under the quince.")
    await table.enter("Bram")
    for day in range(8):
        await table.play(f"Day {day}. {FILLER}")
    await game.engine.background.compact(table.owner)
    await game.settled(table.session)

    await table.play("Where did I bury the lantern?")

    assert "quince" in await table.prompt("Mira")
    assert "quince" not in await table.prompt("Bram")
