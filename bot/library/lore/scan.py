"""The entries that one reply calls for. The rules are those of SillyTavern's World Info."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from random import Random

from bot.library import macros
from bot.library.entries import Character
from bot.library.lore.keys import Key
from bot.library.lore.timers import Timers
from bot.library.lore.triggers import SCAN_DEPTH, Trigger, is_always_on, is_for, lingers

# Recursion ends after this many steps, or once it has read more lore than a prompt has room for.
RECURSION_STEPS = 10
RECURSION_CHARACTERS = 32_000
LINGER_DEPTH = 8  # people go on about "it" and "there" for some exchanges after they have named a thing


class Triggers:
    """A book's entries, by what can bring them in."""

    def __init__(self, triggers: Sequence[Trigger]) -> None:
        ranked = sorted(triggers, key=lambda trigger: trigger.rank)
        self.always_on = [trigger for trigger in ranked if is_always_on(trigger.entry)]
        self.conditional = [trigger for trigger in ranked if trigger.entry.constant and not is_always_on(trigger.entry)]
        keyed = [trigger for trigger in ranked if not trigger.entry.constant]
        self.lingering = {trigger for trigger in keyed if lingers(trigger.entry)}
        self.levels = sorted({trigger.entry.recursion_level for trigger in ranked} - {0})
        self.depth = max([LINGER_DEPTH, *(trigger.depth for trigger in keyed)])
        self._by_key: defaultdict[Key, list[Trigger]] = defaultdict(list)
        for trigger in keyed:
            for key in trigger.keys:
                self._by_key[key].append(trigger)

    def named_by(self, keys: Iterable[Key]) -> set[Trigger]:
        return {trigger for key in keys for trigger in self._by_key.get(key, ())}


@dataclass(frozen=True, slots=True)
class Moment:
    """The story as it stands when a reply is written."""

    character: Character
    time: int  # the number of messages so far
    mentions: Sequence[Set[Key]]  # in each of the latest messages, newest first
    timers: Timers
    fresh_seed: str
    lasting_seed: str  # for draws that start a timer, which must come out the same whenever the story is read again


class Scan:
    """One search: of the messages, and then of the lore that they bring in."""

    def __init__(self, triggers: Triggers, moment: Moment, keys_in_lore: Callable[[str], Set[Key]]) -> None:
        self._triggers = triggers
        self._moment = moment
        self._keys_in_lore = keys_in_lore
        self._ages = {key: age for age, keys in reversed(list(enumerate(moment.mentions))) for key in keys}
        self._in_lore: set[Key] = set()
        self._unread_room = RECURSION_CHARACTERS
        self._decided: set[Trigger] = set()
        self._filled_groups: set[str] = set()
        self._candidates = {*triggers.conditional, *moment.timers.sticky, *triggers.named_by(self._ages)}
        self.direct = self._step(level=0)  # the latest mentioned first
        self.direct.sort(key=lambda trigger: 0 if trigger.entry.constant else self._age(trigger))
        self.recursive = self._recurse()  # the nearest to the messages first

    def lingering(self) -> list[Trigger]:
        """The entries that were called for a little earlier, the latest first."""
        mentions = self._moment.mentions[:LINGER_DEPTH]
        found: list[Trigger] = []
        seen = set(self.direct)
        for age in range(1, len(mentions)):
            keys = set[Key]().union(*mentions[age : age + SCAN_DEPTH])
            named = (self._triggers.named_by(keys) & self._triggers.lingering) - seen
            met = [trigger for trigger in named if trigger.is_met_by(keys) and self._is_available(trigger)]
            seen.update(met)
            found += sorted(met, key=lambda trigger: trigger.rank)
        return found

    def _recurse(self) -> list[Trigger]:
        """The entries that other lore brings in."""
        always_on = [trigger for trigger in self._triggers.always_on if self._is_available(trigger)]
        led_to = self._triggers.named_by(self._read(self.direct))
        self._read(always_on)
        level, *later_levels = self._triggers.levels or [1]
        found: list[Trigger] = []
        for _ in range(RECURSION_STEPS):
            fired = self._step(level)
            found += sorted(fired, key=lambda trigger: trigger not in led_to)  # what always-on lore names comes last
            if fired:
                self._read(fired)
            elif later_levels:
                level = later_levels.pop(0)
            else:
                break
        return found

    def _read(self, triggers: Iterable[Trigger]) -> set[Key]:
        """Search the entries' text, and answer with the keys in it."""
        keys: set[Key] = set()
        for trigger in triggers:
            if self._unread_room > 0 and not trigger.entry.prevent_recursion:
                content = trigger.entry.content[: self._unread_room]
                self._unread_room -= len(content)
                for text in (content, *macros.hidden_keys(content)):
                    keys |= self._keys_in_lore(text)
        self._candidates |= self._triggers.named_by(keys - self._in_lore)
        self._in_lore |= keys
        return keys

    def _step(self, level: int) -> list[Trigger]:
        """The entries that come in now. `level` is 0 for the messages, and above that for recursion."""
        waiting = self._candidates - self._decided
        matched = [
            trigger for trigger in waiting if self._is_called_for(trigger, level) and self._is_available(trigger)
        ]
        matched.sort(key=lambda trigger: trigger.rank)
        self._decided.update(matched)
        fired = [trigger for trigger in self._one_of_each_group(matched) if self._passes_probability(trigger)]
        self._filled_groups.update(group for trigger in fired for group in trigger.entry.groups)
        return fired

    def _is_available(self, trigger: Trigger) -> bool:
        moment = self._moment
        if moment.time < trigger.entry.delay or trigger in moment.timers.cooling:
            return False
        return is_for(trigger.entry, moment.character)

    def _is_called_for(self, trigger: Trigger, level: int) -> bool:
        entry = trigger.entry
        if trigger in self._moment.timers.sticky:
            return True
        if level < entry.recursion_level or (level and entry.exclude_recursion):
            return False
        if entry.constant:
            return True
        if entry.recursion_level and trigger.keys.isdisjoint(self._in_lore):
            return False
        return trigger.is_met_by(self._mentioned(trigger))

    def _mentioned(self, trigger: Trigger) -> set[Key]:
        """Those of its keys that are within its scan depth, or in lore that has been read."""
        keys = trigger.keys | trigger.secondary_keys
        return {key for key in keys if key in self._in_lore or self._ages.get(key, trigger.depth) < trigger.depth}

    def _age(self, trigger: Trigger) -> int:
        """How many messages ago it was named. A sticky entry counts as just named."""
        if trigger in self._moment.timers.sticky:
            return 0
        return min(self._ages[key] for key in trigger.keys if key in self._ages)

    def _passes_probability(self, trigger: Trigger) -> bool:
        if trigger.entry.probability >= 100 or trigger in self._moment.timers.sticky:
            return True
        return self._random([trigger], "chance").random() * 100 < trigger.entry.probability

    def _one_of_each_group(self, matched: list[Trigger]) -> list[Trigger]:
        groups: defaultdict[str, list[Trigger]] = defaultdict(list)
        for trigger in matched:
            for group in trigger.entry.groups:
                groups[group].append(trigger)
        losers: set[Trigger] = set()
        for group, members in groups.items():
            left = [member for member in members if member not in losers]
            if left:
                losers |= set(left) - set(self._winners(group, left))
        return [trigger for trigger in matched if trigger not in losers]

    def _winners(self, group: str, members: list[Trigger]) -> list[Trigger]:
        """Those of a group who are sent.

        A sticky member wins. Otherwise scores narrow the field, and then the order or a weighted draw decides.
        """
        sticky = [member for member in members if member in self._moment.timers.sticky]
        if sticky or group in self._filled_groups:
            return sticky
        scores = {member: member.score(self._mentioned(member)) for member in members}
        best = max(scores.values())
        members = [member for member in members if scores[member] == best or not member.entry.group_scoring]
        overriding = [member for member in members if member.entry.group_override]
        weights = [max(member.entry.group_weight, 0) for member in members]
        if overriding or not any(weights):
            return (overriding or members)[:1]
        return self._random(members, group).choices(members, weights)

    def _random(self, among: Sequence[Trigger], purpose: str) -> Random:
        starts_timer = any(trigger.entry.is_timed for trigger in among)
        seed = self._moment.lasting_seed if starts_timer else self._moment.fresh_seed
        return Random(f"{seed}:{among[0].number}:{purpose}")
