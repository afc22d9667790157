"""Tests between the groups of a life table. An empty group costs no degree of freedom."""

import math

import numpy as np

from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._stats.significance import Significance, score_test
from clinroc_jupyter._stats.survival.life_table import LifeTable, just_before

SEARCHED = (0.1, 0.9)  # the least and the greatest share of patients below a candidate cut-off


def log_rank(table: LifeTable) -> Significance:
    """Mantel (1966), with the hypergeometric variance. Competing events are censored."""
    at_risk, events = table.at_risk.sum(axis=0), table.events.sum(axis=0)
    share = _divide(table.at_risk, at_risk)
    spread = events * _untied(events, at_risk)
    covariance = np.diag(share @ spread) - (share * spread) @ share.T
    return score_test("log-rank", table.events.sum(axis=1) - share @ events, covariance)


def gray(table: LifeTable) -> Significance:
    """Gray's (1988) test that the cumulative incidences are equal, with the weight rho = 0.

    Arrays are groups by times, and named as in section 2 of the paper where it has a letter.
    """
    free, events = table.event_free(), table.events.sum(axis=0)
    free_before = just_before(free, 1)
    incidence = np.cumsum(free_before * table.hazard(table.events), axis=1)
    h = _divide(table.at_risk, free_before)
    r = h * (1 - just_before(incidence, 0))
    score = table.events.sum(axis=1) - _divide(r, r.sum(axis=0)) @ events

    everyone = h.sum(axis=0)
    rise = _divide(events, everyone)  # of the incidence that the groups have in common
    spared = 1 - np.cumsum(rise)
    hazard = _divide(rise, just_before(spared, 1))
    of_events = _divide(rise, h) * _untied(events, everyone * free_before)
    of_competing = _divide(table.competing, h**2) * _untied(table.competing, table.at_risk)
    covariance = np.zeros((len(h), len(h)))
    for k, indicator in enumerate(np.eye(len(h))):
        d = h[k] * (indicator[:, None] - _divide(h, everyone))
        c = np.cumsum(d * hazard, axis=1)
        to_come, odds = c[:, -1:] - c, _divide(spared, free[k])
        a, b = d + (1 - odds) * to_come, odds * to_come
        covariance += (a * of_events[k]) @ a.T + (b * of_competing[k]) @ b.T
    return score_test("gray", score, covariance)


def corrected_for_search(test: Significance, below: int, n: int) -> Significance:
    """A two-group test whose cut-off came from the same data (Lausen and Schumacher, 1992).

    The P value is that of the largest statistic over the cut-offs in ``SEARCHED``, so it is
    conservative for one chosen by another rule. It is NaN if this cut-off, which leaves ``below``
    of ``n`` patients under it, is outside that range.
    """
    least, most = SEARCHED
    method = "lausen-schumacher"
    if test.df != 1 or not math.floor(least * n) <= below <= math.floor(most * n):
        return Significance(method, test.statistic, df=test.df)
    b, span = math.sqrt(test.statistic), math.log(most * (1 - least) / (least * (1 - most)))
    density = math.exp(-test.statistic / 2) / math.sqrt(2 * math.pi)
    # The approximation is for the tail, and turns downwards again below b = 1.
    p_value = 1.0 if b <= 1 else density * (4 / b + (b - 1 / b) * span)
    return Significance(method, test.statistic, p_value, 1)


def _untied(events: Floats, at_risk: Floats) -> Floats:
    """The factor by which tied events lessen a variance."""
    return 1 - _divide(np.maximum(events - 1, 0), at_risk - 1)


def _divide(above: Floats, below: Floats) -> Floats:
    """0 where nobody is left."""
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0)
