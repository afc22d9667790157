"""Which of many markers tell cases from controls, allowing for their number."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "screening"),
    main=(
        paragraph("patients"),
        paragraph("baseline", "levels"),
        table("baseline"),
        figure("dots", when=conditions.few_measured_markers),
        paragraph("accuracy", "screening", "cutoffs"),
        table("summary"),
        figure("roc"),
        *common.ZONES,
    ),
    supplement=(*common.SUPPLEMENT, figure("forest")),
)
