"""Which of many markers tell cases from controls, allowing for their number."""

from clinroc_jupyter._paper import conditions
from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "screening"),
    main=(
        paragraph("patients", "left_out"),
        paragraph("baseline"),
        table("baseline"),
        paragraph("accuracy", "screening", "cutoffs", "levels"),
        table("summary"),
        figure("roc"),
        figure("dots", when=conditions.few_measured_markers),
        *common.ZONES,
        *common.LEVELS,
    ),
    supplement=(*common.SUPPLEMENT, figure("forest")),
)
