"""How the journal is kept: what it costs, when it is written, and what reaches a prompt."""

import json
import sqlite3
from contextlib import closing

import pytest

from bot.library.formats.read import read_story_file
from bot.library.formats.write import StoryFileFormat, write_story_file
from bot.library.formats.zips import pack
from tests.fakes.model import Reply
from tests.storage.disk import database
from tests.storage.first_schema.write import FOLDER
from tests.story.game import ALICE, Game, actor
from tests.story.journals import chapter, edit, facts, imported, journal_calls, keeping, listed, write
from tests.story.long_stories import SMALL, adopt, is_journal, last_reply, markers, prompt, story, summaries

pytestmark = [SMALL, pytest.mark.settings(journal=True)]


@pytest.fixture(autouse=True)
def keeper(model, monkeypatch):
    monkeypatch.setattr("bot.story.background.jobs.RETRY_SECONDS", ())
    model.respond = keeping


async def status(game, session):
    return await game.engine.journal.status(await story(game, session))


async def test_it_costs_one_call_a_chapter_which_reads_only_that_chapters_messages(game, model):
    session = await game.start()
    await chapter(game, session, "The garnet is zq1.")
    await chapter(game, session, "The garnet is zq2.")
    await game.play(session, "What of the garnet?")

    assert [markers(call.prompt) for call in journal_calls(model)] == [{"zq1"}, {"zq2"}]
    assert len(summaries(model)) == 2
    assert await status(game, session) == "2 lines on 1 subject."
    statement = await game.engine.spending.usage_report(actor(admin=True))
    words_sent = sum(len(call.prompt.split()) for call in model.calls)
    assert sum(usage.prompt_tokens for usage in statement.today if usage.model == "openai/fake") == words_sent


async def test_the_requests_sample_line_never_enters_a_story_that_has_its_names(game, model):
    answer = "1. Ada | Ada gave Bo her lamp and nine shillings. | 1\nAda | Ada met Bo. | 1"
    model.respond = lambda call: answer if is_journal(call) else keeping(call)
    session = await game.start()
    await chapter(game, session, "Ada meets Bo.")
    assert [line.fact for line in (await story(game, session)).journal_lines] == ["Ada met Bo."]


async def test_its_lines_leave_all_but_the_last_turn_of_a_prompt_as_it_is(game):
    await game.restart(journal=False)
    session = await game.start()
    await chapter(game, session, "Bram takes the key.")
    await game.play(session, "Who has the key?")
    *start, last = (await game.engine.prompts.build(session)).request.turns
    assert "switched it off" in await status(game, session)

    await game.restart(journal=True)
    game.engine.background.schedule(session)
    await game.settled(session)
    await write(game, session, "Alice", "Has 12 hit points.")
    *new_start, new_last = (await game.engine.prompts.build(session)).request.turns

    assert new_start == start
    assert "12 hit points" in new_last.text
    assert "12 hit points" not in last.text


async def test_deleting_the_return_of_the_key_brings_its_earlier_holder_back(game, model):
    session = await game.start()
    await chapter(game, session, "Bram takes the key.")
    [returned] = await chapter(game, session, "She gives it back, and Cora takes the key.")
    await game.play(session, "Who has the key?")
    assert "key:\n- is held by Bram\n- is held by Cora]" in last_reply(model).prompt

    await game.engine.deletions.delete(session.guild, [returned])
    await game.play(session, "Who has the key now?")

    assert "key:\n- is held by Bram]" in last_reply(model).prompt
    assert "Cora" not in last_reply(model).prompt
    assert await facts(game, session) == ["is held by Bram"]


async def test_an_import_is_read_newest_first(game, model):
    session = await imported(game, 5)
    read = [max(markers(call.prompt)) for call in journal_calls(model) if markers(call.prompt)]
    assert read == sorted(read, reverse=True)
    assert await facts(game, session) == [f"is zq{number}" for number in range(5)]


async def test_an_old_journal_takes_only_a_backlogs_share_of_the_day(game, model):
    await game.restart(journal=False, context_tokens=8000)
    session = await game.start()
    for number in range(6):
        await chapter(game, session, f"The garnet is zq{number}.")
    await game.restart(journal=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.story.daily_limits.BACKLOG_SHARE", 1e-9)
        await game.play(session, "Good morning.")
    assert "is zq5" in await facts(game, session)
    assert len(await facts(game, session)) <= 2

    await game.play(session, "Good morning again.")
    assert len(await facts(game, session)) == 6


@pytest.mark.parametrize("fault", ["bad_key", "empty"])
async def test_a_failure_changes_nothing_and_is_made_up_for(game, model, fault):
    session = await game.start()
    await chapter(game, session, "The garnet is zq1.")
    model.respond = lambda call: Reply(fault=fault) if is_journal(call) else keeping(call)
    await chapter(game, session, "The garnet is zq2.")

    assert [summary.stored.text for summary in await listed(game, session)] == ["Summary: zq2", "Summary: zq1"]
    assert await status(game, session) == "1 line on 1 subject. Still to be read: 1 chapter."
    model.respond = keeping
    await game.restart()
    await game.play(session, "Onwards.")
    assert await facts(game, session) == ["is zq1", "is zq2"]


async def test_a_chapter_that_gets_no_answer_is_not_paid_for_again_and_holds_up_no_other(game, model):
    model.respond = lambda call: Reply(fault="empty") if is_journal(call) and "zq2" in call.prompt else keeping(call)
    session = await imported(game, 3)
    await game.play(session, "Onwards.")
    asked = len(journal_calls(model))
    await game.play(session, "Further.")

    assert await facts(game, session) == ["is zq0", "is zq1"]
    assert len(journal_calls(model)) == asked


@pytest.mark.settings(model="openai/tiny-3b")
async def test_it_is_off_for_a_small_model_and_a_members_text_still_counts(game, model):
    session = await game.start()
    await chapter(game, session, "The garnet is zq1.")
    assert not journal_calls(model)
    assert await status(game, session) == "It is off, because openai/tiny-3b is too small to keep one truthfully."
    await write(game, session, "Alice", "Limps.")
    assert "Alice: Limps." in await prompt(game, session)


async def test_a_story_of_the_first_release_gets_it_when_next_played(settings, model, no_lull):
    model.respond = lambda call: "ring | lies under the elm | 2" if is_journal(call) else keeping(call)
    game = Game(settings)
    database(game).parent.mkdir(parents=True)
    with closing(sqlite3.connect(database(game))) as connection:
        connection.executescript((FOLDER / "guild.sql").read_text(encoding="utf-8"))
    async with game:
        session = await game.engine.threads.session(1, 10**15)
        game.frontend.ids = iter(range(2 * 10**15, 3 * 10**15))
        assert not model.calls
        await game.play(session, "Good morning.")
        await game.play(session, "Where is the ring?")
    assert "ring:\n- lies under the elm" in last_reply(model).prompt


async def test_lines_sheets_strikes_and_edits_survive_a_fork_and_an_archive(game, model):
    session = await game.start()
    await chapter(game, session, "The garnet is zq1.", "The garnet is zq2.")
    await game.engine.journal.remove(actor(ALICE, session), "zq2")
    await write(game, session, "Alice", "Limps.")
    await edit(game, session, "Alice finds a garnet.")
    calls = len(model.calls)

    owner = actor(ALICE, session)
    [file] = write_story_file(await game.engine.transfer.export(owner), StoryFileFormat.ARCHIVE, 2**20)
    fork = await game.enter(await game.engine.transfer.fork(owner))
    copies = [fork, await adopt(game, read_story_file(file.data, file.name))]
    await game.settled(fork)

    assert len(model.calls) == calls
    for copy in copies:
        [summary] = await listed(game, copy)
        assert (summary.stored.text, summary.stored.is_edited) == ("Alice finds a garnet.", True)
        assert "Alice: Limps." in await prompt(game, copy)
        assert await facts(game, copy) == ["is zq1"]
        await game.engine.summaries.rewrite(actor(ALICE, copy), summary)
        await game.settled(copy)
        assert markers(journal_calls(model)[-1].prompt) == {"zq1", "zq2"}
        assert await facts(game, copy) == ["is zq1"]


async def test_an_archive_of_format_1_imports_and_gets_a_journal(game):
    def rows(*records):
        return "".join(f"{json.dumps(record)}\n" for record in records).encode()

    session = {"character_name": "Mira", "character": {"name": "Mira"}}
    meta = {"format": "threadbard", "version": 1, "total": 3, "start": 0, "stop": 3, "session": session}
    post = {"role": "player", "speaker": "Alice", "text": "Bram takes the key."}
    reply = {"role": "character", "speaker": "Mira", "text": "Mira nods."}
    summary = {"first": 0, "last": 0, "summary": "Bram has it.", "type": "summary", "position": 0}
    files = {"meta.json": rows(meta), "history/part-1.jsonl": rows(post), "messages.jsonl": rows(summary, reply, reply)}

    copy = await adopt(game, read_story_file(pack(files), "old.zip"))

    assert [summary.stored.text for summary in await listed(game, copy)] == ["Bram has it."]
    assert await facts(game, copy) == ["is held by Bram"]
