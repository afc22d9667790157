"""When a table or a figure has something to tell, and fits a page. No result is consulted."""

from clinroc_jupyter._report.writer import MOST_NAMED
from clinroc_jupyter._study.diagnosis import correlations
from clinroc_jupyter._study.prediction import explanations
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.levels.charts import markers
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.risks import curves
from clinroc_jupyter._topics.shared.leading import measured
from clinroc_jupyter._topics.yes_no import tables as yes_no

_MOST_COLUMNS = 4  # of patients, in Table 1
_MOST_PREDICTORS = 25
_MOST_AXES = 12


def some_are_left_out(study: Study) -> bool:
    return study.sample.flow.left_out > 0


def few_cohorts(study: Study) -> bool:
    cohorts = study.sample.train is not None and len(study.sample.group_codes) <= _MOST_COLUMNS
    return cohorts and "cohorts" in contents.table_kinds(study)


def few_classes(study: Study) -> bool:
    return len(study.sample.outcome.classes) <= _MOST_COLUMNS


def no_table_by_cohort(study: Study) -> bool:
    return not few_cohorts(study)


def has_markers(study: Study) -> bool:
    return bool(markers(study))


def few_measured_markers(study: Study) -> bool:
    listed = markers(study)
    return len(listed) <= MOST_NAMED and not all(study.sample.scores[n].graded for n in listed)


def few_correlations(study: Study) -> bool:
    return len(correlations.distinct(study)) <= MOST_NAMED


def some_are_measured(study: Study) -> bool:
    return bool(measured(study))


def a_few_are_compared(study: Study) -> bool:
    """The text gives a single comparison whole."""
    return 2 < len(measured(study)) <= len(study.names) <= MOST_NAMED


def _paired_tests(study: Study) -> int:
    return sum(len(yes_no.leading_pairs(study, key)) for key in yes_no.settings(study))


def tests_are_paired(study: Study) -> bool:
    return _paired_tests(study) > 0


def few_tests_are_paired(study: Study) -> bool:
    return 0 < _paired_tests(study) <= MOST_NAMED


def _most_predictors(study: Study) -> int:
    models = names.predictions(study)
    return max((len(model.predictors) for model in models if model.model.regression), default=0)


def one_predictor(study: Study) -> bool:
    return _most_predictors(study) == 1


def few_predictors(study: Study) -> bool:
    return _most_predictors(study) <= _MOST_PREDICTORS


def no_univariable_table(study: Study) -> bool:
    """That table has the final model's coefficients and equation too."""
    return "univariable" not in contents.table_kinds(study)


def primary_has_a_small_nomogram(study: Study) -> bool:
    model = study.sample.scores[subject_of(study).primary].predictions
    if model is None or model.model.balanced or (nomogram := model.final.nomogram) is None:
        return False
    return 1 < len(nomogram.axes) <= _MOST_AXES


def primary_is_no_regression(study: Study) -> bool:
    return subject_of(study).primary in (model.name for model in explanations.opaque(study))


def not_all_models(study: Study) -> bool:
    return len(names.predictions(study)) < len(study.names)


def risks_are_stated(study: Study) -> bool:
    """A column between 0 and 1 is no risk unless the author says so."""
    return curves.has_risks(study) and bool(curves.stated(study))


def no_risk_is_assumed(study: Study) -> bool:
    return not curves.on_assumed(study)


def region_is_given(study: Study) -> bool:
    return study.partial is not None


def some_are_indeterminate(study: Study) -> bool:
    return "indeterminate" in contents.table_kinds(study)
