from random import Random

import pytest

from bot.errors import ThreadbardError
from bot.library.dice import roll


class Loaded(Random):
    def __init__(self, *faces):
        super().__init__()
        self.faces = iter(faces)

    def randint(self, low, high):
        face = next(self.faces)
        assert low <= face <= high
        return face


@pytest.mark.parametrize(
    ("formula", "faces", "shown"),
    [
        ("2d6+1", (3, 5), "2d6+1: [3, 5] + 1 = 9"),
        ("d20", (20,), "d20: [20] = 20"),
        (" 2 D 6\t+ 1 ", (3, 5), "2d6+1: [3, 5] + 1 = 9"),
        ("d8 - 2d4 - 3", (1, 2, 4), "d8-2d4-3: [1] - [2, 4] - 3 = -8"),
        ("-1+d4", (2,), "-1+d4: - 1 + [2] = 1"),
        ("d%", (100,), "d%: [100] = 100"),
        ("２ｄ６−１", (3, 5), "2d6-1: [3, 5] - 1 = 7"),
    ],
)
def test_a_roll_shows_its_working(formula, faces, shown):
    result = roll(formula, Loaded(*faces))
    assert str(result) == shown
    assert result.total == int(shown.rpartition("= ")[2])


def test_every_face_comes_up_and_no_other():
    rng = Random(1)
    assert {roll("d6", rng).total for _ in range(200)} == {1, 2, 3, 4, 5, 6}


def test_the_largest_roll_fits_a_discord_message():
    assert len(str(roll("100d1000000"))) < 2000


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        *((bad, "not a dice formula") for bad in ("", "5", "d", "2d6+", "1 2d6", "2d6 d4", "2d6*2", "1.5d6", "sword")),
        *((bad, "1 to 100 dice") for bad in ("0d6", "101d6", "60d6+60d6", "9" * 50 + "d6")),
        *((bad, "1 to 1,000,000 sides") for bad in ("d0", "d1000001")),
        ("d6+" * 40 + "1", "100 characters"),
    ],
)
def test_a_refusal_gives_the_reason_and_an_example(formula, reason):
    with pytest.raises(ThreadbardError, match=rf"{reason}.*2d6\+1"):
        roll(formula)
