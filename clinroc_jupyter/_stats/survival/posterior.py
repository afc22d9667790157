"""Draws of a Cox model for each kind of event, by which imputations are made compatible with it.

That is Bartlett and Taylor's (2016) method. It serves Fine and Gray's model too, since the
cause-specific hazards determine the cumulative incidence.
"""

import numpy as np

from clinroc_jupyter._stats.counts import running
from clinroc_jupyter._stats.regression.chained import MOST_STEPS, Judge, newton, noise
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.many_fits import ManyRiskSets

# The prior SD of the whole linear predictor, so that many columns cannot fit few events perfectly.
_SPREAD = 2.5
_LARGEST_EXPONENT = 200
_STRIDE = 5  # in log hazards between two patients


class CauseSpecific:
    """The ``model`` of ``chained.donors``. Columns are standardised."""

    def __init__(self, followup: Followup, chains: int) -> None:
        self._causes = [
            _Cause(Followup(followup.time, event, np.zeros_like(event)), chains)
            for event in (followup.event, followup.competing)
            if event.any()
        ]

    def __call__(self, x: Floats, random: np.random.Generator) -> Judge:
        drawn = [(cause.event, *cause.draw(x, random)) for cause in self._causes]

        def judge(present: Floats, rows: Ints, own: Bools, values: Floats) -> Floats:
            total = np.zeros(values.shape[:-1])
            for event, coefficients, hazard in drawn:
                others = ((coefficients * ~own)[:, None] @ present).mT
                linear = others + np.einsum("crpv,cv->crp", values, coefficients[:, own])
                total += event[rows, None] * linear - hazard[:, rows, None] * _exp(linear)
            return total

        return judge


class _Cause:
    def __init__(self, followup: Followup, chains: int) -> None:
        self.event = followup.event
        self._sets = ManyRiskSets(followup, np.ones((chains, len(self.event))), lingering=False)
        self._start = np.zeros((chains, 1))

    def draw(self, x: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Each chain's coefficients, and its baseline hazard up to each row's time."""
        sets, prior = self._sets, x.shape[1] / _SPREAD**2
        x, fitted = x.take(sets.order, axis=2), np.broadcast_to(self._start, x.shape[:2])
        for _ in range(MOST_STEPS):
            _, score, information = sets.derivatives(x, fitted)
            information += prior * np.eye(x.shape[1])
            step, near = newton(information, score - prior * fitted)
            # One extreme value could otherwise carry the others' hazards below what exp can hold.
            stride = np.ptp(step[:, None] @ x, axis=2) / _STRIDE
            fitted = fitted + step / np.maximum(stride, 1)
            if near:
                break
        self._start = fitted
        drawn = fitted + noise(information, 1, random)[..., 0]
        at_risk = sets.at_steps(_exp((drawn[:, None] @ x)[:, 0]))
        rises = sets.daily(random.standard_exponential(len(at_risk)) / at_risk)
        hazard = np.empty((len(x), x.shape[2]))
        hazard[:, sets.order] = running(rises[:, ::-1])[:, ::-1][:, sets.row_day]
        return drawn, hazard


def _exp(linear: Floats) -> Floats:
    return np.exp(np.clip(linear, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
