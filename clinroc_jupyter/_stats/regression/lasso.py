"""The lasso's path (Tibshirani 1996), on the scale of glmnet (Friedman et al. 2010).

It is solved by Newton steps within the orthant of the current signs (Keskar et al. 2016), which
reach the exact minimum in a few steps from that of the previous penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from clinroc_jupyter._stats.results import Bools, Floats, Ints

# From the linear predictors of some fits (fits x rows, and overwritten) and those fits' places:
# each one's log-likelihood for each unit of weight, and its first and minus its second derivative
# in each row's linear predictor.
RowDerivatives: TypeAlias = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]

_TOLERANCE = 1e-9
_MOST_STEPS = 500
_MOST_HALVINGS = 40
_MOST_ENTERING = 10
_DAMPING = 1e-11
_SHORT_STEP = 1e-3  # after which the error is about its square
_BATCH = 2**15  # linear predictors at once, so that they stay in the cache
_FEW_COLUMNS, _MOST_PRODUCTS = 40, 2**22


@dataclass(frozen=True, eq=False)
class Loss:
    """Of some number of ``fits``.

    A partial likelihood has no intercept, and its information is that of the rows less that of the
    ``means`` of its risk sets. This takes columns by rows, and then as ``derivatives`` does.
    """

    derivatives: RowDerivatives
    fits: int
    means: Callable[[Floats, Floats, Ints], Floats] | None = None


def binomial(case: Bools, weight: Floats) -> Loss:
    """Of logistic regression. ``weight`` is fits x rows."""
    shares, sign = weight / weight.sum(axis=1, keepdims=True), np.where(case, 1.0, -1.0)

    def derivatives(linear: Floats, fits: Ints) -> tuple[Floats, Floats, Floats]:
        linear *= -sign
        against = np.exp(np.minimum(linear, 700, out=linear), out=linear)  # the odds of a row
        share, total = shares[fits], 1 + against
        value = -np.vecdot(share, np.log(total))
        share *= against
        share /= total
        return value, share * sign, np.divide(share, total, out=total)

    return Loss(derivatives, len(weight))


def lasso_path(x: Floats, loss: Loss, penalties: Floats, *, rough: bool = False) -> Floats:
    """What minimises ``penalty * sum|b| - log-likelihood``: fits x penalties x columns.

    The first column of ``x`` is ones, and is not penalised. Falling penalties are the quickest.
    They may differ by fit and column, and then have the shape of the result. A ``rough`` path has
    about six decimals, which is enough to choose among the penalties.
    """
    costs = penalties[:, None] if penalties.ndim == 1 else penalties
    costs = np.broadcast_to(costs, (loss.fits, costs.shape[-2], x.shape[1])).copy()
    costs[..., 0] = 0 if loss.means is None else 1
    search, short = _Search(x, loss), _SHORT_STEP if rough else 0
    path = np.stack([search.minimum(cost, short) for cost in costs.swapaxes(0, 1)], axis=1)
    # A column on the very edge of entering is left with rounding error in place of its 0.
    return np.where(np.abs(path) < 100 * _TOLERANCE, 0, path)


class _Search:
    """Where each fit stands, with its derivatives there, from one penalty to the next."""

    def __init__(self, x: Floats, loss: Loss) -> None:
        rows, columns = x.shape
        self._x, self._loss, self._products = np.ascontiguousarray(x.T), loss, None
        # With the products of all pairs of columns, one multiplication gives every information.
        if loss.fits > 1 and columns <= _FEW_COLUMNS and rows * columns**2 <= 2 * _MOST_PRODUCTS:
            first, second = self._upper = np.triu_indices(columns)
            self._products = np.ascontiguousarray((self._x[first] * self._x[second]).T)
            self._pair = np.empty((columns, columns), dtype=np.int64)
            self._pair[first, second] = self._pair[second, first] = np.arange(len(first))
        self._coefficients, self._pull = np.zeros((2, loss.fits, columns))
        self._value = np.empty(loss.fits)
        # Of each row, or of each pair of columns.
        width = rows if self._products is None else self._products.shape[1]
        self._curvature = np.empty((loss.fits, width))
        self._move(np.arange(loss.fits), self._coefficients)

    def _move(self, fits: Ints, coefficients: Floats) -> None:
        self._coefficients[fits], size = coefficients, max(_BATCH // self._x.shape[1], 16)
        for first in range(0, len(fits), size):
            part, linear = fits[first : first + size], coefficients[first : first + size] @ self._x
            means = 0.0 if self._products is None else self._means(linear, part)
            self._value[part], residual, curvature = self._loss.derivatives(linear, part)
            self._pull[part] = residual @ self._x.T
            products = self._products
            self._curvature[part] = curvature if products is None else curvature @ products - means

    def _means(self, linear: Floats, fits: Ints) -> Floats | float:
        if self._loss.means is None:
            return 0
        return self._loss.means(self._x, linear, fits)[:, *self._upper]

    def minimum(self, costs: Floats, short: float) -> Floats:
        """Each fit stops on its own. A last step that is ``short`` is taken on trust."""
        fits, last_step = np.arange(len(costs)), np.zeros_like(costs)
        for _ in range(_MOST_STEPS):
            before, pull, cost = self._coefficients[fits], self._pull[fits], costs[fits]
            inside = (before != 0) | (cost == 0)
            sign = np.where(cost == 0, 0, np.sign(np.where(inside, before, pull)))
            excess = np.where(inside, -np.inf, np.abs(pull) - cost)
            entering = excess > _TOLERANCE
            if entering.sum(axis=1).max() > _MOST_ENTERING:
                entering &= excess >= np.sort(excess)[:, -_MOST_ENTERING, None]
            slope = (pull - cost * sign) * (inside | entering)
            if not (moving := np.abs(slope).max(axis=1) > _TOLERANCE).any():
                break
            step = self._step(fits, slope, inside | entering, sign * entering)
            length = np.abs(step).max(axis=1, keepdims=True)
            # No column may be about to leave or to enter.
            steady = np.where(inside, (before + step) * sign >= 0, excess < -length)
            trusted = moving & (steady & (length < short)).all(axis=1)
            last_step[fits[trusted]] = step[trusted]
            if not (moving := moving & ~trusted).any():
                break
            fits = fits[moving]
            self._descend(fits, step[moving], sign[moving], cost[moving])
        return self._coefficients + last_step

    def _descend(self, fits: Ints, step: Floats, sign: Floats, cost: Floats) -> None:
        before, crossing = self._coefficients[fits], step * sign < 0
        to_zero = np.where(crossing, -before / np.where(crossing, step, 1), 1).min(axis=1)
        most = np.vecdot(np.abs(before), cost) - self._value[fits] + 1e-14
        length, worse = np.ones(len(fits)), np.ones(len(fits), dtype=bool)
        for _ in range(_MOST_HALVINGS):
            after = before + length[:, None] * step
            after[after * sign < 0] = 0
            self._move(fits[worse], after[worse])
            worse = np.vecdot(np.abs(after), cost) - self._value[fits] > most
            if not worse.any():
                break
            # As far as the first coefficient that reaches 0, the step is surely downhill.
            shorter = np.minimum(length / 2, np.where(length < 0.3, to_zero * (1 + 1e-9), 1))
            length = np.where(worse, shorter, length)

    def _step(self, fits: Ints, slope: Floats, free: Bools, entering: Floats) -> Floats:
        """Newton's step in the free columns, less any that would enter against its sign."""
        if self._products is None:
            taken = np.argsort(~free, axis=1, kind="stable")[:, : free.sum(axis=1).max()]
            information = np.array(list(map(self._information, fits, taken)))
        else:
            taken = np.flatnonzero(free.any(axis=0))
            information = self._curvature[fits].take(self._pair[taken[:, None], taken], axis=1)
        step, at = np.zeros_like(slope), (np.arange(len(free))[:, None], taken)
        step[at] = _solved(information, slope[at], free[at], entering[at])
        return step

    def _information(self, fit: int, taken: Ints) -> Floats:
        x, fits = self._x[taken], np.array([fit])
        information: Floats = (x * self._curvature[fit]) @ x.T
        if self._loss.means is not None:
            information -= self._loss.means(x, self._coefficients[fits, taken][None] @ x, fits)[0]
        return information


def _solved(information: Floats, slope: Floats, free: Bools, entering: Floats) -> Floats:
    information[~free] = 0  # the row of a column that is held then says that its step is 0
    information.reshape(len(free), -1)[:, :: free.shape[1] + 1] += np.where(free, _DAMPING, 1)
    step = np.linalg.solve(information, (slope * free)[..., None])[..., 0] * free
    against = step * entering < 0
    if (again := against.any(axis=1)).any():
        step[again] = _solved(
            information[again], slope[again], (free & ~against)[again], entering[again]
        )
    return np.asarray(step, dtype=np.float64)
