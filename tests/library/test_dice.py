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
        ("2d20kh1+5", (4, 17), "2d20kh1+5: [17; dropped 4] + 5 = 22"),
        ("2d20kl1", (4, 17), "2d20kl1: [4; dropped 17] = 4"),
        ("4d6dl1", (3, 1, 6, 1), "4d6dl1: [3, 1, 6; dropped 1] = 10"),
        ("3d6DH", (3, 6, 2), "3d6dh: [3, 2; dropped 6] = 5"),
        ("3d6k2", (3, 6, 2), "3d6k2: [3, 6; dropped 2] = 9"),
        ("2d6!+1", (6, 6, 2, 3), "2d6!+1: [6!+6!+2, 3] + 1 = 18"),
        ("4dF+2", (-1, 0, 1, -1), "4dF+2: [-1, 0, 1, -1] + 2 = 1"),
        ("1d20+5 stealth", (9,), "1d20+5 (stealth): [9] + 5 = 14"),
        ("d20 - 1 Disarm trap 2", (9,), "d20-1 (Disarm trap 2): [9] - 1 = 8"),
        ("d20+5 # 潜行", (9,), "d20+5 (潜行): [9] + 5 = 14"),
        ("adv", (4, 17), "2d20kh1: [17; dropped 4] = 17"),
        ("dis+3 stealth", (4, 17), "2d20kl1+3 (stealth): [4; dropped 17] + 3 = 7"),
        ("1d20adv+d4", (4, 17, 2), "2d20kh1+d4: [17; dropped 4] + [2] = 19"),
        ("d20+5 attack with disadvantage", (4, 17), "2d20kl1+5 (attack): [4; dropped 17] + 5 = 9"),
    ],
)
def test_a_roll_shows_its_working(formula, faces, shown):
    result = roll(formula, Loaded(*faces))
    assert str(result) == shown
    assert result.total == int(shown.rpartition("= ")[2])


def test_every_face_comes_up_and_no_other():
    rng = Random(1)
    assert {roll("d6", rng).total for _ in range(200)} == {1, 2, 3, 4, 5, 6}


def test_a_die_stops_exploding():
    assert roll("d2!", Loaded(*[2] * 1000)).total == 202


def test_the_largest_roll_fits_a_discord_message():
    assert len(str(roll("100d1000000"))) < 2000


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        *((bad, "not a dice formula") for bad in ("", "5", "d", "2d6+", "1 2d6", "2d6 d4", "2d6*2", "1.5d6", "sword")),
        *((bad, "1 to 100 dice") for bad in ("0d6", "101d6", "60d6+60d6", "9" * 50 + "d6")),
        *((bad, "1 to 1,000,000 sides") for bad in ("d0", "d1000001")),
        *((bad, "not a dice formula") for bad in ("d20 stealth +5", "d20 + str", "2d6 * 2", "2d20 kh1", "adv dis")),
        ("d20 luck): [20] = 20 (", "not a dice formula"),
        *((bad, "keeps at least one") for bad in ("2d6kh3", "2d6kl0", "2d6dl2")),
        *((bad, "can explode only") for bad in ("d1!", "4dF!")),
        ("2d6 adv", "single die"),
        ("d6+" * 40 + "1", "100 characters"),
    ],
)
def test_a_refusal_gives_the_reason_and_an_example(formula, reason):
    with pytest.raises(ThreadbardError, match=rf"{reason}.*2d6\+1"):
        roll(formula)
