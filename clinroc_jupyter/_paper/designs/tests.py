"""How often yes/no tests, and scores at cut-offs fixed in advance, are right."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, paragraph, table

PLAN = Plan(
    abstract=("patients", "cutoffs", "yes_no"),
    main=(
        *common.PATIENTS,
        paragraph("baseline"),
        table("baseline"),
        paragraph("cutoffs", "yes_no", "combinations"),
        table("agreement"),
        table("summary", when=conditions.some_are_measured),
        table("tests", when=conditions.few_tests_are_paired),
        paragraph("models", "accuracy", "validation", "comparisons"),
        *common.ZONES,
        *common.FURTHER,
    ),
    supplement=common.SUPPLEMENT,
)
