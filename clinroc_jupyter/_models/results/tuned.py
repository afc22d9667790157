"""What the search of a final model tried, and what it chose."""

from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._models.fitting.machines import GRIDS
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.results.final_model import FinalModel


@dataclass(frozen=True)
class Tuned:
    setting: str
    tried: str
    chosen: Any


def is_searched(model: Model) -> bool:
    """Whether its settings come from a search: ours, or the user's own."""
    if model.built_in:
        return model.tune
    from clinroc_jupyter._models.fitting.estimators import searches

    return bool(searches(model.estimator))


def tuned_settings(final: FinalModel) -> list[Tuned]:
    """Nothing where selection left no predictor to fit."""
    model = final.model
    if not model.built_in:
        from clinroc_jupyter._models.fitting.estimators import searched

        fitted = model.estimator if final.fit is None else final.fit.fitted.estimator
        return [Tuned(*setting) for setting in searched(fitted)]
    if not model.tune or final.fit is None or (built_in := final.fit.fitted.built_in) is None:
        return []
    if not model.regression:
        grid = GRIDS[model.estimator]
        chosen = built_in.chosen.items()
        return [Tuned(key, ", ".join(map(str, grid[key])), value) for key, value in chosen]
    if (lasso := built_in.lasso) is None or lasso.tuning is None:
        return []
    first, second, *_, last = lasso.tuning.penalties
    return [Tuned("lambda", f"{first:.3g}, {second:.3g}, …, {last:.3g}", lasso.penalty)]
