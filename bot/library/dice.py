"""Dice formulas, such as `2d6+1`, `4d6dl1`, `3d6!`, `4dF` and `d20+5 adv stealth`."""

import re
import unicodedata
from dataclasses import dataclass, replace
from random import Random

from bot.errors import ThreadbardError

MAX_LENGTH = 100
MAX_DICE = 100
MAX_SIDES = 1_000_000
MAX_EXPLOSIONS = 100  # of one die

_TERM = re.compile(
    r"""(?P<sign>[+-])\ *
    (?: (?P<count>[0-9]*)\ *d(?P<sides>\ *[0-9]+|\ *%|f)
        (?P<explodes>!)?
        (?:(?P<selector>k[hl]?|d[hl])(?P<selected>[0-9]*))?
      | (?P<number>[0-9]+)
    )(?=[\ +-]|\Z)\ *""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_ADVANTAGE = re.compile(
    r"(?:\bwith )?(?<![^\W\d])(?:(?P<better>adv(?:antage)?)|dis(?:adv(?:antage)?)?)\b", re.IGNORECASE
)
# A label must not swallow what was meant to be rolled or added, nor pass for a result.
_NOT_A_LABEL = re.compile(
    r"""\A(?:[-+*/×÷^<>!.,\d]|(?:k[hl]?|d[hl]|x)\d)  # more of the formula
    | \b\d*d(?:\d|%|f\b)                             # dice
    | \+\ ?\d | \ -\d                                # a modifier
    | [\[\]=]                                        # a result""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Roll:
    """A formula's result, and how it came about."""

    formula: str
    working: str
    total: int
    label: str = ""

    def __str__(self) -> str:
        label = f" ({self.label})" if self.label else ""
        return f"{self.formula}{label}: {self.working} = {self.total}"


@dataclass(frozen=True, slots=True)
class _Term:
    """Dice of one kind, or a plain number if it has no faces."""

    sign: str
    written: str
    count: int  # of dice, or the number itself
    faces: range | None = None
    explodes: bool = False
    kept: int = 0
    keeps_highest: bool = True


def roll(formula: str, rng: Random | None = None) -> Roll:
    """Roll a formula, which may be followed by a label."""
    rng = rng or Random()
    terms, label = _parse(formula)
    steps, total = [], 0
    for term in terms:
        working, value = _roll_term(term, rng)
        steps.append(f"{term.sign} {working}")
        total += value if term.sign == "+" else -value
    written = "".join(term.sign + term.written for term in terms)
    return Roll(formula=written.removeprefix("+"), working=" ".join(steps).removeprefix("+ "), total=total, label=label)


def _roll_term(term: _Term, rng: Random) -> tuple[str, int]:
    """Roll one term, and return its working and its value."""
    if term.faces is None:
        return str(term.count), term.count
    dice = [_roll_die(term.faces, rng, explodes=term.explodes) for _ in range(term.count)]
    ranked = sorted(range(term.count), key=lambda index: sum(dice[index]), reverse=term.keeps_highest)
    kept = [dice[index] for index in sorted(ranked[: term.kept])]
    dropped = [dice[index] for index in sorted(ranked[term.kept :])]
    working = _listed(kept)
    if dropped:
        working += f"; dropped {_listed(dropped)}"
    return f"[{working}]", sum(map(sum, kept))


def _roll_die(faces: range, rng: Random, *, explodes: bool) -> list[int]:
    """One die's throws. A die that explodes is thrown again for as long as it shows its highest face."""
    throws = [rng.randint(faces[0], faces[-1])]
    while explodes and throws[-1] == faces[-1] and len(throws) <= MAX_EXPLOSIONS:
        throws.append(rng.randint(faces[0], faces[-1]))
    return throws


def _listed(dice: list[list[int]]) -> str:
    return ", ".join("!+".join(map(str, throws)) for throws in dice)


def _parse(formula: str) -> tuple[list[_Term], str]:
    """Split a formula into its terms and its label."""
    if len(formula) > MAX_LENGTH:
        raise _refusal(f"A dice formula can be {MAX_LENGTH} characters long at most.")
    text = unicodedata.normalize("NFKC", formula).replace("−", "-")
    advantage = _ADVANTAGE.search(text)
    text = " ".join(_ADVANTAGE.sub(" ", text, count=1).split())
    terms, label = _split(text)
    if advantage and not _dice(terms):
        terms, label = _split(f"d20 {text}")
    if not _dice(terms) or _NOT_A_LABEL.search(label) or _ADVANTAGE.search(label):
        raise _refusal("That is not a dice formula.")
    if advantage:
        first = _dice(terms)[0]
        terms[terms.index(first)] = _rolled_twice(first, keeps_highest=bool(advantage["better"]))
    if sum(term.count for term in _dice(terms)) > MAX_DICE:
        raise _refusal(f"A roll takes 1 to {MAX_DICE} dice.")
    return terms, label.lstrip("# ")[:MAX_LENGTH]


def _split(text: str) -> tuple[list[_Term], str]:
    """The terms that a text starts with, and the rest of it."""
    signed = text if text.startswith(("+", "-")) else f"+{text}"
    terms, end = [], 0
    while match := _TERM.match(signed, end):
        terms.append(_term(match))
        end = match.end()
    return terms, signed[end:]


def _dice(terms: list[_Term]) -> list[_Term]:
    return [term for term in terms if term.faces]


def _term(match: re.Match[str]) -> _Term:
    written = match[0][1:].replace(" ", "").lower().replace("f", "F")
    if match["number"]:
        return _Term(sign=match["sign"], written=written, count=int(match["number"]))
    count = int(match["count"] or 1)
    faces = _faces(match["sides"].strip().lower())
    if not count:
        raise _refusal(f"A roll takes 1 to {MAX_DICE} dice.")
    if match["explodes"] and faces[-1] == 1:
        raise _refusal("A die can explode only if it goes up to 2 or more.")
    selector = (match["selector"] or "").lower()
    selected = int(match["selected"] or 1)
    kept = count
    if selector.startswith("k"):
        kept = selected
    elif selector.startswith("d"):
        kept = count - selected
    if not 1 <= kept <= count:
        raise _refusal("A roll keeps at least one die, and no more than it has.")
    return _Term(
        sign=match["sign"],
        written=written,
        count=count,
        faces=faces,
        explodes=bool(match["explodes"]),
        kept=kept,
        keeps_highest=selector not in ("kl", "dh"),
    )


def _faces(sides: str) -> range:
    if sides == "f":
        return range(-1, 2)
    highest = 100 if sides == "%" else int(sides)
    if not 1 <= highest <= MAX_SIDES:
        raise _refusal(f"A die has 1 to {MAX_SIDES:,} sides.")
    return range(1, highest + 1)


def _rolled_twice(die: _Term, *, keeps_highest: bool) -> _Term:
    """A single die with advantage or disadvantage."""
    if die.count != 1:
        raise _refusal("`adv` and `dis` go with a single die.")
    kind = re.sub(r"\A\d+|k.*", "", die.written)
    selector = "kh1" if keeps_highest else "kl1"
    return replace(die, written=f"2{kind}{selector}", count=2, keeps_highest=keeps_highest)


def _refusal(reason: str) -> ThreadbardError:
    return ThreadbardError(f"{reason} Try `2d6+1`, `4d6dl1`, `3d6!`, `4dF` or `d20+5 adv stealth`.")
