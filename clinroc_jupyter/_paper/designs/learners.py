"""Whether machine learning does better than a regression, and what the primary model rests on."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Item, Plan, figure, paragraph, table
from clinroc_jupyter._study.study import Study


def _apart(study: Study) -> bool:
    many = study.sample.train is not None and len(study.sample.group_codes) > 2
    return many and conditions.risks_are_stated(study)


def _dependence_fits(study: Study) -> bool:
    return conditions.primary_is_no_regression(study) and not _apart(study)


PLAN = Plan(
    abstract=("patients", "primary", "accuracy", "validation", "learners", "calibration"),
    main=(
        *common.PATIENTS,
        *common.TABLE_1_BY_COHORT,
        paragraph("models", "imputation", "selection", "tuning"),
        paragraph("primary", "learners"),
        table("models"),
        paragraph("accuracy", "cutoffs", "validation"),
        # Nine panels of several curves each would be too small to read.
        *(figure(kind, when=_apart) for kind in ("roc", "calibration", "decision")),
        *common.PERFORMANCE,
        Item("paragraph", ("comparisons", "yes_no", "combinations"), conditions.not_all_models),
        paragraph("indeterminate", "calibration", "updating", "decision"),
        paragraph("explanations"),
        figure("shap"),
        figure("dependence", when=_dependence_fits),
        *common.ZONES,
        *common.FURTHER,
    ),
    supplement=(*common.SUPPLEMENT, *common.NOMOGRAM),
    also_in_methods=("comparisons",),
)
