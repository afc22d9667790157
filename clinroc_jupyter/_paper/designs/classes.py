"""How well three classes or more are told apart."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "accuracy", "validation", "comparisons"),
    main=(
        paragraph("patients", "left_out", "cohorts"),
        paragraph("baseline"),
        table("baseline", when=conditions.few_classes),
        paragraph("models", "imputation", "selection", "odds", "effects"),
        paragraph("accuracy", "classes", "validation", "cutoffs"),
        table("summary"),
        figure("roc"),
        table("classes"),
        figure("confusion"),
        paragraph("comparisons"),
        table("comparisons", when=conditions.a_few_are_compared),
        *common.ZONES,
        *common.FURTHER,
    ),
    supplement=(*common.SUPPLEMENT, *common.NOMOGRAM),
)
