"""Options that cannot go together. None is accepted and then ignored."""

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._study.request.class_columns import positive_choices
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.settings import Settings
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

NEEDS = [("train", "by"), ("horizons", "time"), ("competing", "time"), ("time", "horizons")]
EXCLUDES = [("time", "id"), ("time", "weight"), ("time", "classes")]
NOT_SCREENED = ("by", "split", "id", "weight", "time", "classes", "partial", "subgroups")


def is_screening(request: Request, inputs: Inputs) -> bool:
    star = isinstance(request.scores, str) and request.scores == "*"
    return star and (inputs.data is None or "*" not in inputs.data.columns)


def check_options(request: Request, *, screening: bool) -> None:
    for option, needed in NEEDS:
        if request.has(option) and not request.has(needed):
            what = Phrase(f"needed.{needed}")
            raise RocError("option_needs_another", option=option, needed=needed, what=what)
    for option, other in EXCLUDES if request.has("train") else [("split", "by"), *EXCLUDES]:
        if request.has(option) and request.has(other):
            cure = Phrase(f"cure.{option}_with_{other}")
            raise RocError("options_conflict", option=option, other=other, cure=cure)
    if request.frequency and request.weight is None:
        what = Phrase("needed.weight")
        raise RocError("option_needs_another", option="weight_type", needed="weight", what=what)
    if request.frequency and request.split is not None and request.id is None:
        raise RocError("split_of_counts", option="split")
    if screening:
        _check_screen(request)


def _check_screen(request: Request) -> None:
    unsupported = [option for option in NOT_SCREENED if request.has(option)]
    if not request.settings.closed_form:
        unsupported.append("ci")
    if request.probability:
        unsupported.append("probability")
    if unsupported:
        option = unsupported[0]
        typed = f"ci: {request.settings.ci}" if option == "ci" else option
        raise RocError("not_with_screen", option=option, typed=typed)


def check_terms(request: Request, terms: list[Term], outcome: Outcome, *, screening: bool) -> None:
    if screening and outcome.multiclass:
        raise RocError(
            "screen_needs_positive",
            outcome=outcome.name,
            labels=outcome.labels.describe(),
            choices=positive_choices(outcome.labels),
        )
    models = [term.model for term in terms if term.model]
    for term in terms:
        if term.model is not None:
            _check_timing(term, request.time, is_cox=term.model.is_cox)
            if term.model.built_in and term.model.estimator == "finegray" and not outcome.competing:
                raise RocError("finegray_needs_competing", name=term.name)
    if request.cv not in ("auto", 5) and all(model.fitted for model in models):
        raise RocError("cv_without_model", option="cv")
    if request.classes is not None and all(
        term.kind in ("marker", "combination", "readers") for term in terms
    ):
        raise RocError("classes_without_columns", option="classes")


def _check_timing(term: Term, time: object, *, is_cox: bool) -> None:
    if time is None:
        if is_cox:
            raise RocError("cox_needs_time", name=term.name)
    elif not is_cox:
        raise RocError("model_with_time", option="time")
    elif isinstance(time, str) and fold(time) in (fold(heading) for heading, _ in term.columns):
        raise RocError("time_as_predictor", name=term.name, time=time)


def check_design(settings: Settings, design: Design) -> None:
    if settings.ci == "delong" and not design.simple and not design.counted_repeats:
        raise RocError("delong_not_applicable", option="ci")
