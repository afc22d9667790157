"""The topics, in the order of a paper."""

from clinroc_jupyter._topics.accuracy import accuracy, partial
from clinroc_jupyter._topics.classes import classes
from clinroc_jupyter._topics.comparisons import comparisons, screening
from clinroc_jupyter._topics.cutoffs import cutoffs, zones
from clinroc_jupyter._topics.levels import dots
from clinroc_jupyter._topics.models import effects, models, odds, selection
from clinroc_jupyter._topics.nomogram import nomogram
from clinroc_jupyter._topics.patients import baseline, patients
from clinroc_jupyter._topics.prognosis import censoring, concordance, cox, survival
from clinroc_jupyter._topics.readers import readers
from clinroc_jupyter._topics.risks import calibration, decision, reclassification
from clinroc_jupyter._topics.shared import software
from clinroc_jupyter._topics.subgroups import adjusted, cohorts, subgroups
from clinroc_jupyter._topics.validation import validation
from clinroc_jupyter._topics.yes_no import combinations, yes_no

TOPICS = (
    patients.TOPIC,
    cohorts.TOPIC,
    baseline.TOPIC,
    dots.TOPIC,
    models.TOPIC,
    selection.TOPIC,
    odds.TOPIC,
    cox.TOPIC,
    effects.TOPIC,
    nomogram.TOPIC,
    concordance.TOPIC,
    accuracy.TOPIC,
    readers.TOPIC,
    screening.TOPIC,
    classes.TOPIC,
    censoring.TOPIC,
    validation.TOPIC,
    cutoffs.TOPIC,
    comparisons.TOPIC,
    yes_no.TOPIC,
    combinations.TOPIC,
    zones.TOPIC,
    adjusted.TOPIC,
    subgroups.TOPIC,
    partial.TOPIC,
    calibration.TOPIC,
    decision.TOPIC,
    reclassification.TOPIC,
    survival.TOPIC,
    software.TOPIC,
)
