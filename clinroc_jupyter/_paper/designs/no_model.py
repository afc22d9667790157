"""Selection kept no predictor: the paper says so, and reports no performance."""

from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, paragraph, table

PLAN = Plan(
    abstract=("patients", "nothing_kept"),
    main=(
        *common.PATIENTS,
        *common.TABLE_1_BY_COHORT,
        paragraph("models", "selection", "nothing_kept"),
        table("univariable"),
    ),
    supplement=(table("baseline"), table("selection")),
)
