"""Random play, with all that is derived checked against the transcript after each move. Markers are unique."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import pytest

from bot.errors import ThreadbardError
from bot.records import ReplyKind, Session
from bot.story.frontend import Withdrawn
from bot.story.messages import ReplyVersion
from bot.story.privacy import OfMember
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, CAROL, actor
from tests.story.long_stories import (
    FILLER,
    SMALL,
    assert_sound,
    echo,
    is_journal,
    is_summary,
    markers,
    noted_lines,
    prompt,
    story,
)

pytestmark = [SMALL, pytest.mark.settings(journal=True)]
STEPS = 90


@dataclass
class Table:
    session: Session
    carried: set = field(default_factory=set)  # copies from the session before, which only erasure reaches
    posts: list = field(default_factory=list)
    purges: list = field(default_factory=list)
    struck: set = field(default_factory=set)


class Players:
    def __init__(self, game, model, seed):
        self.game, self.random = game, Random(seed)
        self.tables = []
        self.authors = {}  # of each marker in a post
        self.erased = set()
        self.sent = set()  # for a reply, since the last check
        self.failing = False
        self._numbers = itertools.count()
        model.respond = self._respond
        game.frontend.part_length = 60

    def _respond(self, call):
        if self.failing:
            return Reply(fault="bad_key")
        if is_journal(call):
            return noted_lines(call)
        if is_summary(call):
            return f"{echo(call)} {FILLER[: len(call.prompt) // 20]}"
        self.sent |= markers(call.prompt)
        return " ".join(f"{self._marker():<9} is what Mira says as she polishes the mugs again." for _ in range(3))

    def _marker(self):
        return f"zq{next(self._numbers)}"

    def _words(self, member):
        self.authors[marker := self._marker()] = member
        return f"The garnet is {marker}. {f'{FILLER} ' * self.random.choice((0, 1, 3, 8))}"

    async def step(self):
        moves = [*[self.post] * 9, self.edit, self.edit, self.delete, self.delete, self.purge, self.restore, self.go]
        moves += [self.reroll, self.reroll, self.switch_take, self.undo, self.redo, self.edit_reply, self.fail]
        moves += [self.compact, self.compact, self.pin, self.pin]
        moves += [*[self.edit_summary] * 4, self.rewrite_summary, self.strike]
        if self.random.random() < 0.08:
            moves = [self.fork, self.fork, self.carry, self.carry, self.erase, self.restart]
        table = self.random.choice(self.tables[-2:])
        self.owner = actor(ALICE, table.session, moderator=True)
        with suppress(ThreadbardError):  # a move that does not apply is refused
            await self.random.choice(moves)(table)
        await self.game.engine.replies.idle(table.session)
        self.failing = False
        return table

    async def post(self, table):
        member = self.random.choice((ALICE, ALICE, BOB, CAROL))
        answers = self.random.choice([None, None, *self._shown(table)[:1]])
        table.posts.append((await self.game.post(table.session, self._words(member), member, answers=answers), member))

    async def fail(self, table):
        self.failing = True
        await self.post(table)

    async def edit(self, table):
        for post, member in self._some(table.posts, 1):
            await self.game.engine.edits.edit(table.session.guild, post, self._words(member))

    async def delete(self, table):
        await self.game.engine.deletions.delete(table.session.guild, self._some(self._shown(table), 1))

    async def purge(self, table):
        doomed = self._some(self._shown(table), 6)
        table.purges += await self.game.engine.deletions.delete(table.session.guild, doomed, restorable=True)

    async def restore(self, table):
        for purge in self._some(table.purges, 1):
            await self.game.engine.deletions.restore(self.owner, purge.session, purge.batch)

    async def go(self, table):
        await self.game.engine.replies.go(self.owner)

    async def reroll(self, table):
        task = self.random.choice((ReplyKind.REROLL, ReplyKind.REROLL, ReplyKind.CONTINUE))
        await self.game.engine.replies.rewrite(self.owner, task, await self._stamp(table))

    async def switch_take(self, table):
        await self.game.engine.takes.switch(self.owner, await self._stamp(table), 1)

    async def undo(self, table):
        await self.game.engine.takes.undo(self.owner, await self._stamp(table))

    async def redo(self, table):
        for notice in [notice for notice in self.game.frontend.notices if isinstance(notice, Withdrawn)][-1:]:
            await self.game.engine.takes.redo(self.owner, notice.message)

    async def edit_reply(self, table):
        for anchor in self._some(list(self.game.frontend.shown), 1):
            takes = self.game.engine.takes
            await takes.edit(self.owner, await takes.editable(self.owner, anchor), self._marker())

    async def compact(self, table):
        await self.game.engine.background.compact(self.owner)

    async def edit_summary(self, table):
        for summary in self._some(await self.game.engine.summaries.listed(self.owner), 1):
            await self.game.engine.summaries.edit(self.owner, summary, f"Edited. {summary.stored.text}")

    async def rewrite_summary(self, table):
        for summary in self._some(await self.game.engine.summaries.listed(self.owner), 1):
            await self.game.engine.summaries.rewrite(self.owner, summary)

    async def strike(self, table):
        for entry in self._some(await self.game.engine.journal.lines(self.owner, ""), 1):
            await self.game.engine.journal.remove(self.owner, entry.id)
            table.struck.add(entry.line.fact)

    async def pin(self, table):
        for anchor in self._some(self._shown(table), 1):
            await self.game.engine.pins.pin_message(self.owner, anchor)

    async def fork(self, table):
        fork = await self.game.engine.transfer.fork(self.owner, *self._some(self._shown(table), 1))
        self.tables.append(Table(await self.game.enter(fork), set(table.carried)))

    async def carry(self, table):
        known = await self.known(table)
        fresh = await self.game.engine.sessions.fresh(self.owner, carry=True)
        self.tables.append(Table(await self.game.enter(fresh), known))

    async def erase(self, table):
        member = self.random.choice((BOB, CAROL))
        await self.game.engine.privacy.erase(table.session.guild, OfMember(member))
        self.erased |= {marker for marker, author in self.authors.items() if author == member}

    async def restart(self, table):
        await self.game.restart()

    async def known(self, table):
        return markers(" ".join(await self.game.transcript(table.session))) | table.carried

    async def derived(self, table):
        session, engine = table.session, self.game.engine
        now, reader = await story(self.game, session), actor(ALICE, session)
        found = await engine.inspection.search(reader, "garnet mugs")
        found += (await engine.inspection.info(reader)).recalled
        texts = [await prompt(self.game, session), now.session.title, now.recap]
        texts += [chapter.text or "" for chapter in now.chapters]
        texts += [str(item) for item in (*now.journal_lines, *now.pins, *found)]
        texts += map(str, await engine.summaries.listed(actor(CAROL, session)))  # she has edited none
        assert not table.struck & {line.fact for line in now.journal_lines}
        return markers(" ".join(texts))

    async def check(self, table):
        derived = await self.derived(table) | self.sent
        self.sent = set()
        assert derived <= await self.known(table)
        assert not derived & self.erased

    def _some(self, items, count):
        return self.random.sample(items, min(count, len(items)))

    def _shown(self, table):
        return [post for post, _ in table.posts] + [id for id in self.game.frontend.shown if id > table.session.thread]

    async def _stamp(self, table):
        messages = (await self.game.engine.sessions.preview(table.session)).messages
        return ReplyVersion.of(messages[-1]) if messages else ReplyVersion(0, 0, 0)


@pytest.mark.parametrize("seed", range(3))
async def test_nothing_derived_outlives_its_text_and_every_request_is_sound(game, model, monkeypatch, seed):
    monkeypatch.setattr("bot.story.background.jobs.RETRY_SECONDS", ())
    players = Players(game, model, seed)
    players.tables.append(Table(await game.start()))
    for _ in range(STEPS):
        await players.check(await players.step())  # while summaries and vectors are still on their way
    for table in players.tables:
        await game.settled(table.session)
        await players.check(table)

    for call in model.calls:
        assert_sound(call, game.settings.context_tokens)
    assert any("Summary: zq" in call.messages[0]["content"] for call in model.calls)
    assert any("garnet:\n- is zq" in call.prompt for call in model.calls)
    assert any("Edited." in call.messages[0]["content"] for call in model.calls)
    assert not [notice for notice in game.frontend.notices if "Something went wrong" in str(notice)]
