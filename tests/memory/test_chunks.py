from hypothesis import given, settings
from hypothesis import strategies as st

from bot.memory.chunks import CHUNK_CHARS, split
from bot.memory.corpus import Passage

PIECES = st.sampled_from(["word ", "End. ", '"Why?" ', "\n", " " * 400, "x" * 500, "她把剑藏在磨坊下面。", "…"])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PIECES, max_size=120).map("".join))
def test_cutting_loses_nothing_and_leaves_no_long_piece(text):
    pieces = [chunk.text for chunk in split(Passage(1, "", text))]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= CHUNK_CHARS + 5 for piece in pieces)


def test_chunks_end_with_their_sentences():
    chunks = split(Passage(1, "", 'She said, "The ferry leaves at nine." ' * 30))
    assert len(chunks) > 2
    assert all(chunk.text.endswith('nine."') for chunk in chunks)
