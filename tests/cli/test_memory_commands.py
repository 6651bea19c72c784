"""Chapters, the journal and the prompt in the terminal."""

import pytest

from tests.story.journals import keeping
from tests.story.long_stories import FILLER, last_reply

pytestmark = pytest.mark.settings(journal=True)
CHAPTER = ["Bram takes the key, and the garnet is zq1.", *[FILLER] * 4, "/compact"]


async def test_a_summary_is_read_edited_and_rewritten(play, model, workplace):
    model.respond = keeping
    lines = [
        "/memory edit 2 text:No.",
        "/memory chapters 2",
        "/memory edit 1 text:Its text: cursed.",
        "/memory chapters",
    ]
    ran = await play(*CHAPTER, *lines, "/memory prompt", "/memory rewrite 1")

    assert "Chapter 1, edited\nIts text: cursed." in ran.out
    assert "/memory rewrite 1\nChapter 1\nSummary: zq1" in ran.out
    assert ["no summary with the number" in ran.err, "fill 1 page" in ran.err] == [True, True]
    [file] = workplace.glob("prompt-*.txt")
    assert "Its text: cursed." in file.read_text()


async def test_a_withheld_edit_is_shown_until_it_is_discarded(play, model):
    model.respond = keeping
    lines = ["/memory edit 1 text:Cursed.", "/edit #2 Nothing happens.", "Onwards.", "/memory chapters"]
    ran = await play(*CHAPTER, *lines, "/memory discard 1", "/memory chapters")
    assert not ran.err
    assert ran.out.count("has changed:\nCursed.") == 1
    assert "Cursed." not in last_reply(model).prompt


async def test_the_journal_is_shown_set_and_struck(play, model):
    model.respond = keeping
    lines = ["/journal show", "/journal set Traveller text:12 hit points", "/journal remove held by", "/session info"]
    ran = await play(*CHAPTER, "Onwards.", "Further.", *lines, "/journal show garnet", "Who has the key?")

    assert not ran.err
    assert "Struck out: key: is held by Bram" in ran.out
    assert "1 line on 2 subjects." in ran.out
    assert "#2  is zq1" in ran.out
    assert "Traveller: 12 hit points]" in last_reply(model).prompt
