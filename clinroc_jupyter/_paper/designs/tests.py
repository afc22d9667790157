"""How often yes/no tests, and scores at cut-offs fixed in advance, are right.

Their AUCs are in the supplement.
"""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "yes_no"),
    main=(
        *common.PATIENTS,
        paragraph("baseline"),
        table("baseline"),
        paragraph("yes_no", "combinations"),
        table("agreement"),
        table("tests", when=conditions.few_tests_are_paired),
        *common.ZONES,
        paragraph("adjusted"),
        table("adjusted"),
        paragraph("subgroups"),
        table("groups", when=conditions.has_subgroups),
        paragraph("partial"),
    ),
    supplement=(
        *common.supplement_without("counts", "cutoffs"),
        table("counts", when=conditions.has_subgroups),
        figure("forest", when=conditions.has_subgroups),
    ),
    also_in_methods=("cutoffs",),
)
