"""Predicted risks against what had happened by a horizon.

The statistic is a function of how often each row was drawn, one resample a line, and estimates
the censoring weights of the time-dependent ROC curve afresh in each. A competing event is a
non-event.
"""

import numpy as np

from clinroc_jupyter._stats.bootstrap import Statistic
from clinroc_jupyter._stats.counts import ratio
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.survival.followup import Followup

OVERALL_MEASURES = ("brier", "brier_null", "ipa", "observed", "expected", "oe_ratio")


def overall_accuracy(risk: Floats, followup: Followup, horizon: float) -> Statistic:
    """The ``OVERALL_MEASURES``: Brier's score under censoring (Graf et al., 1999), and its kin.

    The weighted share of cases is exactly 1 - Kaplan-Meier, or Aalen-Johansen's incidence. The null
    model predicts it for everyone, and ``ipa`` is the gain on that (Kattan and Gerds, 2018).
    """
    case = followup.case(horizon).astype(float)

    def statistic(drawn: Floats) -> Floats:
        n = drawn.sum(axis=1)
        weights = followup.weights(horizon, drawn)
        observed, spared = weights @ case / n, weights @ (1 - case) / n
        brier, expected = weights @ (case - risk) ** 2 / n, drawn @ risk / n
        null = observed * (1 - observed) ** 2 + spared * observed**2
        ipa = 1 - ratio(brier, np.where(null > 1e-12, null, np.nan))
        oe_ratio = ratio(observed, np.where(expected > 0, expected, np.nan))
        return np.stack([brier, null, ipa, observed, expected, oe_ratio], axis=-1)

    return statistic
