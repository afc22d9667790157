"""What a user asks to have fitted. Importing this does not import scikit-learn."""

import math
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

TIMED = ("cox", "finegray")
REGRESSIONS = ("logistic", "lasso", "firth", *TIMED)
MACHINES = ("forest", "svm", "boosting", "xgboost")
BUILT_IN = (*REGRESSIONS, *MACHINES)
STEPWISE = ("backward", "forward")
SELECTIONS = (*STEPWISE, "univariable", "lasso")
PENALTIES = ("min", "1se")
RECALIBRATIONS = ("sigmoid", "isotonic")

_OPTIONS = ("balanced", "recalibrate", "per", "select", "penalty", "tune")
_MOST_IN_LABEL = 4
_USUAL_THRESHOLD = 0.05
_THRESHOLD = re.compile(r"(backward|forward|univariable) ?(?:p ?)?< ?(\d*\.?\d+)")


@dataclass(frozen=True)
class Selection:
    """One of SELECTIONS. A predictor's P must be below the ``threshold``; steps without use AIC."""

    method: str
    threshold: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A prediction model, which ``roc`` fits and validates as ``cv`` says.

    ``roc("outcome", Model(["age", "CRP"]), data=df)`` fits and validates a logistic regression.

    Parameters
    ----------
    features
        The predictors: a column name, a list of them, a DataFrame or a matrix. Left out, they are
        the columns that a trained model was fitted to, or else all the other columns. Besides
        a column, a name may be ``"log(x)"``, ``"spline(x)"`` or, for 4 knots, ``"spline(x, 4)"``.
    estimator
        ``"logistic"`` (unpenalised), ``"firth"``, ``"lasso"``, ``"forest"``, ``"svm"``,
        ``"boosting"`` or ``"xgboost"``, which encode categories, scale and impute inside each fold;
        or any scikit-learn classifier, Pipeline or search object. Yours is copied, never modified.
        With ``time``, it is ``"cox"``, or ``"finegray"`` where there are ``competing`` events.
    fitted
        The estimator is already trained: score it as it is, without refitting.
    balanced
        Give every class the same total weight in the fit. This distorts the probabilities.
    recalibrate
        ``"sigmoid"`` or ``"isotonic"``: correct the probabilities inside each training fold.
    per
        ``{predictor: 10}`` or ``{predictor: "sd"}``: the unit of its coefficient and odds ratio.
    select
        ``"backward"`` or ``"forward"`` (by AIC, or by P as in ``"forward < 0.05"``),
        ``"univariable"`` (P < 0.05, or as in ``"univariable < 0.1"``) or ``"lasso"``.
        It is repeated inside every fold and resample. A logistic regression selects for a model
        that is no regression, yours too.
    penalty
        Of the lasso: ``"min"`` (the default), ``"1se"``, or lambda on the scale of glmnet.
    tune
        Search a small grid of settings inside every fold: for a forest, an SVM or boosting.

    Examples
    --------
    >>> Model(["age", "log(CRP)"], per={"age": 10}, select="backward").label
    'logistic(age + log(CRP))'
    """

    features: Any = None
    estimator: Any = "logistic"
    _: KW_ONLY
    fitted: bool = False
    balanced: bool = False
    recalibrate: str | None = None
    per: Mapping[Any, float | str] | None = None
    select: str | None = None
    penalty: str | float | None = None
    tune: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", _features(self.features))
        for option in ("fitted", "balanced", "tune"):
            if not isinstance(value := getattr(self, option), bool | np.bool_):
                raise RocError("not_true_or_false", option=option, given=value)
        if self.recalibrate is not None:
            method = find(self.recalibrate, RECALIBRATIONS, "recalibration")
            object.__setattr__(self, "recalibrate", method)
        if isinstance(self.estimator, str):
            object.__setattr__(self, "estimator", find(self.estimator, BUILT_IN, "built_in_model"))
        else:
            _check_estimator(self.estimator, fitted=self.fitted)
        if self.fitted and self.built_in:
            raise RocError("built_in_not_trained", estimator=self.estimator)
        object.__setattr__(self, "per", _units(self.per))
        object.__setattr__(self, "select", _select(self.select))
        object.__setattr__(self, "penalty", _penalty(self.penalty))
        self._check_options()

    def _check_options(self) -> None:
        for option in _OPTIONS:
            if self.fitted and getattr(self, option):
                raise RocError("not_for_trained_model", option=option)
        for option in ("balanced", "recalibrate"):
            if self.is_cox and getattr(self, option):
                raise RocError("not_for_cox", option=option)
        if self.per and not self.regression:
            raise RocError("per_needs_regression", option="per")
        if self.tune and not self.tunable:
            code = "nothing_to_tune" if self.built_in else "tune_needs_built_in"
            raise RocError(code, option="tune")
        if self.select == "lasso" and self.estimator == "lasso":
            raise RocError("lasso_twice", option="select")
        if self.penalty and not self.uses_lasso:
            raise RocError("penalty_needs_lasso", option="penalty")

    @property
    def built_in(self) -> bool:
        """Whether the estimator is one of ours, given by its name."""
        return isinstance(self.estimator, str)

    @property
    def regression(self) -> bool:
        """Whether it is a built-in model that has coefficients."""
        return self.built_in and self.estimator in REGRESSIONS

    @property
    def tunable(self) -> bool:
        """Whether we have a grid for it. A lasso searches its own unless given a penalty."""
        searching = self.estimator == "lasso" and not isinstance(self.penalty, float)
        return self.built_in and (searching or self.estimator in MACHINES)

    @property
    def is_cox(self) -> bool:
        """Whether it models the time to an event, by Cox's regression or by Fine and Gray's."""
        return self.built_in and self.estimator in TIMED

    @property
    def uses_lasso(self) -> bool:
        """Whether it is a lasso, or has its predictors selected by one."""
        return self.select == "lasso" or (self.built_in and self.estimator == "lasso")

    @property
    def selects(self) -> bool:
        """Whether a fit may leave predictors out."""
        return self.uses_lasso or self.select is not None

    @property
    def selection(self) -> Selection | None:
        """``select``, as a method and a threshold."""
        if self.select is None:
            return None
        if stated := _THRESHOLD.fullmatch(self.select):
            return Selection(stated[1], float(stated[2]))
        return Selection(self.select, _USUAL_THRESHOLD if self.select == "univariable" else None)

    @property
    def label(self) -> str:
        """The name shown unless another is given: ``logistic(age + CRP)``, or the class's name."""
        if not self.built_in:
            return type(self.estimator).__name__
        names = getattr(self.features, "columns", self.features)
        if names is None or isinstance(names, np.ndarray):
            return self.estimator
        terms = [str(name) for name in names]
        if len(terms) > _MOST_IN_LABEL:
            terms = [*terms[: _MOST_IN_LABEL - 1], "…", terms[-1]]
        return f"{self.estimator}({' + '.join(terms)})"

    def __repr__(self) -> str:
        features = self.features
        shown = f"<{' x '.join(map(str, features.shape))}>" if hasattr(features, "shape") else None
        options = {key: getattr(self, key) for key in ("fitted", *_OPTIONS)}
        given = "".join(f", {key}={value!r}" for key, value in options.items() if value)
        return f"Model({shown or repr(features)}, {self.estimator!r}{given})"


def _positive(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool) and 0 < float(given) < math.inf


def _units(per: Any) -> dict[Any, float | str] | None:
    if per is None:
        return None
    if not isinstance(per, Mapping):
        raise RocError("bad_per", given=per, option="per")
    for unit in per.values():
        if not _positive(unit) and fold(unit) != "sd":
            raise RocError("bad_per", given=unit, option="per")
    return {name: "sd" if isinstance(unit, str) else unit for name, unit in per.items()}


def _select(select: Any) -> str | None:
    if select is None or fold(select) in SELECTIONS:
        return select and fold(select)
    stated = _THRESHOLD.fullmatch(fold(select))
    if not stated or not 0 < float(stated[2]) < 1:
        raise RocError("bad_select", given=select, option="select")
    return f"{stated[1]} < {stated[2]}"


def _penalty(penalty: Any) -> str | float | None:
    if penalty is None:
        return None
    if fold(penalty) not in PENALTIES and not _positive(penalty):
        raise RocError("bad_penalty", given=penalty, option="penalty")
    return fold(penalty) if isinstance(penalty, str) else float(penalty)


def _features(features: Any) -> Any:
    """None, a list of column names, a DataFrame or a two-dimensional array."""
    if features is None or hasattr(features, "columns"):
        return features
    if hasattr(features, "predict") or hasattr(features, "predict_proba"):
        raise RocError("estimator_before_predictors")
    if hasattr(features, "toarray"):
        raise RocError("sparse_predictors")
    if hasattr(features, "iloc"):
        return features.to_frame()
    if isinstance(features, str | int) or not hasattr(features, "__iter__"):
        return [features]
    if isinstance(features, set | frozenset | dict):
        raise RocError("predictors_not_a_list", kind=type(features).__name__)
    if isinstance(features, np.ndarray) and (features.ndim != 1 or features.dtype.kind in "bf"):
        return _matrix(features)
    names = list(features)
    if not names:
        raise RocError("no_predictor_listed")
    if isinstance(names[0], list | np.ndarray):
        return _matrix(names)
    repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
    if repeated:
        raise RocError("predictor_listed_twice", predictors=some(repeated, 4))
    return names


def _matrix(rows: Any) -> Any:
    try:
        matrix = np.asarray(rows)
    except ValueError:
        raise RocError("ragged_predictors") from None
    if matrix.ndim > 2 or not matrix.size:
        raise RocError("predictors_not_a_table", shape=str(matrix.shape))
    return matrix.reshape(len(matrix), -1)


def _check_estimator(estimator: Any, *, fitted: bool) -> None:
    if isinstance(estimator, type):
        raise RocError("estimator_is_a_class", estimator=estimator.__name__)
    name = type(estimator).__name__
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    if not hasattr(estimator, "fit") and not (fitted and scores):
        raise RocError("not_an_estimator", kind=name, choices=BUILT_IN)
    # A search over a Pipeline's last step, or a stack, shows its methods only once it is fitted.
    if not scores and (fitted or not hasattr(type(estimator), "predict_proba")):
        raise RocError("estimator_without_scores", estimator=name)
