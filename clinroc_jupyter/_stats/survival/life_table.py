"""Who is at risk at each time, and how their follow-up ends."""

from dataclasses import dataclass

import numpy as np

from clinroc_jupyter._stats.counts import totals
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._stats.survival.followup import Followup


@dataclass(frozen=True, eq=False)
class LifeTable:
    """Counts at each distinct time, along the last axis. A leading axis holds groups.

    Those censored at a time are still at risk for its events.
    """

    times: Floats
    at_risk: Floats
    events: Floats
    competing: Floats
    censored: Floats

    @staticmethod
    def of(
        followup: Followup, group: Ints, groups: int, copies: Floats | None = None
    ) -> "LifeTable":
        """``group`` numbers each row's group from 0, and ``copies`` says how often it occurs."""
        times, day = np.unique(followup.time, return_inverse=True)
        ending = np.select([followup.event, followup.competing], [0, 1], 2)
        slot = (ending * groups + group) * len(times) + day
        ends = totals(slot, copies, 3 * groups * len(times)).reshape(3, groups, len(times))
        at_risk = ends.sum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return LifeTable(times, at_risk, *ends)

    def group(self, index: int) -> "LifeTable":
        """One group, at its own times."""
        observed = self.events[index] + self.competing[index] + self.censored[index] > 0
        counts = (self.at_risk, self.events, self.competing, self.censored)
        return LifeTable(self.times[observed], *(count[index, observed] for count in counts))

    def number_at_risk(self, time: float) -> int:
        """How many of one group were followed until that time or beyond."""
        return int(np.append(self.at_risk, 0)[np.searchsorted(self.times, time)])

    def hazard(self, leaving: Floats) -> Floats:
        """As a share of those at risk, and 0 once nobody is."""
        return leaving / np.maximum(self.at_risk, 1)

    def event_free(self) -> Floats:
        """The probability of having had neither event, by each time."""
        return np.cumprod(1 - self.hazard(self.events + self.competing), axis=-1, dtype=float)


def just_before(curve: Floats, start: float) -> Floats:
    """A step curve's value before each of its times."""
    return np.insert(curve, 0, start, axis=-1)[..., :-1]
