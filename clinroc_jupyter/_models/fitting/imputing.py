"""The gaps in a regression's predictors: drawn for fitting, and estimated for predicting.

Imputations for fitting must use the outcome, or they would weaken every ratio. A row that is
predicted must not, or its outcome would help to predict itself.
"""

from itertools import islice

import numpy as np

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._progress import progress
from clinroc_jupyter._stats.regression.chained import Variable, donors
from clinroc_jupyter._stats.regression.logistic import linear_predictor
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._stats.survival.posterior import CauseSpecific

CYCLES, CYCLES_OF_A_REFIT = 10, 5

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_CERTAIN = 1e-9  # a variance of the linear predictor, or the distance of a risk from 0 or 1


def completed(learner: Learner, rows: Rows, encoder: Encoder) -> Floats:
    """The encoder's columns for the training rows, in each imputation."""
    canonical = encoder.canonical
    assert canonical is not None
    order, columns = canonical.rows, encoder.columns(rows.x)
    # Terms of one column of the sheet, such as x and log(x), take their values from one donor.
    terms: dict[object, list[int]] = {}
    for position in map(int, canonical.columns):
        if len(known := encoder.known(position)) and np.ptp(known):
            terms.setdefault(encoder.codings[position].predictor.column, []).append(position)
    variables = [_variable(encoder, columns, positions, order) for positions in terms.values()]
    count, model = learner.imputations(rows), None
    if rows.time is not None and rows.competing is not None:
        followup = Followup(rows.time[order], rows.y[order] == 1, rows.competing[order])
        model = CauseSpecific(followup, count)
    chains = donors(
        variables,
        _outcome(rows, canonical.classes)[order],
        imputations=count,
        random=np.random.default_rng(learner.seed),
        model=model,
    )
    if learner.refit:
        *_, drawn = islice(chains, CYCLES_OF_A_REFIT)
    else:
        with progress(CYCLES, learner.name) as bar:
            for drawn in islice(chains, CYCLES):  # noqa: B007
                bar.update(1)
    copies = np.tile(columns, (count, 1, 1))
    for positions, variable, chosen in zip(terms.values(), variables, drawn, strict=True):
        own = np.flatnonzero(np.isin(encoder.owner, positions))
        givers = order[variable.known][chosen]
        copies[:, order[~variable.known, None], own] = columns[:, own][givers]
    return copies


def _variable(encoder: Encoder, columns: Floats, positions: list[int], order: Ints) -> Variable:
    assert encoder.canonical is not None
    values = encoder.training[order, positions[0]]
    known = ~np.isnan(values)
    if encoder.codings[positions[0]].categorical or len(np.unique(values[known])) == 2:
        levels = encoder.canonical.levels(positions[0])
        return Variable(known, 1.0 * (values[known, None] == levels[1:]), categorical=True)
    own = np.hstack([columns[:, encoder.owner == position] for position in positions])
    return Variable(known, own[order[known]], categorical=False)


def _outcome(rows: Rows, classes: Ints) -> Floats:
    """With follow-up, each kind of event and its cumulative hazard (White and Royston 2009).

    Sampling weights are a column too, so that the imputations respect the design.
    """
    columns: list[Floats | Bools] = [classes == code for code in range(1, classes.max() + 1)]
    if rows.time is not None and rows.competing is not None:
        events = (rows.y == 1, rows.competing)
        columns = [*events, *(nelson_aalen(rows.time, event) for event in events)]
    if rows.weight is not None:
        columns.append(rows.weight)
    return np.column_stack(columns).astype(np.float64)


def nelson_aalen(time: Floats, event: Bools) -> Floats:
    """The cumulative hazard at each row's own time."""
    place = np.unique(time, return_inverse=True)[1]
    at_risk = np.bincount(place)[::-1].cumsum()[::-1]
    return (np.bincount(place, event) / at_risk).cumsum()[place]


def expected(
    x: Floats, gaps: Bools, moments: Floats, coefficients: Floats, scale: RiskScale | None
) -> Floats:
    """``x``, with its gaps filled by their linear regression on the rest of the row.

    The risk at the expected values is more extreme than the expected risk. So with a ``scale``,
    they move to the likeliest values that give the mean risk over all that they might be.
    ``moments`` has the mean products of the columns in the training rows. The first is ones.
    """
    x, incomplete = x.copy(), np.flatnonzero(gaps.any(axis=1))
    spread = np.zeros_like(x)  # each gap's covariance with the linear predictor
    patterns: dict[bytes, list[int]] = {}
    for row in incomplete.tolist():
        patterns.setdefault(gaps[row].tobytes(), []).append(row)
    for rows in patterns.values():
        lacking = gaps[rows[0]]
        known = moments[~lacking]
        slopes = np.linalg.lstsq(known[:, ~lacking], known[:, lacking], rcond=1e-10)[0]
        x[np.ix_(rows, lacking)] = linear_predictor(x[rows][:, ~lacking], slopes.T).T
        covariance = (moments[lacking] - slopes.T @ known)[:, lacking]
        spread[np.ix_(rows, lacking)] = covariance @ coefficients[lacking]
    variance = (spread * coefficients).sum(axis=1)
    if scale is not None and (unsure := variance > _CERTAIN).any():
        linear, variance = (x[unsure] * coefficients).sum(axis=1), variance[unsure]
        moved = (_of_mean_risk(linear, variance, scale) - linear) / variance
        x[unsure] += moved[:, None] * spread[unsure]
    return x


def _of_mean_risk(linear: Floats, variance: Floats, scale: RiskScale) -> Floats:
    """The linear predictor whose risk is the mean over a normal one, by quadrature."""
    with np.errstate(over="ignore"):
        risks = scale.risk(linear[:, None] + np.sqrt(variance)[:, None] * _NODES)
        mean = (risks * _WEIGHTS).sum(axis=1) / _WEIGHTS.sum()
    return np.where(
        abs(mean - 0.5) < 0.5 - _CERTAIN, scale.linear(mean.clip(_CERTAIN, 1 - _CERTAIN)), linear
    )
