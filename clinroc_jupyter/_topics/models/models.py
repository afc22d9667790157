"""The prediction models: what they are, how their predictors entered, and their coefficients."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.draft import STUBS, Columns, Draft, each, frame
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names, tables
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, fitted_here, models
from clinroc_jupyter._topics.topic import TableKind, Topic, on_request
from clinroc_jupyter.errors import RocError

_MOST_PREDICTORS = 15
_MOST_GRADES = 12


def _methods(say: Writer) -> Iterator[str]:
    design, every = say.sample.design, names.primary_first(say.study)
    fitted = [predictions for predictions in every if not predictions.model.fitted]
    yield from _together(say) or (_model(say, predictions) for predictions in every)
    for predictions in every:
        yield from _settings(say, predictions)
    if fitted:
        selects = all(predictions.model.selects for predictions in fitted)
        yield say("methods.candidate_choice" if selects else "methods.predictor_choice")
    yield from _coding(say, every)
    scaled = [
        f for f in fitted if f.model.uses_lasso or (f.model.built_in and not f.model.regression)
    ]
    if scaled:
        yield say("methods.preparation", names=names.called(say, scaled))
    if fitted and design.weight is not None and not design.frequency:
        yield say("methods.weighted_fit")


def _kind(say: Writer, predictions: Predictions) -> str:
    model = predictions.model
    if not model.built_in:
        return say("methods.model.own", name=type(model.estimator).__name__)
    if model.estimator == "logistic" and say.sample.class_codes:
        return say("methods.model.multinomial")
    tuned = model.tune and not model.regression
    return say(f"methods.{'tuned_model' if tuned else 'model'}.{model.estimator}")


def _titles(say: Writer, codings: Iterable[Coding]) -> str:
    titles = dict.fromkeys(names.inline(say, coding) for coding in codings)
    if len(titles) <= _MOST_PREDICTORS:
        return say.names(titles, _MOST_PREDICTORS)
    return say("methods.many_predictors", count=len(titles), names=[*titles][:3])


def _to_predictors(say: Writer, codings: Sequence[Coding]) -> list[str]:
    transformed = {
        "log": [coding for coding in codings if coding.predictor.log],
        "spline": [coding for coding in codings if coding.predictor.knots],
    }
    steps = [
        say(f"methods.step.{step}", names=_titles(say, those), count=len(those))
        for step, those in transformed.items()
        if those
    ]
    if others := [c for c in codings if c.predictor.function and not c.predictor.log]:
        terms = [c.predictor.written(names.inline(say, c)) for c in others]
        steps.insert(0, say("methods.step.function", names=_titles(say, others), terms=terms))
    return steps


def _to_output(say: Writer, predictions: Predictions) -> list[str]:
    steps = ("balanced" if predictions.model.balanced else None, predictions.final.recalibrate)
    return [say(f"methods.step.{step}") for step in steps if step]


def _together(say: Writer) -> list[str]:
    """Models of the same predictors, if machine learning is among them, take one sentence."""
    every = names.predictions(say.study)
    alike = len({frozenset(one.predictors) for one in every}) == 1 and len(every) > 1
    if not alike or any(m.model.fitted for m in every) or all(m.model.regression for m in every):
        return []
    kinds = []
    for one in every:
        kind, title = _kind(say, one), say.score(one.name)
        kinds.append(kind if fold(title) in fold(kind) else kind + say.aside(title))
    selects, semicolon = any(one.model.selects for one in every), say("title.semicolon")
    first = say(
        "learners.together_candidates" if selects else "learners.together",
        count=len(every),
        kinds=say.names(kinds, len(kinds)),
        predictors=_titles(say, every[0].codings),
        steps=semicolon.join(["", *_to_predictors(say, every[0].codings)]),
    )
    further = (
        say("learners.steps", name=say.nouns.called(one.name), steps=semicolon.join(steps))
        for one in every
        if (steps := _to_output(say, one))
    )
    return [first, *further]


def _model(say: Writer, predictions: Predictions) -> str:
    """What it is, and what was done to its predictors and its output."""
    model, codings = predictions.model, predictions.codings
    steps = [*_to_predictors(say, codings), *_to_output(say, predictions)]
    entry = "trained" if model.fitted else "from_candidates" if model.selects else "fitted"
    return say(
        f"methods.{entry}",
        name=say.nouns.called(predictions.name),
        kind=_kind(say, predictions),
        predictors=_titles(say, codings),
        steps=say("title.semicolon").join(["", *steps]),
    )


def _settings(say: Writer, predictions: Predictions) -> Iterator[str]:
    name = say.nouns.called(predictions.name)
    if predictions.final.settings:
        yield say("methods.settings", name=name, settings=predictions.final.settings)
    if predictions.final.recalibrate:
        yield say("methods.recalibrated", name=name)


def _coding(say: Writer, every: list[Predictions]) -> Iterator[str]:
    """A user's estimator does its own coding, but for grades. ``_model`` tells of logarithms."""
    ways: dict[str, dict[str, None]] = {}
    # A reference category, or linearity, is a regression's concern: its account stands for all.
    told = {name for one in every if one.model.regression for name in one.predictors}
    for predictions in every:
        for position, coding in enumerate(predictions.codings):
            way = _way(predictions, coding)
            if coding.name in told and not predictions.model.regression:
                continue
            if way != "log" and (predictions.model.built_in or way == "ranked_grade"):
                ways.setdefault(way, {})[_described(say, predictions, position, way)] = None
    for way, texts in ways.items():
        yield say(
            f"methods.coding.{way}", names=say.names(texts, _MOST_PREDICTORS), count=len(texts)
        )


def _way(predictions: Predictions, coding: Coding) -> str:
    if coding.predictor.knots:
        return "spline"
    if coding.predictor.function:
        return "log"
    return "linear" if coding.kind == "number" and predictions.model.regression else coding.kind


def _described(say: Writer, predictions: Predictions, position: int, way: str) -> str:
    coding, encoder = predictions.codings[position], predictions.final.encoder
    name = names.inline(say, coding)
    levels = [names.level_title(say.study, coding, level) for level in coding.levels]
    if way == "category":
        reference = names.level_title(say.study, coding, encoder.reference(position))
        return say("methods.coding.reference", name=name, level=reference)
    if way == "ranked_grade":
        ranks = [f"{level} = {rank}" for rank, level in enumerate(levels)]
        ranks = ranks if len(ranks) <= _MOST_GRADES else [*ranks[:2], "…", ranks[-1]]
        return say("title.counted", label=name, count=say("title.comma").join(ranks))
    if way == "spline":
        knots = say.names(map(names.short, encoder.sheet_knots(position)), _MOST_GRADES)
        entry = "function_knots" if coding.predictor.function else "knots"
        entry, term = "log_knots" if coding.predictor.log else entry, coding.predictor.written(name)
        return say(f"methods.coding.{entry}", name=name, term=term, knots=knots)
    return name


def _brief_methods(say: Writer) -> Iterator[str]:
    if together := _together(say):
        yield from together
        return
    every = names.primary_first(say.study)
    yield from (_model(say, predictions) for predictions in every[:MOST_IN_FULL])
    if every[MOST_IN_FULL:]:
        yield say("brief.model.others", count=len(every) - MOST_IN_FULL)


def _trained(say: Writer) -> Iterator[str]:
    if len(models(say.study)) > len(fitted_here(say.study)):
        yield say("reviewers.trained")


def _predictions(study: Study) -> Draft:
    """Each patient's scores, which no paper or bundle includes."""
    sample, rows = study.sample, []
    if not (every := names.predictions(study)):
        raise RocError("not_a_model", name=study.names[0])
    outcomes = [sample.outcome.labels.labels[code] for code in sample.outcome.labels.codes]
    codes: list[int | None] = [*sample.class_codes]
    horizons: list[float | None] = [*sample.horizons]
    for predictions in every:
        index = predictions.final.table.features.index
        for code, horizon in product(codes or [None], horizons or [None]):
            both = (
                predictions.at_horizon(values, horizon)
                for values in (predictions.scores, predictions.final.scores)
            )
            scores = (values if code is None else values[:, code] for values in both)
            for place, (score, final) in enumerate(zip(*scores, strict=True)):
                row = {"name": predictions.name, "row": index[place], "actual": outcomes[place]}
                if code is not None:
                    row["class"] = sample.outcome.labels.labels[code]
                if horizon is not None:
                    row["horizon"] = horizon
                group = None if sample.groups is None else sample.groups.codes[place]
                if sample.groups is not None:
                    row["group"] = sample.groups.labels[sample.groups.codes[place]]
                how = sample.validation(Key(predictions.name, group=group))
                rows.append(row | {"validation": how, "risk": score, "final_risk": final})
    columns: Columns = {**STUBS, "row": "label", "actual": "class", "validation": "remark"}
    columns = {**columns, **each("decimal", "risk", "final_risk")}
    return Draft(frame(rows), columns, [Words(study.language)("footnote.predictions")])


def _has_regression(study: Study) -> bool:
    """With a coefficient: a Cox model has no intercept."""
    regressions = (model for model in names.predictions(study) if model.model.regression)
    return any(model.final.selected or not model.model.is_cox for model in regressions)


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(models(study)),
    tables=(
        TableKind("coefficients", tables.multivariable, _has_regression),
        TableKind("predictions", _predictions, on_request),
    ),
    methods=_methods,
    brief_methods=_brief_methods,
    answers={"validation": _trained},
)
