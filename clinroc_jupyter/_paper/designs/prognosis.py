"""Whether a score foretells an event. Cut-offs and sensitivity are in the supplement."""

from dataclasses import replace

from clinroc_jupyter._paper.designs import common
from clinroc_jupyter._paper.items import Plan, figure, paragraph, table

PLAN = Plan(
    abstract=("patients", "concordance", "accuracy", "validation", "calibration", "survival"),
    main=(
        *common.PATIENTS,
        *common.TABLE_1_BY_COHORT,
        *common.THE_MODEL,
        paragraph("concordance"),
        table("concordance"),
        paragraph("accuracy", "validation", "comparisons", "indeterminate", "combinations"),
        *(replace(item, cutoffs=False) for item in common.PERFORMANCE),
        paragraph("calibration", "updating", "decision"),
        paragraph("survival"),
        figure("survival"),
        *common.FURTHER,
    ),
    supplement=(*common.SUPPLEMENT, *common.NOMOGRAM),
)
