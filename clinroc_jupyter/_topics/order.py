"""The topics, by the names that a design lists, in the order of Methods and the full text."""

from clinroc_jupyter._topics.accuracy import accuracy, partial
from clinroc_jupyter._topics.classes import classes
from clinroc_jupyter._topics.comparisons import comparisons, screening
from clinroc_jupyter._topics.cutoffs import cutoffs, zones
from clinroc_jupyter._topics.explanations import explanations
from clinroc_jupyter._topics.learners import contest, tuning
from clinroc_jupyter._topics.levels import correlations, dots, levels
from clinroc_jupyter._topics.models import (
    effects,
    imputation,
    models,
    nothing_kept,
    odds,
    selection,
)
from clinroc_jupyter._topics.nomogram import nomogram
from clinroc_jupyter._topics.patients import baseline, left_out, patients
from clinroc_jupyter._topics.prognosis import censoring, concordance, cox, performance, survival
from clinroc_jupyter._topics.readers import readers
from clinroc_jupyter._topics.readers import sample as ratings
from clinroc_jupyter._topics.readers import subgroups as reader_subgroups
from clinroc_jupyter._topics.risks import calibration, decision, reclassification, updating
from clinroc_jupyter._topics.sample_size import adequacy
from clinroc_jupyter._topics.shared import primary, software
from clinroc_jupyter._topics.subgroups import adjusted, cohorts, groups, subgroups
from clinroc_jupyter._topics.validation import validation
from clinroc_jupyter._topics.yes_no import combinations, indeterminate, yes_no

TOPICS = {
    "patients": patients.TOPIC,
    "ratings": ratings.TOPIC,
    "left_out": left_out.TOPIC,
    "cohorts": cohorts.TOPIC,
    "baseline": baseline.TOPIC,
    "levels": dots.TOPIC,
    "models": models.TOPIC,
    "imputation": imputation.TOPIC,
    "selection": selection.TOPIC,
    "tuning": tuning.TOPIC,
    "nothing_kept": nothing_kept.TOPIC,
    "odds": odds.TOPIC,
    "cox": cox.TOPIC,
    "effects": effects.TOPIC,
    "nomogram": nomogram.TOPIC,
    "concordance": concordance.TOPIC,
    "accuracy": accuracy.TOPIC,
    "performance": performance.TOPIC,
    "readers": readers.TOPIC,
    "screening": screening.TOPIC,
    "classes": classes.TOPIC,
    "censoring": censoring.TOPIC,
    "validation": validation.TOPIC,
    "sample_size": adequacy.TOPIC,
    "primary": primary.TOPIC,
    "cutoffs": cutoffs.TOPIC,
    "comparisons": comparisons.TOPIC,
    "learners": contest.TOPIC,
    "yes_no": yes_no.TOPIC,
    "indeterminate": indeterminate.TOPIC,
    "combinations": combinations.TOPIC,
    "by_level": levels.TOPIC,
    "correlations": correlations.TOPIC,
    "zones": zones.TOPIC,
    "adjusted": adjusted.TOPIC,
    "subgroups": subgroups.TOPIC,
    "reader_subgroups": reader_subgroups.TOPIC,
    "groups": groups.TOPIC,
    "partial": partial.TOPIC,
    "calibration": calibration.TOPIC,
    "updating": updating.TOPIC,
    "decision": decision.TOPIC,
    "reclassification": reclassification.TOPIC,
    "explanations": explanations.TOPIC,
    "survival": survival.TOPIC,
    "software": software.TOPIC,
}
