"""Multiple imputation by chained equations (White, Royston and Wood 2011), all chains at once.

A number takes the value of a similar patient (predictive mean matching), and a category is drawn
from a multinomial regression. Each draw follows a draw of the regression's own coefficients.

No such regression is compatible with a model of hazards, whose strong ratios it would draw towards
1. There it only starts the chains, which go on as Bartlett, Seaman, White and Carpenter's (2015).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from clinroc_jupyter._stats.regression.logistic import probabilities
from clinroc_jupyter._stats.results import Bools, Floats, Ints

_DONORS = 5
_MOST_COLUMNS, _ROWS_A_COLUMN = 40, 3  # of the other variables, in one variable's regression
_RIDGE = 1e-5  # for each row
# The precision of a normal prior on log odds for each SD, which keeps a rare category's finite.
_PRIOR = 1 / 2.5**2
MOST_STEPS, _LONGEST_STEP = 25, 2
_NEAR = 0.5  # in log-likelihood: from here one more step lands well within the draw's spread
_GRID = 1e7  # predictions that differ by rounding error alone are ties
_PROPOSALS, _NEIGHBOURS = 15, 0.2  # for each gap, from that share of the rows

# A draw of the outcome's model. From chains by columns by rows, those rows' places, and a mask of
# the columns with chains by rows by proposals by values for them: each proposal's log-likelihood.
Judge: TypeAlias = Callable[[Floats, Ints, Bools, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Variable:
    """``columns`` has its terms in the ``known`` rows. A category's are 0/1, less the first."""

    known: Bools
    columns: Floats
    categorical: bool

    @cached_property
    def standardised(self) -> Floats:
        """Of unit variance and uncorrelated, without any column that earlier ones determine."""
        return _whitened(self.columns)


def donors(
    variables: Sequence[Variable],
    outcome: Floats,
    *,
    imputations: int,
    random: np.random.Generator,
    model: Callable[[Floats, np.random.Generator], Judge] | None = None,
) -> Iterator[list[Ints]]:
    """For each variable, imputations by its gaps: the place among its known rows to copy from.

    It is given anew after each cycle through the variables. One variable with gaps needs only one.
    ``outcome`` has the complete columns that every regression includes. After the first cycle, a
    ``model`` of the outcome takes their place; it is drawn from chains by columns by rows.
    """
    blocks = [np.column_stack([np.ones(len(outcome)), _whitened(outcome)])]
    for variable in variables:
        blocks.append(np.zeros((len(outcome), variable.standardised.shape[1])))
        blocks[-1][variable.known] = variable.standardised
    owner = np.repeat(np.arange(-1, len(variables)), [block.shape[1] for block in blocks])
    at_means = np.hstack(blocks)
    x = np.tile(at_means.T, (imputations, 1, 1))
    drawn = [np.empty((imputations, 0), np.int64) for _ in variables]
    equations = {
        place: _Equation(variable, _helpers(at_means, owner, place, variable.known))
        for place, variable in enumerate(variables)
        if not variable.known.all()
    }

    def fill(place: int, chosen: Ints) -> None:
        variable, drawn[place] = variables[place], chosen
        x[:, np.flatnonzero(owner == place)[:, None], ~variable.known] = variable.standardised[
            chosen
        ].mT

    for place in equations:
        known = variables[place].known
        fill(place, random.integers(known.sum(), size=(imputations, (~known).sum())))
    while True:
        for place, equation in equations.items():
            fill(place, equation.draw(x, random))
        yield list(drawn)
        if model is not None:
            break
        if len(equations) < 2:
            return
    first = blocks[0].shape[1]
    proposers = {place: equation.without(first) for place, equation in equations.items()}
    while True:
        judge = model(x[:, first:], random)
        for place, proposer in proposers.items():
            variable = variables[place]
            givers, chances = proposer.proposals(x, drawn[place], random)
            gaps, values = np.flatnonzero(~variable.known), variable.standardised[givers]
            chances = chances + judge(x[:, first:, gaps], gaps, owner[first:] == place, values)
            best = (chances + random.gumbel(size=chances.shape)).argmax(axis=-1, keepdims=True)
            fill(place, np.take_along_axis(givers, best, axis=-1)[..., 0])
        yield list(drawn)


def _whitened(columns: Floats) -> Floats:
    """By Gram and Schmidt's method, so that no unit of measurement matters."""
    basis = np.empty((len(columns), 0))
    for column in (columns - columns.mean(axis=0)).T[np.ptp(columns, axis=0) > 0]:
        left = column - basis @ (column @ basis) / len(column)
        if left.std() > 1e-6 * column.std():
            basis = np.column_stack([basis, left / left.std()])
    return basis


def _helpers(x: Floats, owner: Ints, place: int, known: Bools) -> Ints:
    """The outcome's columns and the other variables'; of too many, the most closely related."""
    others = np.flatnonzero((owner >= 0) & (owner != place))
    most = min(_MOST_COLUMNS, known.sum() // _ROWS_A_COLUMN)
    if len(others) > most:
        related = ((x[:, others].T @ x[:, owner == place] / len(x)) ** 2).sum(axis=1)
        others = others[np.argsort(-related.round(9), kind="stable")[:most]]
    return np.append(np.flatnonzero(owner < 0), others)


class _Equation:
    """One variable's regression on the columns ``helpers``, in every chain."""

    def __init__(self, variable: Variable, helpers: Ints) -> None:
        self._variable, self._helpers = variable, helpers
        self._seen, self._unseen = np.flatnonzero(variable.known), np.flatnonzero(~variable.known)
        self._start = np.zeros((1, variable.columns.shape[1], len(helpers)))

    def draw(self, x: Floats, random: np.random.Generator) -> Ints:
        """``x`` is chains by columns by rows."""
        x = x[:, self._helpers]
        draw = self._category if self._variable.categorical else self._number
        return draw(x.take(self._seen, axis=2), x.take(self._unseen, axis=2), random)

    def without(self, outcome_columns: int) -> "_Equation":
        """On the ones and the other variables alone."""
        return _Equation(
            self._variable, np.append(0, self._helpers[self._helpers >= outcome_columns])
        )

    def proposals(
        self, x: Floats, drawn: Ints, random: np.random.Generator
    ) -> tuple[Ints, Floats | float]:
        """Chains by gaps by donors to choose among, and the logarithms of their chances.

        The regression is fitted to the filled rows too, as the known ones were chosen by outcome.
        """
        variable, x = self._variable, x[:, self._helpers]
        givers = np.empty((len(x), len(variable.known)), np.int64)
        givers[:, self._seen], givers[:, self._unseen] = np.arange(len(self._seen)), drawn
        if variable.categorical:
            drawn_odds = self._multinomial(x, variable.columns[givers].mT, random)
            odds = np.insert((drawn_odds @ x[..., self._unseen]).mT, len(drawn_odds[0]), 0, axis=-1)
            return np.broadcast_to(self._examples, odds.shape), odds
        values = variable.standardised[:, 0]
        fitted, varied = _linear(x, values[givers][..., None], random)
        expected = (x.mT @ fitted)[..., 0]
        near = _neighbours(expected, self._unseen, random)
        residuals = np.take_along_axis((values[givers] - expected)[:, None], near, axis=-1)
        distinct, examples = np.unique(values, return_index=True)
        wanted = x[..., self._unseen].mT @ varied + residuals
        nearest = examples[np.searchsorted(distinct[:-1] + distinct[1:], 2 * wanted)]
        # With the present value among them, the choice is exact however few they are.
        return np.concatenate([drawn[..., None], nearest], axis=-1), 0.0

    def _number(self, seen: Floats, unseen: Floats, random: np.random.Generator) -> Ints:
        """A spline is matched on all its terms, since the first alone would straighten it."""
        fitted, varied = _linear(seen, self._variable.standardised, random)
        expected, wanted = seen.mT @ fitted, unseen.mT @ varied
        pairs = zip(np.rint(expected * _GRID), np.rint(wanted * _GRID), strict=True)
        return np.array([_matched(*pair, random) for pair in pairs])

    def _category(self, seen: Floats, unseen: Floats, random: np.random.Generator) -> Ints:
        drawn = self._multinomial(seen, self._variable.columns.T, random)
        below = probabilities(drawn @ unseen)[0].cumsum(axis=1)
        level = (random.random((len(seen), 1, unseen.shape[2])) > below).sum(axis=1)
        return self._examples[level]

    @cached_property
    def _examples(self) -> Ints:
        """A known row of each category, the first last."""
        y = self._variable.columns
        return np.append(y.argmax(axis=0), y.any(axis=1).argmin())

    def _multinomial(self, x: Floats, y: Floats, random: np.random.Generator) -> Floats:
        """A draw of the coefficients, chains by categories by columns."""
        (chains, columns, _), equations = x.shape, y.shape[-2]
        fitted = np.broadcast_to(self._start, (chains, equations, columns))
        prior = np.tile(np.where(np.arange(columns), _PRIOR, _RIDGE), equations)
        for _ in range(MOST_STEPS):
            p = probabilities(fitted @ x)[0]
            gradient = ((y - p) @ x.mT).reshape(chains, -1) - prior * fitted.reshape(chains, -1)
            information = _information(x, p) + np.diag(prior)
            step, near = newton(information, gradient)
            fitted = fitted + step.reshape(fitted.shape)
            if near:
                break
        self._start = fitted
        return fitted + noise(information, 1, random).reshape(fitted.shape)


def newton(information: Floats, gradient: Floats) -> tuple[Floats, bool]:
    """Each chain's step, and whether all then land near enough to their maxima for a draw."""
    step = np.linalg.solve(information, gradient[..., None])[..., 0]
    longest = np.maximum(np.abs(step).max(axis=1, keepdims=True), _LONGEST_STEP)
    return step * _LONGEST_STEP / longest, bool((step * gradient).sum(axis=1).max() < 2 * _NEAR)


def _linear(x: Floats, y: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The coefficients of least squares, and a draw from their posterior."""
    chains, columns, rows = x.shape
    information = x @ x.mT + _RIDGE * rows * np.eye(columns)
    fitted: Floats = np.asarray(np.linalg.solve(information, x @ y), np.float64)
    squares = ((y - x.mT @ fitted) ** 2).sum(axis=1, keepdims=True)
    spread = np.sqrt(squares / random.chisquare(max(rows - columns, 1), (chains, 1, 1)))
    return fitted, fitted + spread * noise(information, y.shape[-1], random)


def _neighbours(expected: Floats, gaps: Ints, random: np.random.Generator) -> Ints:
    """Chains by gaps by rows that expect a like value, and so have a like spread and skew."""
    chains, rows = expected.shape
    order = np.argsort(np.rint(expected * _GRID) + random.random(expected.shape), axis=1)
    width = min(max(round(_NEIGHBOURS * rows), _PROPOSALS), rows)
    first = np.clip(np.argsort(order, axis=1)[:, gaps] - width // 2, 0, rows - width)
    ranks = first[..., None] + random.integers(width, size=(chains, len(gaps), _PROPOSALS))
    return np.take_along_axis(order[:, None], ranks, axis=-1)


def _information(x: Floats, p: Floats) -> Floats:
    """Of a multinomial regression whose classes but the first have the probabilities ``p``."""
    (chains, columns, _), equations = x.shape, p.shape[1]
    information = np.empty((chains, equations, columns, equations, columns))
    for j in range(equations):
        for k in range(j + 1):
            variance = p[:, j] * (int(j == k) - p[:, k])
            information[:, j, :, k] = information[:, k, :, j] = (x * variance[:, None]) @ x.mT
    return information.reshape(chains, equations * columns, -1)


def noise(information: Floats, count: int, random: np.random.Generator) -> Floats:
    """Normal columns whose covariance is the inverse of each information."""
    standard = random.standard_normal((*information.shape[:2], count))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(information).mT, standard), np.float64)


def _matched(expected: Floats, wanted: Floats, random: np.random.Generator) -> Ints:
    """For each row of ``wanted``, one of the nearest rows of ``expected``."""
    order, count = np.argsort(expected[:, 0], kind="stable"), min(_DONORS, len(expected))
    rising, rank = expected[order, 0], random.integers(count, size=len(wanted))
    if expected.shape[1] == 1:  # the nearest are then adjacent
        near = np.searchsorted(rising[:-count] + rising[count:], 2 * wanted[:, 0]) + rank
    else:
        from scipy.spatial import KDTree

        nearest = np.asarray(KDTree(expected[order]).query(wanted, count)[1])
        near = nearest[np.arange(len(wanted)), rank]
    # Any of those who tie may give, by the Bayesian bootstrap (Rubin and Schenker 1986).
    first, last = rising.searchsorted(rising[near]), rising.searchsorted(rising[near], "right")
    shares = np.append(0, random.standard_exponential(len(rising)).cumsum())
    point = shares[first] + random.random(len(wanted)) * (shares[last] - shares[first])
    return order[np.minimum(shares.searchsorted(point, "right"), last) - 1]
