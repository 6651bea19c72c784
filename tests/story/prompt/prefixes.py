"""How much of each prompt a provider could serve from its cache."""

from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix
from statistics import mean

from tests.fakes.model import Call


def prefix_share(calls: Sequence[Call]) -> float:
    prompts = ("".join(f"<{turn['role']}>{turn['content']}" for turn in call.messages).encode() for call in calls)
    return mean(len(commonprefix(pair)) / len(pair[1]) for pair in pairwise(prompts))  # noqa: RUF071  (not paths)
