"""How well markers tell cases from controls, alone and combined."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=(
        "patients",
        "accuracy",
        "validation",
        "cutoffs",
        "comparisons",
        "yes_no",
        "indeterminate",
        "by_level",
        "adjusted",
    ),
    main=(
        *common.PATIENTS,
        paragraph("baseline", "levels"),
        table("baseline"),
        figure("dots", when=conditions.few_measured_markers),
        paragraph("models", "imputation", "selection", "odds", "effects"),
        table("univariable", when=conditions.few_predictors),
        paragraph("accuracy", "validation", "cutoffs"),
        table("summary", when=conditions.some_are_measured),
        figure("roc"),
        paragraph("comparisons"),
        table("comparisons", when=conditions.a_few_are_compared),
        paragraph("yes_no", "indeterminate", "combinations"),
        table("tests", when=conditions.few_tests_are_paired),
        *common.ZONES,
        *common.FURTHER,
    ),
    supplement=common.SUPPLEMENT,
)
