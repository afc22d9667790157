"""Whether a model's risks tell patients apart, are right, and are of use."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=(
        "patients",
        "primary",
        "accuracy",
        "validation",
        "comparisons",
        "calibration",
        "indeterminate",
        "by_level",
        "adjusted",
    ),
    main=(
        *common.PATIENTS,
        *common.TABLE_1_BY_COHORT,
        *common.THE_MODEL,
        paragraph("primary", "accuracy", "cutoffs", "validation"),
        table("summary"),
        *common.PERFORMANCE,
        paragraph("comparisons", "yes_no", "indeterminate", "combinations"),
        table("comparisons", when=conditions.a_few_are_compared),
        paragraph("calibration", "updating", "decision"),
        paragraph("explanations"),
        figure("shap", when=conditions.primary_is_no_regression),
        figure("dependence", when=conditions.primary_is_no_regression),
        *common.ZONES,
        *common.FURTHER,
    ),
    supplement=(*common.SUPPLEMENT, *common.NOMOGRAM),
)
