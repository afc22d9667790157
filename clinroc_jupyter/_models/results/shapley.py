"""SHAP values of any prediction function, from rows that mix a patient with a background row.

The shap library is handed the game itself, whose input says which predictors are the patient's.
So it never meets a category or a gap, and one call of the model serves many patients.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import PredictorTable
from clinroc_jupyter._models.extras import imported
from clinroc_jupyter._stats.results import Bools, Floats, Ints

MOST_ENUMERATED = 6  # predictors; all their subsets cost about what a permutation of 30 does


def taken(table: PredictorTable, rows: Ints) -> PredictorTable:
    features, original = (
        frame.iloc[rows].reset_index(drop=True) if frame.shape[1] else pd.DataFrame()
        for frame in (table.features, table.original)
    )
    return PredictorTable(features, table.codings, original)


@dataclass(frozen=True, eq=False)
class Game:
    """``predict`` gives rows by outputs. ``players`` are the positions of the predictors."""

    predict: Callable[[PredictorTable], Floats]
    background: PredictorTable
    players: Ints
    seed: int

    def values(self, rows: PredictorTable) -> Floats:
        """Rows by players by outputs."""
        few = len(self.players) <= MOST_ENUMERATED
        return self._enumerated(rows) if few else self._permuted(rows)

    def _enumerated(self, rows: PredictorTable) -> Floats:
        """Exact: Kernel SHAP (Lundberg and Lee 2017) over every subset."""
        count, (patients, others) = len(self.players), self._sizes(rows)

        def means(masks: Floats) -> Floats:
            own = np.repeat(masks[:, None] > 0, others, axis=1)
            return self._mixed(rows, own).mean(axis=2).reshape(len(masks), -1)

        explainer = imported("shap").KernelExplainer(means, np.zeros((1, count)))
        values = explainer.shap_values(np.ones(count), nsamples=2**count, l1_reg=False)
        return np.moveaxis(values.reshape(count, patients, -1), 0, 1)

    def _permuted(self, rows: PredictorTable) -> Floats:
        """One order of the predictors, forwards and backwards, which is exact for pairs of them.

        Each background row numbers the predictors in its own way, so that their mean is over as
        many different orders, at the cost of one.
        """
        count, (patients, others) = len(self.players), self._sizes(rows)
        numbers = np.tile(np.arange(count), (others, 1))
        numbers = np.random.default_rng(self.seed).permuted(numbers, axis=1)

        def outputs(masks: Floats) -> Floats:
            return self._mixed(rows, masks[:, numbers] > 0).reshape(len(masks), -1)

        explainer = imported("shap").PermutationExplainer(
            outputs, lambda mask, _: (1.0 * mask[None],), seed=self.seed
        )
        once = {"max_evals": 2 * count + 1, "batch_size": 2 * count + 1}
        unwanted = {"main_effects": False, "error_bounds": False, "outputs": None}
        values = explainer.explain_row(np.ones(count), **once, **unwanted, silent=True)["values"]
        values = values.reshape(count, patients, others, -1)
        return np.moveaxis(values[numbers.T, :, np.arange(others)].mean(axis=1), 0, 1)

    def _sizes(self, rows: PredictorTable) -> tuple[int, int]:
        return len(rows.features), len(self.background.features)

    def _mixed(self, rows: PredictorTable, own: Bools) -> Floats:
        """Masks by rows by background rows by outputs, for ``own`` of masks by those by players."""
        patients, others = self._sizes(rows)
        first, second = rows.values[:, None, self.players], self.background.values[:, self.players]
        differs = (first != second) & ~(np.isnan(first) & np.isnan(second))
        # A mixture is predicted only where it is not the same as under the mask before.
        new = np.ones((len(own), patients, others), dtype=bool)
        new[1:] = np.einsum("mbp,rbp->mrb", own[1:] != own[:-1], differs)
        mask, patient, other = np.nonzero(new)
        source = np.where(own[mask, other], others + patient[:, None], other[:, None])
        predicted = self.predict(self._table(rows, other, source))
        place = np.zeros(new.shape, dtype=np.int64)
        place[new] = np.arange(len(mask))
        return predicted[np.maximum.accumulate(place, axis=0)]

    def _table(self, rows: PredictorTable, other: Ints, source: Ints) -> PredictorTable:
        """``source`` counts through the background and then the rows, for each player."""
        keys = self.background.features.columns[self.players]
        sources = dict(zip(keys, source.T, strict=True))

        def mixed(background: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
            columns = {}
            for key in background:
                if key not in sources:
                    columns[key] = background[key].array.take(other)
                elif key in given:
                    columns[key] = pd.concat([background[key], given[key]]).array.take(sources[key])
            return pd.DataFrame(columns, pd.RangeIndex(len(other)))

        features = mixed(self.background.features, rows.features)
        original = mixed(self.background.original, rows.original)
        return PredictorTable(features, rows.codings, original)
