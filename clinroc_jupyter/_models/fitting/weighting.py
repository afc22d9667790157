"""Getting row weights to the classifiers within a user's estimator."""

from collections.abc import Iterable
from inspect import Parameter, signature
from typing import Any

from clinroc_jupyter._models.fitting.estimators import last_step, parameters, parts
from clinroc_jupyter._models.scikit import is_a, sklearn
from clinroc_jupyter.errors import RocError

_WEIGHT = "sample_weight"
# Without metadata routing, these hand their members the bare keyword, which a Pipeline refuses.
_ENSEMBLES = ("StackingClassifier", "VotingClassifier")


def keyword(estimator: Any) -> str:
    """The keyword of ``fit`` that carries weights to the last step, without metadata routing."""
    return last_step(estimator)[0] + _WEIGHT


def prepare(name: str, estimator: Any, option: str) -> bool:
    """Make our own copy of an estimator ready for weights. True if they must be routed.

    They are routed where the user has requested them somewhere, or where nothing else delivers
    them. Classifiers and scorers then take them, unless the user has said otherwise.
    """
    last = last_step(estimator)[1]
    nested = type(last).__name__ in _ENSEMBLES and any(
        is_a(part, "pipeline.Pipeline") or type(part).__name__ == "RFECV" for part in parts(last)
    )
    requested = any(_request(part, "fit") for part in parts(estimator))
    if not (requested or nested or type(last).__name__ in ("RFECV", "OneVsRestClassifier")):
        if not _accepts_weights(last):
            raise RocError("weights_not_taken", name=name, part=type(last).__name__, option=option)
        return False
    with sklearn.config_context(enable_metadata_routing=True):
        for part in list(parts(estimator)):
            scoring = parameters(part).get("scoring")
            if type(part).__name__ == "RFECV":
                scoring = scoring or "accuracy"  # it makes its own scorer, which asks for nothing
            if isinstance(scoring, str):
                scorer = sklearn.metrics.get_scorer(scoring)
                part.set_params(scoring=scorer.set_score_request(sample_weight=True))
            asks = hasattr(part, "fit") and _requests(part, "fit") is not None
            if asks and sklearn.base.is_classifier(part):
                if not _accepts_weights(part):
                    about = {"name": name, "part": type(part).__name__, "option": option}
                    raise RocError("weights_not_taken", **about)
                _settle(part, "fit", wanted=True)
            _settle(part, "fit", wanted=False)
            _settle(part, "score", wanted=True)
    return True


def _accepts_weights(estimator: Any) -> bool:
    if not hasattr(estimator, "fit"):
        return True
    accepted = signature(estimator.fit).parameters
    return _WEIGHT in accepted or any(p.kind is Parameter.VAR_KEYWORD for p in accepted.values())


def _requests(part: Any, method: str) -> dict[str, Any] | None:
    """What a part asks for in that method; None for one that only passes things on."""
    if is_a(part, "frozen.FrozenEstimator"):
        return None
    if isinstance(part, type) or not hasattr(part, "get_metadata_routing"):
        return None
    if any(hasattr(inner, "fit") for inner in parts(parameters(part))):
        return None
    routing = part.get_metadata_routing()
    if isinstance(routing, Iterable):  # it also routes, to a splitter or to callbacks
        routing = next((pair.router for name, pair in routing if name == "$self_request"), None)
    return getattr(getattr(routing, method, None), "requests", None)


def _request(part: Any, method: str) -> Any:
    return (_requests(part, method) or {}).get(_WEIGHT, False)


def _settle(part: Any, method: str, *, wanted: bool) -> None:
    """Answer a request that the user left open. There is one weight, whatever they called it."""
    request = _request(part, method)
    if request is None or isinstance(request, str):
        getattr(part, f"set_{method}_request")(sample_weight=wanted or request is not None)
