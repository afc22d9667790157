"""How well readers rate the same cases, in one way of reading or several."""

from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "readers"),
    main=(
        paragraph("patients", "ratings"),
        paragraph("baseline"),
        table("baseline"),
        paragraph("models", "imputation", "readers", "validation"),
        table("summary"),
        figure("roc"),
        table("readers"),
        figure("readers"),
        table("comparisons"),
        paragraph("reader_subgroups"),
        table("subgroups"),
        figure("subgroups"),
    ),
    supplement=common.supplement_without("tests"),
)
