"""Sticky entries and cooldowns. Time is the number of messages in the story when a reply is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bot.library.lore.triggers import Trigger


@dataclass(frozen=True, slots=True)
class Timers:
    """The entries that must be sent and those that must not, each with the time at which that ends."""

    sticky: Mapping[Trigger, int] = field(default_factory=dict)
    cooling: Mapping[Trigger, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sticky) + len(self.cooling)

    def at(self, time: int) -> "Timers":
        """Those that still run. An entry's cooldown starts when it is found to be sticky no longer."""
        sticky = {trigger: end for trigger, end in self.sticky.items() if time < end}
        ended = {trigger: time + trigger.entry.cooldown for trigger in self.sticky if trigger not in sticky}
        cooling = {trigger: end for trigger, end in {**self.cooling, **ended}.items() if time < end}
        return Timers(sticky=sticky, cooling=cooling)

    def after(self, sent: Iterable[Trigger], time: int) -> "Timers":
        """With the timers of these entries started. Being sent again does not make a sticky entry stay longer."""
        sticky, cooling = dict(self.sticky), dict(self.cooling)
        for trigger in sent:
            if trigger.entry.sticky:
                sticky.setdefault(trigger, time + trigger.entry.sticky)
            elif trigger.entry.cooldown:
                cooling[trigger] = time + trigger.entry.cooldown
        return Timers(sticky=sticky, cooling=cooling)
