"""For tests of the journal and of corrections: a model that notes who has the key, and a story with chapters."""

import re

from tests.story.game import ALICE, actor
from tests.story.long_stories import adopt, chat, compact, echo, is_journal, noted_lines, story, travel


def keeping(call):
    """Notes every marker, and every "NAME takes the key"."""
    if not is_journal(call):
        return echo(call)
    holders = re.findall(r"^(\d+)\. .*?(\w+) takes the key", call.prompt, re.MULTILINE)
    return "\n".join([noted_lines(call), *(f"key | is held by {name} | {number}" for number, name in holders)])


def journal_calls(model):
    return list(filter(is_journal, model.calls))


async def chapter(game, session, *posts, member=ALICE):
    """Play those posts, and make a chapter that holds them. Returns their ids."""
    ids = [await game.play(session, post, member) for post in posts]
    await travel(game, session, 4)
    await compact(game, session)
    await game.settled(session)
    return ids


async def imported(game, chapters, length=30, **fields):
    """An imported story. Every so many of its lines has a marker, from zq0 on."""
    said = {number * length: f"The garnet is zq{number}." for number in range(chapters)}
    await game.start()
    return await adopt(game, chat(chapters * length + 20, said, **fields))


async def facts(game, session):
    return [line.fact for line in (await story(game, session)).journal_lines]


async def listed(game, session, member=ALICE):
    return await game.engine.summaries.listed(actor(member, session))


async def edit(game, session, text, place=0, member=ALICE):
    editor = actor(member, session, moderator=True)
    await game.engine.summaries.edit(editor, (await listed(game, session, member))[place], text)


async def write(game, session, subject, text, member=ALICE, *, reworded=False, **rights):
    writer = actor(member, session, **rights)
    await game.engine.journal.write(writer, await game.engine.journal.draft(writer, subject), text, reworded=reworded)
