"""How often yes/no tests, and scores at cut-offs fixed in advance, are right.

Their AUCs are in the supplement.
"""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "yes_no", "indeterminate", "by_level"),
    main=(
        *common.PATIENTS,
        paragraph("baseline"),
        table("baseline"),
        paragraph("yes_no", "indeterminate", "combinations"),
        table("crosstab"),
        table("agreement"),
        table("tests", when=conditions.few_tests_are_paired),
        *common.ZONES,
        *common.LEVELS,
        paragraph("adjusted"),
        table("adjusted"),
        paragraph("subgroups"),
        table("subgroups"),
        figure("subgroups"),
        paragraph("partial"),
    ),
    supplement=common.supplement_without("counts", "cutoffs"),
    also_in_methods=("cutoffs",),
)
